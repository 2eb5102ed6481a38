import { describe, expect, it } from "vitest";
import { approvalStatus, extraApprovalNote, opened, stateOf } from "./world/helpers.ts";
import { alice, bob, carol, dave, unknownBot } from "./world/people.ts";
import { World } from "./world/world.ts";

const HIDDEN = /does not show who made every push/;
const UNVERIFIABLE = /does not show that it was given for this content/;
const forged = { author: alice, committer: alice };
const logOf = (pr) => pr.world.logs.get(pr.branch);

describe("the branch's log", () => {
  it("is read page by page, for ten pages at most", () => {
    const pr = opened({}, { pushedBy: bob });
    pr.world.pageSize = 1;
    for (let pushes = 0; pushes < 9; pushes++) pr.push(alice);
    expect([approvalStatus(pr.approve(bob), bob), extraApprovalNote(pr)]).toEqual([
      expect.stringMatching(/^pushed/),
      undefined,
    ]);
    expect(extraApprovalNote(pr.push(alice))).toMatch(HIDDEN);
  });

  it("is not read past the branch's creation", () => {
    const world = new World();
    world.land(bob, "feature");
    world.move(bob, "feature", null);
    expect(stateOf(world.open(alice).amend(alice).approve(bob))).toBe("success");
  });

  it("is not read past what the base already has, on a branch that lives on", () => {
    const world = new World();
    world.land(bob, "feature");
    world.land(bob, "feature");
    world.merge(dave, "feature", { squash: true });
    world.move(bob, "feature", world.tip("main"));
    world.logs.get("feature")[0].by = null;
    expect(stateOf(world.open(alice).push(alice).approve(bob))).toBe("success");
  });

  it("is read past a rewrite that came before the pull request", () => {
    const world = new World();
    world.land(bob, "feature", undefined, forged);
    world.rewrite(alice, "feature");
    expect(approvalStatus(world.open(alice).approve(bob), bob)).toMatch(/^pushed/);
  });

  it("is read past a deletion while the pull request was open", () => {
    const world = new World();
    world.land(bob, "feature", undefined, forged);
    const pr = world.open(alice);
    const { files, ...credits } = world.git.at(pr.head);
    world.move(alice, "feature", null);
    world.move(alice, "feature", world.git.commit([pr.baseTip], files, credits));
    expect(approvalStatus(pr.approve(bob), bob)).toMatch(/^pushed/);
  });

  it("is read to its start when GitHub does not list every commit", () => {
    const world = new World();
    world.land(bob, "feature", undefined, forged);
    world.hidden.commits = 1;
    const pr = world.open(alice).approve(bob);
    expect([approvalStatus(pr, bob), extraApprovalNote(pr)]).toEqual([
      expect.stringMatching(/^pushed/),
      expect.stringMatching(/250/),
    ]);
  });

  it("needs no creation entry if it starts from the base, as a fork's main does", () => {
    const pr = opened({}, { createdBy: alice }).amend(alice).approve(bob);
    logOf(pr).shift();
    expect(stateOf(pr)).toBe("success");
  });

  it("needs none either if its first push is in the second of the opening", () => {
    const pr = opened({}, { createdBy: alice });
    pr.opened.at = logOf(pr)[1].at;
    logOf(pr).shift();
    expect(stateOf(pr.amend(alice).approve(bob))).toBe("success");
  });

  it("may start in the second in which the pull request was opened", () => {
    const world = new World();
    world.land(bob, "feature");
    world.move(bob, "feature", null);
    world.wait(1000);
    world.inSameSecond(() => world.open(alice));
    expect(stateOf(world.threads.get(1).amend(alice).approve(bob))).toBe("success");
  });
});

