import { describe, expect, it } from "vitest";
import { bob, carol, claude, machine, reader } from "./world/people.ts";
import { doubtOn, fateOf, opened, stateOf } from "./world/story.ts";
import { HOUR, World } from "./world/world.ts";

const MINUTE = HOUR / 60;
const UNORDERED = /no event shows who ordered the work of `claude\[bot\]`/;

function byAgent(story, agent = claude) {
  const world = new World();
  const issue = world.issue();
  story(issue);
  return world.openByAgent(agent, issue);
}

const ORDERS = [
  ["started `claude[bot]`", (thread, by = bob) => thread.startAgent(by, claude)],
  ["assigned the work to `claude[bot]`", (thread, by = bob) => thread.assign(by, claude)],
  ["set the label `claude`", (thread, by = bob) => thread.label(by, "Claude")],
];

describe.each(ORDERS)("whoever %s", (how, order) => {
  it("on the issue is the requester, and one other approval will do", () => {
    const pr = byAgent(order).approve(bob);
    expect(fateOf(pr, bob)).toBe(`ordered this change: ${how}`);
    expect(stateOf(pr.approve(carol))).toBe("success");
  });

  it("on the pull request explains its pushes from then on, for six hours", () => {
    const pr = order(opened()).push(claude);
    pr.world.wait(6 * HOUR - 2 * MINUTE);
    expect(doubtOn(pr.push(claude))).toBeUndefined();
    expect(doubtOn(pr.push(claude))).toMatch(UNORDERED);
  });

  it("explains no earlier push", () => {
    expect(doubtOn(order(opened().push(claude)))).toMatch(UNORDERED);
  });

  it("explains no push of the same second, which may have come first", () => {
    const pr = opened().push(claude);
    pr.world.atOnce(() => order(pr));
    expect(doubtOn(pr)).toMatch(UNORDERED);
  });

  it.each([reader, machine, null])("explains nothing as %s", (by) => {
    expect(doubtOn(byAgent((issue) => order(issue, by)))).toMatch(UNORDERED);
  });
});

describe("what the order is taken from", () => {
  it("may be a start that GitHub records up to five minutes after the agent's first push", () => {
    const startedAfter = (minutes) => {
      const pr = new World().open(claude);
      pr.world.wait((minutes - 2) * MINUTE);
      return pr.startAgent(bob, claude);
    };
    expect(doubtOn(startedAfter(5))).toBeUndefined();
    expect(doubtOn(startedAfter(6))).toMatch(UNORDERED);
  });

  it("may be a start five minutes after the agent opened what a person pushed", () => {
    const pr = new World().open(claude, { pushedBy: carol });
    pr.world.wait(4 * MINUTE);
    expect(doubtOn(pr.startAgent(bob, claude))).toBeUndefined();
  });

  it("is not a later start that merely follows a push", () => {
    const pr = byAgent((issue) => issue.assign(bob, claude));
    pr.world.wait(7 * HOUR);
    expect(doubtOn(pr.push(claude).startAgent(carol, claude))).toMatch(UNORDERED);
  });

  it.each(["@claude fix it", "Over to you,\n@Claude."])("is never the comment %j, which only excludes", (body) => {
    const pr = byAgent((issue) => issue.comment(bob, body)).approve(bob);
    expect([fateOf(pr, bob), doubtOn(pr)]).toEqual([
      "ordered this change: called on `claude[bot]` in a comment",
      expect.stringMatching(UNORDERED),
    ]);
  });

  it.each([
    ["a longer name", (issue) => issue.comment(bob, "@claude-fan, claude and me@claude.example")],
    ["another agent's start", (issue) => issue.startAgent(bob, "other[bot]")],
    ["another assignee", (issue) => issue.assign(bob, carol)],
    ["another label", (issue) => issue.label(bob, "bug")],
    ["taking the label off", (issue) => issue.unlabel(bob, "claude")],
  ])("is not %s", (_, story) => {
    expect(fateOf(byAgent(story).approve(bob), bob)).toBe("counted");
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
    expect(fateOf(pr.approve(bob), bob)).toMatch(/^ordered/);
  });

  it.each([
    ["nobody linked", () => {}],
    ["a person linked", (issue, pr) => issue.reference(carol, pr)],
    ["the agent linked to other work", (issue) => issue.reference(claude, { number: 99 })],
  ])("is not an issue that %s, though that still excludes", (_, link) => {
    const world = new World();
    const issue = world.issue().assign(bob, claude);
    const pr = world.open(claude, { issue }).approve(bob);
    link(issue, pr);
    expect([fateOf(pr, bob), doubtOn(pr)]).toEqual([
      expect.stringMatching(/^ordered/),
      expect.stringMatching(UNORDERED),
    ]);
  });

  it("is no assignment after which a comment was deleted, as that may have been the real order", () => {
    const deleting = (thread) => thread.comment(carol, "@claude also this").deleteLastComment(carol);
    expect(doubtOn(byAgent((issue) => deleting(issue.assign(bob, claude))))).toMatch(UNORDERED);
    expect(doubtOn(deleting(byAgent((issue) => deleting(issue).assign(bob, claude))))).toMatch(UNORDERED);
    expect(doubtOn(byAgent((issue) => issue.world.atOnce(() => deleting(issue.assign(bob, claude)))))).toMatch(
      UNORDERED,
    );
    expect(doubtOn(byAgent((issue) => deleting(issue).assign(bob, claude)))).toBeUndefined();
    expect(doubtOn(byAgent((issue) => deleting(issue.startAgent(bob, claude))))).toBeUndefined();
  });

  it("is nothing when the timelines are out of sight", () => {
    const pr = byAgent((issue) => issue.assign(bob, claude));
    expect(doubtOn(pr, () => ({ timeline: () => null }))).toMatch(UNORDERED);
  });
});
