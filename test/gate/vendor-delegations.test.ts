import { describe, expect, it } from "vitest";
import { approvalStatus, extraApprovalNote, opened, stateOf } from "./world/helpers.ts";
import { bob, carol, claude, machine, reader } from "./world/people.ts";
import { HOUR, World } from "./world/world.ts";

const MINUTE = HOUR / 60;
const UNEXPLAINED = /no event shows who ordered the work of `claude\[bot\]`/;

function byAgent(act, agent = claude) {
  const world = new World();
  const issue = world.issue();
  act(issue);
  return world.openByAgent(agent, issue);
}

const DELEGATIONS = [
  ["started `claude[bot]`", (thread, by = bob) => thread.startAgent(by, claude)],
  ["assigned the work to `claude[bot]`", (thread, by = bob) => thread.assign(by, claude)],
  ["set the label `claude`", (thread, by = bob) => thread.label(by, "Claude")],
];

describe.each(DELEGATIONS)("whoever %s", (how, delegate) => {
  it("on the issue is the requester, and one other approval will do", () => {
    const pr = byAgent(delegate).approve(bob);
    expect(approvalStatus(pr, bob)).toBe(`ordered this change: ${how}`);
    expect(stateOf(pr.approve(carol))).toBe("success");
  });

  it("on the pull request explains its pushes from then on, for six hours", () => {
    const pr = delegate(opened()).push(claude);
    pr.world.wait(6 * HOUR - 2 * MINUTE);
    expect(extraApprovalNote(pr.push(claude))).toBeUndefined();
    expect(extraApprovalNote(pr.push(claude))).toMatch(UNEXPLAINED);
  });

  it("explains no earlier push", () => {
    expect(extraApprovalNote(delegate(opened().push(claude)))).toMatch(UNEXPLAINED);
  });

  it("explains no push of the same second, which may have come first", () => {
    const pr = opened().push(claude);
    pr.world.inSameSecond(() => delegate(pr));
    expect(extraApprovalNote(pr)).toMatch(UNEXPLAINED);
  });

  it.each([reader, machine, null])("explains nothing as %s", (by) => {
    expect(extraApprovalNote(byAgent((issue) => delegate(issue, by)))).toMatch(UNEXPLAINED);
  });
});

describe("the evidence of a delegation", () => {
  it("may be a start that GitHub records up to five minutes after the agent's first push", () => {
    const startedAfter = (minutes) => {
      const pr = new World().open(claude);
      pr.world.wait((minutes - 2) * MINUTE);
      return pr.startAgent(bob, claude);
    };
    expect(extraApprovalNote(startedAfter(5))).toBeUndefined();
    expect(extraApprovalNote(startedAfter(6))).toMatch(UNEXPLAINED);
  });

  it("may be a start five minutes after the agent opened what a person pushed", () => {
    const pr = new World().open(claude, { pushedBy: carol });
    pr.world.wait(4 * MINUTE);
    expect(extraApprovalNote(pr.startAgent(bob, claude))).toBeUndefined();
  });

  it("is not a later start that merely follows a push", () => {
    const pr = byAgent((issue) => issue.assign(bob, claude));
    pr.world.wait(7 * HOUR);
    expect(extraApprovalNote(pr.push(claude).startAgent(carol, claude))).toMatch(UNEXPLAINED);
  });

  it.each(["@claude fix it", "Over to you,\n@Claude."])(
    "is never the comment %j, though its writer is not independent",
    (body) => {
      const pr = byAgent((issue) => issue.comment(bob, body)).approve(bob);
      expect([approvalStatus(pr, bob), extraApprovalNote(pr)]).toEqual([
        "ordered this change: called on `claude[bot]` in a comment",
        expect.stringMatching(UNEXPLAINED),
      ]);
    },
  );

  it.each([
    ["a longer name", (issue) => issue.comment(bob, "@claude-fan, claude and me@claude.example")],
    ["another agent's start", (issue) => issue.startAgent(bob, "other[bot]")],
    ["another assignee", (issue) => issue.assign(bob, carol)],
    ["another label", (issue) => issue.label(bob, "bug")],
    ["taking the label off", (issue) => issue.unlabel(bob, "claude")],
  ])("is not %s", (_, act) => {
    expect(approvalStatus(byAgent(act).approve(bob), bob)).toBe("counted");
  });

  it.each([
    ["chatgpt-codex-connector[bot]", "codex"],
    ["copilot-swe-agent[bot]", "copilot"],
    ["devin-ai-integration[bot]", "devin"],
    ["google-labs-jules[bot]", "jules"],
    ["openhands-ai[bot]", "openhands"],
    ["Acme-Agent[bot]", "acme-agent"],
  ])("knows %s as @%s", (agent, handle) => {
    const pr = byAgent((issue) => issue.comment(bob, `@${handle} go`), agent);
    expect(approvalStatus(pr.approve(bob), bob)).toMatch(/^ordered/);
  });

  it.each([
    ["nobody linked", () => {}],
    ["a person linked", (issue, pr) => issue.reference(carol, pr)],
    ["the agent linked to other work", (issue) => issue.reference(claude, { number: 99 })],
  ])("is not an issue that %s, though its assigner is still not independent", (_, link) => {
    const world = new World();
    const issue = world.issue().assign(bob, claude);
    const pr = world.open(claude, { issue }).approve(bob);
    link(issue, pr);
    expect([approvalStatus(pr, bob), extraApprovalNote(pr)]).toEqual([
      expect.stringMatching(/^ordered/),
      expect.stringMatching(UNEXPLAINED),
    ]);
  });

  it("is not an assignment after which a comment was deleted, as that may have been the real request", () => {
    const deleting = (thread) => thread.comment(carol, "@claude also this").deleteLastComment(carol);
    expect(extraApprovalNote(byAgent((issue) => deleting(issue.assign(bob, claude))))).toMatch(UNEXPLAINED);
    expect(extraApprovalNote(deleting(byAgent((issue) => deleting(issue).assign(bob, claude))))).toMatch(UNEXPLAINED);
    expect(
      extraApprovalNote(byAgent((issue) => issue.world.inSameSecond(() => deleting(issue.assign(bob, claude))))),
    ).toMatch(UNEXPLAINED);
    expect(extraApprovalNote(byAgent((issue) => deleting(issue).assign(bob, claude)))).toBeUndefined();
    expect(extraApprovalNote(byAgent((issue) => deleting(issue.startAgent(bob, claude))))).toBeUndefined();
  });

  it("is missing when the timelines are unreadable", () => {
    const pr = byAgent((issue) => issue.assign(bob, claude));
    expect(extraApprovalNote(pr, () => ({ timeline: () => null }))).toMatch(UNEXPLAINED);
  });
});
