import { describe, expect, it } from "vitest";
import { approvalStatus, opened, stateOf, verdictOn } from "./world/helpers.ts";
import { alice, bob, carol, dave, machine, reader, unknownBot } from "./world/people.ts";

const anyWriter = {
  kind: "recipe",
  name: "pair",
  why: "the diff asks for no more",
  approvals: 1,
  approvers: "anyone with write access",
};

describe("approvals", () => {
  it("waits for one, and says from whom", () => {
    expect(verdictOn(opened())).toEqual({
      state: "pending",
      title: "Needs 1 independent approval from anyone with write access",
      approvals: [],
      next: [
        "An approval from anyone with write access, if they did not write, push or order this change.",
        expect.stringContaining("bypass list"),
      ],
      notes: ["The recipe is `pair`, which needs 1 approval."],
      problems: [],
      requirements: [{ ...anyWriter, met: false, approved_by: [], could_approve: ["ada", bob, carol, "dave", "erin"] }],
    });
  });

  it("passes on an independent writer's", () => {
    expect(verdictOn(opened().approve(bob))).toEqual({
      state: "success",
      title: "Approved by `bob`",
      approvals: [{ by: bob, counted: true, reason: "approved this content, and is independent" }],
      next: [],
      notes: ["The recipe is `pair`, which needs 1 approval."],
      problems: [],
      requirements: [{ ...anyWriter, met: true, approved_by: [bob], could_approve: [] }],
    });
  });

  it.each([
    [unknownBot, "is a bot"],
    [machine, "is listed in `machine_users`"],
    [reader, "has no write access"],
    [null, "the account was deleted"],
    [alice, "opened this pull request"],
  ])("does not count %s: %s", (by, reason) => {
    const { state, approvals } = verdictOn(opened().approve(by));
    expect([state, approvals]).toEqual(["pending", [{ by, counted: false, reason }]]);
  });

  it("knows a machine user in any case", () => {
    expect(approvalStatus(opened({ machine_users: ["other", "BOB"] }).approve(bob), bob)).toMatch(/machine_users/);
  });

  it("does not take two deleted accounts for one person", () => {
    const reasons = verdictOn(opened().approve(null).approve(null)).approvals.map(({ reason }) => reason);
    expect(reasons).toEqual(["the account was deleted", "the account was deleted"]);
  });

  it("counts one person once", () => {
    const pr = opened({ approvals: 2 });
    expect(verdictOn(pr).title).toMatch(/^Needs 2 independent approvals from/);
    expect(verdictOn(pr.approve(bob).approve(bob))).toMatchObject({
      title: expect.stringMatching(/^Needs 1 more independent approval from/),
      approvals: [{ counted: false, reason: "replaced by their later review" }, { counted: true }],
    });
    expect(verdictOn(pr.approve(carol)).title).toBe("Approved by `bob`, `carol`");
  });

  it("drops a dismissed one", () => {
    const { state, approvals } = verdictOn(opened().approve(bob).dismiss(bob));
    expect([state, approvals]).toEqual(["pending", [{ by: bob, counted: false, reason: "the review was dismissed" }]]);
  });

  it("is not revived when a later request for changes is dismissed", () => {
    expect(stateOf(opened().approve(bob).requestChanges(bob).dismiss(bob))).toBe("pending");
  });

  it("does not pass a draft", () => {
    const pr = Object.assign(opened().approve(bob), { draft: true });
    expect(verdictOn(pr)).toMatchObject({ state: "pending", next: ["Mark the pull request as ready for review."] });
  });
});

describe("a request for changes", () => {
  it("fails the check until its author approves", () => {
    const pr = opened().approve(bob).requestChanges(carol);
    expect(verdictOn(pr)).toMatchObject({
      state: "failure",
      title: "Changes requested by `carol`",
      approvals: [{ by: bob }],
      next: ["`carol` must approve, or the request for changes be dismissed."],
    });
    expect(stateOf(pr.approve(carol))).toBe("success");
  });

  it("ends when it is dismissed", () => {
    expect(stateOf(opened().approve(bob).requestChanges(carol).dismiss(carol))).toBe("success");
  });

  it("outlasts a push, and may come from a contributor", () => {
    expect(stateOf(opened().requestChanges(carol).push(carol).approve(bob))).toBe("failure");
  });

  it.each([reader, machine, unknownBot, null, dave])("blocks nothing from %s, who could not approve", (by) => {
    const approvers = [bob, reader, machine, unknownBot];
    expect(stateOf(opened({ approvers }).approve(bob).requestChanges(by))).toBe("success");
  });
});
