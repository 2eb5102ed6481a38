import { describe, expect, it } from "vitest";
import { approvalStatus, extraApprovalNote, opened, stateOf, verdictOn } from "./world/helpers.ts";
import { alice, bob, carol, dave, machine, reader, swarm, unknownBot } from "./world/people.ts";
import { World } from "./world/world.ts";

function swarmPull(act, gate = {}, opening = {}) {
  const world = new World(gate);
  const issue = world.issue();
  act(issue);
  return world.openBySwarm(issue, opening);
}

const started = (issue) => issue.label(alice, "swarm").comment(swarm, "Here is the plan.");

describe("a start label", () => {
  it.each(["swarm", "Swarm : Full", "swarm:our-recipe"])("%j makes a requester", (label) => {
    const pr = swarmPull((issue) => issue.label(alice, label)).approve(alice);
    expect(approvalStatus(pr, alice)).toBe(`ordered this change: set \`${label}\` on issue 1`);
    expect(stateOf(pr.approve(bob))).toBe("success");
  });

  it.each(["bug", "swarming", "swarm:review", "swarm:fix", "swarm:vouch", "swarm:continue"])(
    "%j is not one",
    (label) => {
      expect(stateOf(swarmPull((issue) => started(issue).label(bob, label)).approve(bob))).toBe("success");
    },
  );

  it("makes a requester of everyone who ever set it, and not of whoever removed it", () => {
    const pr = swarmPull((issue) => started(issue).unlabel(carol, "swarm").label(bob, "swarm"));
    const { approvals } = verdictOn(pr.approve(alice).approve(bob).approve(carol));
    expect(approvals.map(({ counted }) => counted)).toEqual([false, false, true]);
  });

  it("is found by the branch, whatever the body says", () => {
    const world = new World();
    for (let issues = 0; issues < 11; issues++) world.issue();
    const issue = world.issue().label(alice, "swarm");
    const pr = world.openBySwarm(issue, { issue: world.issue().label(carol, "swarm") });
    expect([approvalStatus(pr.approve(alice), alice), stateOf(pr.approve(carol))]).toEqual([
      expect.stringMatching(/issue 12$/),
      "success",
    ]);
  });

  it.each(["my/swarm/issue-1", "swarm/issue-0000000012", "feature"])("explains nothing on %s", (branch) => {
    expect(extraApprovalNote(swarmPull(started, {}, { branch }))).toMatch(/ordered the work of `swarmgate\[bot\]`/);
  });

  it.each([reader, machine, unknownBot, null])("explains nothing if %s set it", (by) => {
    expect(extraApprovalNote(swarmPull((issue) => issue.label(by, "swarm")))).toMatch(/no event shows who ordered/);
  });

  it("explains nothing that came before it, nor another bot's work", () => {
    const early = swarmPull(() => {});
    early.issue.label(alice, "swarm");
    expect(extraApprovalNote(early)).toMatch(/swarmgate/);
    expect(extraApprovalNote(swarmPull(started).push(unknownBot))).toMatch(/work of `formatter\[bot\]` \(/);
  });

  it("explains nothing once the issue is unreadable", () => {
    expect(extraApprovalNote(swarmPull((issue) => Object.assign(started(issue), { hidden: true })))).toMatch(
      /swarmgate/,
    );
  });
});

describe("swarm:continue", () => {
  it("is named as the reason", () => {
    const pr = swarmPull((issue) => started(issue).comment(carol, "Use a queue.").label(bob, "swarm:continue"));
    expect(approvalStatus(pr.approve(bob), bob)).toMatch(/set `swarm:continue` on issue 1 with new comments$/);
  });

  it.each([
    ["a writer's comment", "pending", (issue) => started(issue).comment(carol, "Use a queue.")],
    ["a deleted comment", "pending", (issue) => started(issue).comment(carol, "Use a queue.").deleteLastComment(carol)],
    [
      "a comment that a bot deleted",
      "pending",
      (issue) => started(issue).comment(carol, "Use a queue.").deleteLastComment(unknownBot),
    ],
    ["a reader's comment", "success", (issue) => started(issue).comment(reader, "Use a queue.")],
    ["a machine user's comment", "success", (issue) => started(issue).comment(machine, "Deployed.")],
    ["a comment from before the start", "success", (issue) => started(issue.comment(bob, "Please."))],
    ["an assignment", "success", (issue) => started(issue).assign(carol, dave)],
  ])("after %s leaves the labeller's approval at %s", (_, state, act) => {
    expect(stateOf(swarmPull((issue) => act(issue).label(bob, "swarm:continue")).approve(bob))).toBe(state);
  });

  it.each([
    [dave, "swarm:continue", "success"],
    [reader, "swarm:continue", "pending"],
    [machine, "swarm:continue", "pending"],
    [dave, "bug", "pending"],
  ])("after a comment and %s setting %s leaves it at %s", (by, label, state) => {
    const act = (issue) => started(issue).comment(carol, "Use a queue.").label(by, label).label(bob, "swarm:continue");
    expect(stateOf(swarmPull(act).approve(bob))).toBe(state);
  });
});

describe("on a pull request", () => {
  it("swarm:fix makes a requester of whoever set it, not of whoever asked for changes or removed it", () => {
    const pr = opened().requestChanges(bob).label(carol, "Swarm: Fix").unlabel(bob, "Swarm: Fix").push(swarm);
    expect(approvalStatus(pr.approve(carol), carol)).toBe("ordered this change: set `swarm:fix`");
    expect(stateOf(pr.approve(bob))).toBe("success");
  });

  it("swarm:review makes nobody a requester", () => {
    const pr = opened().label(bob, "swarm:review").approve(bob);
    expect(stateOf(pr)).toBe("success");
    expect(extraApprovalNote(pr.push(swarm))).toMatch(/swarmgate/);
  });

  it("an assignment does not explain Swarmgate's work", () => {
    expect(extraApprovalNote(opened().assign(bob, swarm).push(swarm))).toMatch(/swarmgate/);
  });
});

describe("requester_may_approve", () => {
  const solo = { requester_may_approve: ["Alice"] };

  it("is offered to a requester who approves", () => {
    expect(verdictOn(swarmPull(started)).next.join()).not.toMatch(/requester_may_approve/);
    const pr = swarmPull(started).push(bob).approve(bob);
    expect(verdictOn(pr).next.join()).not.toMatch(/requester_may_approve/);
    expect(verdictOn(pr.approve(alice)).next.join()).toMatch(/requester_may_approve/);
  });

  it("lets a named requester approve, though credited as co-author, and says so", () => {
    expect(
      verdictOn(
        swarmPull(started, solo, { coAuthors: [alice] })
          .approve(alice)
          .approve(bob),
      ),
    ).toMatchObject({
      state: "success",
      title: "Approved by `alice`, `bob` under `requester_may_approve`",
      approvals: [{ reason: "approved what they ordered" }, { by: bob }],
      notes: expect.arrayContaining(["An approval counts only because of `gate.requester_may_approve`."]),
    });
  });

  it("is not mentioned when the named person ordered nothing", () => {
    expect(verdictOn(swarmPull((issue) => issue.label(bob, "swarm"), solo).approve(alice)).title).toBe(
      "Approved by `alice`",
    );
  });

  it("exempts nobody else, and no other kind of contribution", () => {
    expect(stateOf(swarmPull((issue) => issue.label(bob, "swarm"), solo).approve(bob))).toBe("pending");
    expect(stateOf(swarmPull(started, solo).push(alice).approve(alice))).toBe("pending");
    expect(stateOf(swarmPull(started, solo, { coAuthors: [bob] }).approve(bob))).toBe("pending");
    for (const author of [bob, null]) {
      const pr = swarmPull(started, solo).push(bob, undefined, { author, coAuthors: [alice] });
      expect(approvalStatus(pr.approve(alice), alice)).toMatch(/^co-wrote/);
    }
  });
});