describe("one more approval is needed when the log", () => {
  it.each([
    ["is hidden", () => ({ headLog: () => null })],
    ["is empty", () => ({ headLog: () => ({ pushes: [], last: true }) })],
    ["has a gap", (pr) => logOf(pr).splice(1, 1)],
    ["has lost its start", (pr) => logOf(pr).shift()],
    ["does not name a pusher", (pr) => Object.assign(logOf(pr)[1], { by: null })],
    ["lags behind the head", (pr) => ({ headLog: () => ({ pushes: logOf(pr).slice(0, 2).reverse(), last: true }) })],
  ])("%s", (_, damage) => {
    const pr = opened().push(alice).push(alice).approve(bob);
    const answers = damage(pr);
    expect([stateOf(pr, () => answers), extraApprovalNote(pr, () => answers)]).toEqual([
      "pending",
      expect.stringMatching(HIDDEN),
    ]);
    expect(stateOf(pr.approve(carol), () => answers)).toBe("success");
  });

  it("has lost its start, and the note names that cause", () => {
    const pr = opened().push(alice).push(alice);
    logOf(pr).shift();
    expect(extraApprovalNote(pr)).toContain("activity log has a gap");
  });

  it("starts after the pull request was opened, and then no earlier review can be verified", () => {
    const pr = opened().approve(bob).amend(alice).moveReview(bob).approve(carol);
    logOf(pr).shift();
    expect([extraApprovalNote(pr), approvalStatus(pr, bob), approvalStatus(pr, carol)]).toEqual([
      expect.stringMatching(HIDDEN),
      expect.stringMatching(UNVERIFIABLE),
      "counted",
    ]);
  });

  it("starts in the second of a review, which may then be for the head before", () => {
    const pr = opened().approve(bob);
    pr.world.inSameSecond(() => pr.push(alice).moveReview(bob));
    logOf(pr).shift();
    expect(approvalStatus(pr, bob)).toMatch(UNVERIFIABLE);
  });

  it("breaks off after a rewrite", () => {
    const pr = opened({}, { createdBy: alice }).amend(alice);
    const pushes = logOf(pr).slice(1).reverse();
    expect(extraApprovalNote(pr, () => ({ headLog: (page) => (page === 0 ? { pushes, last: false } : null) }))).toMatch(
      HIDDEN,
    );
  });

  it("and only one, however many reasons apply", () => {
    const pr = new World().open(unknownBot).approve(bob).approve(carol);
    pr.world.hidden.headLog = true;
    expect([stateOf(pr), extraApprovalNote(pr)]).toEqual([
      "success",
      expect.stringMatching(/ordered.*, and .*every push/),
    ]);
  });
});

describe("without the log", () => {
  function unlogged(gate = {}) {
    const pr = opened(gate);
    pr.world.hidden.headLog = true;
    return pr;
  }

  it("an approval counts if it names the head and came after the first report on it", () => {
    expect(approvalStatus(unlogged().amend(alice).label(alice, "docs").approve(bob), bob)).toBe("counted");
  });

  it.each([
    ["names an older head", (pr) => pr.approve(bob, [pr.diff, pr.push(alice)][0])],
    ["was moved to a later head", (pr) => pr.approve(bob).push(alice).moveReview(bob)],
    ["came in the second of the report", (pr) => pr.world.inSameSecond(() => pr.approve(bob))],
    ["is on a head with no report", (pr) => Object.assign(pr.approve(bob).world.hidden, { firstReport: true })],
  ])("an approval does not count if it %s", (_, act) => {
    const pr = unlogged();
    act(pr);
    expect(approvalStatus(pr, bob)).toMatch(UNVERIFIABLE);
  });

  it("a vouch does not cover a head that was taken away and brought back", () => {
    const pr = unlogged({ mutual_review: true });
    const [first, second] = [pr.head, pr.push(bob).head];
    expect(approvalStatus(pr.vouch(alice), alice)).toBe("counted");
    expect(approvalStatus(pr.resetTo(bob, first).vouch(alice).resetTo(bob, second), alice)).toMatch(UNVERIFIABLE);
  });

  it("the timeline still names whoever force-pushed", () => {
    const pr = unlogged().amend(bob).amend(alice).label(carol, "docs").approve(bob).approve(carol);
    expect([approvalStatus(pr, bob), approvalStatus(pr, carol)]).toEqual(["force-pushed to the branch", "counted"]);
  });

  it("each person's force pushes are a piece of work of their own", () => {
    const pr = unlogged({ mutual_review: true }).amend(bob).amend(carol);
    expect(stateOf(pr.approve(bob).approve(carol).approve(dave))).toBe("success");
  });

  it("a force push from before the opening, which has no event, is not mistaken for one that the log lost", () => {
    const pr = opened().reword(bob);
    pr.events = [];
    pr.opened.at = pr.world.tick();
    pr.amend(bob).amend(alice).approve(bob);
    logOf(pr).splice(2, 1);
    expect(approvalStatus(pr, bob)).toBe("force-pushed to the branch");
  });

  it("a clean force push in the second of the opening accounts for its event", () => {
    const pr = opened();
    pr.world.inSameSecond(() => pr.reword(bob));
    logOf(pr)[0].by = null;
    expect(approvalStatus(pr.approve(bob), bob)).toBe("counted");
  });

  it("a clean push in the part that is left does not excuse a force push in the part that is lost", () => {
    const pr = opened().amend(bob).amend(alice);
    pr.world.land(dave);
    pr.updateBranch(bob).rebase(carol).approve(bob).approve(carol);
    logOf(pr).splice(0, 2);
    expect([approvalStatus(pr, bob), approvalStatus(pr, carol)]).toEqual(["force-pushed to the branch", "counted"]);
  });
});
