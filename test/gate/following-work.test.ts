import { describe, expect, it } from "vitest";
import { approvalStatus, extraApprovalNote, opened, stacked, stateOf } from "./world/helpers.ts";
import { alice, bob, carol, claude, dave, dependabot, erin, swarm, unknownBot } from "./world/people.ts";
import { World } from "./world/world.ts";

const ORDERED = /^ordered this change/;
const ofRun = (id) => ({ body: `Written by the implementer of Swarmgate run ${id}.` });
const statusOf = (pr, login) => approvalStatus(pr.approve(login), login);

function swarmPull(world = new World()) {
  return world.openBySwarm(world.issue().label(alice, "swarm"), ofRun("r1"));
}

describe.each(["merge", "cherry-pick", "squash"])("the swarm's commits, taken by %s", (how) => {
  const takenFrom = (from) => from.world.open(carol, { branch: "mine", from, how });

  it("exclude whoever started the run or ordered a fix, and need one other approval", () => {
    const original = swarmPull().label(bob, "swarm:fix").push(swarm, undefined, ofRun("r2"));
    const pr = takenFrom(original.close());
    expect(statusOf(pr, alice)).toBe("ordered this change: set `swarm` on issue 1");
    expect(statusOf(pr, bob)).toBe("ordered this change: set `swarm:fix` on pull request 2");
    expect([stateOf(pr), stateOf(pr.approve(dave))]).toEqual(["pending", "success"]);
  });

  it("do not exclude whoever ordered a fix that was not taken", () => {
    const original = swarmPull();
    const pr = takenFrom(original);
    original.label(bob, "swarm:fix").push(swarm, { "later.ts": "x\n" }, ofRun("r2"));
    expect(stateOf(pr.approve(bob))).toBe("success");
  });

  it("are followed into a pull request on which the swarm also works", () => {
    const original = swarmPull();
    const pr = original.world.open(carol, { edit: { "own.ts": "x\n" } }).label(bob, "swarm:fix");
    pr.push(swarm, { "fix.ts": "x\n" }, ofRun("r2")).take(carol, original, how).rebase(carol);
    expect([statusOf(pr, bob), extraApprovalNote(pr)]).toEqual([expect.stringMatching(ORDERED), undefined]);
    expect(statusOf(pr, alice)).toMatch(ORDERED);
  });
});

describe("an agent's commit", () => {
  it("needs one more approval if its origin cannot be found", () => {
    expect(extraApprovalNote(opened().push(alice, undefined, { author: claude }))).toContain(claude);
    expect(extraApprovalNote(opened().push(alice, undefined, { author: null, ...ofRun("r9") }))).toContain(swarm);
  });

  it("needs none if the bot is trusted, or the run was on its author's own machine", () => {
    expect(extraApprovalNote(opened().push(alice, undefined, { author: dependabot }))).toBeUndefined();
    expect(extraApprovalNote(opened().push(alice, undefined, ofRun("r9")))).toBeUndefined();
  });

  it("brings its doubt along", () => {
    const from = new World().open(claude);
    expect(extraApprovalNote(from.world.open(carol, { branch: "mine", from }))).toContain(claude);
  });

  it.each([{}, { trusted_bots: [claude] }])("brings its requester along, with %j", (gate) => {
    const world = new World(gate);
    const from = world.openByAgent(claude, world.issue().assign(alice, claude)).close();
    const pr = world.open(carol, { branch: "mine", from });
    expect([statusOf(pr, alice), stateOf(pr.approve(bob))]).toEqual([expect.stringMatching(ORDERED), "success"]);
  });

  it("is not cleared by a trusted bot that backports it", () => {
    const from = swarmPull(new World({ trusted_bots: [unknownBot] }));
    expect(statusOf(from.world.open(unknownBot, { branch: "backport", from }), alice)).toMatch(ORDERED);
  });

  it("is followed through a squash merge into somebody's branch", () => {
    const world = new World();
    world.land(carol, "feature");
    world
      .openByAgent(claude, world.issue().assign(alice, claude), { branch: "agent", base: "feature" })
      .merge(carol, { squash: true });
    const pr = world.open(carol);
    expect([statusOf(pr, alice), stateOf(pr.approve(bob))]).toEqual([expect.stringMatching(ORDERED), "success"]);
  });

  it("is followed when the same agent builds on it for somebody else", () => {
    const world = new World();
    world.openByAgent(claude, world.issue().assign(alice, claude), { branch: "first" });
    const pr = world.openByAgent(claude, world.issue().assign(bob, claude), { base: "first" });
    expect(statusOf(pr, alice)).toBe("counted");
    expect(statusOf(pr.retarget(bob, "main"), alice)).toMatch(ORDERED);
    expect(stateOf(pr.approve(carol))).toBe("success");
  });

  it("keeps the orders of another pull request from its branch", () => {
    const from = swarmPull().label(bob, "swarm:fix").push(swarm).close();
    expect(statusOf(from.world.open(carol, { branch: from.branch, from }), bob)).toMatch(ORDERED);
  });

  it("on a fix's own branch was ordered on the pull request that it fixes", () => {
    const { world } = opened().label(bob, "swarm:fix");
    const pr = world.open(swarm, { branch: "swarm/fix-1", ...ofRun("r1") });
    expect([statusOf(pr, bob), stateOf(pr.approve(carol))]).toEqual([expect.stringMatching(ORDERED), "success"]);
  });
});

describe.each([
  ["a comment", (pr) => pr.comment(bob, "@claude do it")],
  ["a review", (pr) => pr.reviewComment(bob, "@claude do it")],
  ["a description", (pr) => pr.describe(bob, "@claude do it").describe(alice, "Done")],
  ["a title", (pr) => pr.rename(bob, "@claude do it").rename(alice, "Done")],
  [
    "a description",
    (pr) => pr.describe(alice, `Closes #${pr.world.issue(bob, "@claude do it").number}`).describe(alice, ""),
  ],
])("a mention in %s (%#)", (place, mention) => {
  it("excludes its writer once work follows, even that of a trusted bot", () => {
    const pr = mention(opened({ trusted_bots: [claude] })).push(claude);
    expect(statusOf(pr, bob)).toBe(`ordered this change: called on \`claude[bot]\` in ${place}`);
    expect(stateOf(pr.approve(carol))).toBe("success");
  });

  it("excludes nobody if no work follows", () => {
    expect(stateOf(mention(opened().assign(carol, claude).push(claude)).approve(bob))).toBe("success");
  });
});

describe("an edit by the author or a requester", () => {
  it.each(["Closes #1", "fixes: acme/shop#1", "Resolves https://github.com/acme/shop/issues/1", "Fixed GH-1"])(
    "does not clear the requester by removing %j",
    (text) => {
      const world = new World({ trusted_bots: [claude] });
      world.issue().assign(bob, claude);
      expect(statusOf(world.open(claude).describe(claude, text).describe(bob, ""), bob)).toMatch(ORDERED);
    },
  );

  it("does not explain the work by closing an issue that the agent only mentioned", () => {
    const world = new World();
    const issue = world.issue().assign(bob, claude);
    const pr = world.open(claude);
    issue.reference(claude, pr);
    expect(stateOf(pr.describe(alice, "Closes #1").approve(alice))).toBe("pending");
  });

  it("needs one more approval if it deletes a version, which may have closed an issue", () => {
    const world = new World({ trusted_bots: [claude] });
    const pr = world.openByAgent(claude, world.issue().assign(bob, claude)).describe(bob, "").approve(bob);
    pr.descriptions[0] = { ...pr.descriptions[0], text: null };
    expect(stateOf(pr)).toBe("pending");
  });

  it("does not clear a co-author by closing an issue that they once gave to the agent", () => {
    const world = new World({ requester_may_approve: [bob] });
    world.issue().assign(bob, claude);
    const pr = world.open(alice).push(claude, undefined, { coAuthors: [bob] });
    expect(statusOf(pr.describe(alice, "Closes #1"), bob)).toMatch(/^co-wrote/);
  });

  it("does not clear a co-author by a label that no work followed", () => {
    const pr = opened({ requester_may_approve: [bob] }).push(claude, undefined, { coAuthors: [bob] });
    expect(statusOf(pr.label(bob, "swarm:fix"), bob)).toMatch(/^co-wrote/);
  });
});

it("a command to Dependabot orders nothing", () => {
  const pr = new World().open(dependabot).comment(bob, "@dependabot recreate").amend(dependabot);
  expect(stateOf(pr.approve(bob))).toBe("success");
});

describe("a branch that is used again", () => {
  const earlier = (opening = {}) =>
    opened({}, opening).push(bob, { "bob.ts": "x\n" }, { author: alice, committer: alice });

  it.each([true, false])("does not hold merged pushes against anyone (squash: %s)", (squash) => {
    const pr = earlier().merge(dave, { squash }).world.open(alice, { resetBy: erin }).amend(alice);
    expect([statusOf(pr, bob), statusOf(pr, erin), extraApprovalNote(pr)]).toEqual(["counted", "counted", undefined]);
    expect(statusOf(pr.push(bob), bob)).toMatch(/^wrote/);
  });

  it("does not hold squashed commits against anyone, until the base reverts them", () => {
    const { world } = opened().push(bob, { "bob.ts": "x\n" }).merge(dave, { squash: true });
    const pr = world.open(alice, { edit: { "next.ts": "x\n" } });
    expect(statusOf(pr, bob)).toBe("counted");
    world.land(dave, "main", { "bob.ts": null });
    expect(statusOf(pr, bob)).toMatch(/^wrote/);
  });

  it("still counts pushes that were closed unmerged, merged elsewhere, or made after the merge", () => {
    const elsewhere = earlier();
    elsewhere.world.land(bob, "side");
    for (const { world } of [
      earlier().close(),
      elsewhere.retarget(bob, "side").merge(bob, { squash: true }),
      earlier().merge(dave, { squash: true }).push(bob),
    ]) {
      expect(statusOf(world.open(alice, { resetBy: alice }).amend(alice), bob)).toMatch(/^pushed/);
    }
  });
});

describe("a restack before the retargeting", () => {
  it("is clean once the parent is squashed, and keeps approvals", () => {
    const pr = stacked().approve(carol);
    pr.world.merge(dave, "parent", { squash: true });
    pr.restack(bob, "main").retarget(bob, "main");
    expect([statusOf(pr, bob), approvalStatus(pr, carol)]).toEqual(["counted", "counted"]);
  });

  it("is work if it drops what the parent changed", () => {
    const pr = stacked();
    pr.world.land(dave);
    expect(statusOf(pr.restack(bob, "main").retarget(bob, "main"), bob)).toMatch(/^committed/);
  });
});
