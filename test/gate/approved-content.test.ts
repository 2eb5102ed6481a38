import { describe, expect, it } from "vitest";
import { approvalStatus, opened, stacked, stateOf } from "./world/helpers.ts";
import { alice, bob, dave } from "./world/people.ts";
import { World } from "./world/world.ts";

const CHANGED = "approved, but `src/app.ts` changed since";
const UNVERIFIABLE = "approved, but GitHub does not show that it was given for this content";

describe("an approval lapses", () => {
  it("on a push, and names what changed", () => {
    expect(approvalStatus(opened().approve(bob).push(alice), bob)).toBe(CHANGED);
  });

  it("on a merge with an extra edit", () => {
    const pr = opened().approve(bob);
    pr.world.land(dave);
    expect(approvalStatus(pr.updateBranch(alice, { "src/app.ts": "x\n" }), bob)).toBe(CHANGED);
  });

  it("even if GitHub moves the review to the new head", () => {
    expect(approvalStatus(opened().approve(bob).push(alice).moveReview(bob), bob)).toBe(CHANGED);
  });

  it("even if that head had been there before the review", () => {
    const pr = opened();
    const { head } = pr;
    expect(approvalStatus(pr.push(alice).approve(bob).resetTo(alice, head).moveReview(bob), bob)).toBe(CHANGED);
  });

  it("if the log does not reach back to it, though the content is the same", () => {
    const pr = opened().approve(bob).reword(alice);
    pr.world.logs.get(pr.branch).shift();
    expect(approvalStatus(pr, bob)).toBe(UNVERIFIABLE);
  });

  it("if the base takes in a commit that the change goes on to undo", () => {
    const pr = opened({}, { edit: { "check.ts": "check\n" } });
    const { head } = pr;
    pr.push(alice, { "check.ts": null }).push(alice).approve(bob).world.move(alice, "main", head);
    expect(approvalStatus(pr, bob)).toBe("approved, but `check.ts` changed since");
  });

  it("if the base drops a commit that it hid, and then moves on", () => {
    const pr = opened({}, { edit: { "hidden.ts": "x\n" } });
    const { head, world } = pr;
    pr.push(alice).world.move(alice, "main", head);
    pr.approve(bob).world.rewrite(alice, "main", { "hidden.ts": null });
    world.land(dave);
    expect(approvalStatus(pr, bob)).toBe("approved, but `hidden.ts` changed since");
  });

  it("if GitHub does not name its commit", () => {
    const pr = opened().approve(bob);
    pr.reviews[0].commit = null;
    expect(approvalStatus(pr, bob)).toBe(UNVERIFIABLE);
  });

  it.each(["changedSince", "mergeBase", "baseLog"])("if GitHub leaves %s unanswered", (lookup) => {
    const pr = opened().approve(bob).rebase(alice);
    expect(approvalStatus(pr, bob, () => ({ [lookup]: () => null }))).toBe(UNVERIFIABLE);
  });

  it("if GitHub does not tell the merge base of either head", () => {
    const pr = opened();
    const old = pr.head;
    pr.approve(bob).rebase(alice);
    for (const unknown of [old, pr.head]) {
      const answers = ({ mergeBase }) => ({ mergeBase: (a, b) => (b === unknown ? null : mergeBase(a, b)) });
      expect(approvalStatus(pr, bob, answers)).toBe(UNVERIFIABLE);
    }
  });
});

describe("an approval survives", () => {
  it.each(["updateBranch", "rebase"])("%s, whether or not GitHub moves the review", (how) => {
    const pr = opened().approve(bob);
    pr.world.land(dave);
    expect(stateOf(pr[how](bob))).toBe("success");
    expect(stateOf(pr.moveReview(bob))).toBe("success");
  });

  it("a base merge that touches other lines of the same file", () => {
    const world = new World({}, { "a.txt": "1\n2\n3\n4\n5\n" });
    const pr = world.open(alice, { edit: { "a.txt": "one\n2\n3\n4\n5\n" } }).approve(bob);
    world.land(dave, "main", { "a.txt": "1\n2\n3\n4\nfive\n" });
    expect(stateOf(pr.updateBranch(alice))).toBe("success");
  });

  it("a push that is reverted", () => {
    const pr = opened().approve(bob);
    const approved = pr.diff;
    expect(stateOf(pr.push(alice).revertTo(alice, approved))).toBe("success");
  });

  it("a change of base that is taken back", () => {
    const pr = opened({}, { edit: { "first.ts": "x\n" } });
    pr.world.move(alice, "side", pr.head);
    expect(stateOf(pr.push(alice).approve(bob).retarget(alice, "side").retarget(alice, "main"))).toBe("success");
  });

  it("earlier pushes", () => {
    expect(stateOf(opened().push(alice).amend(alice).approve(bob))).toBe("success");
  });
});

describe("an approval from a page that was out of date", () => {
  it("covers what the page showed, and not the push that overtook it", () => {
    const pr = opened();
    const page = pr.diff;
    expect(approvalStatus(pr.push(alice).approve(bob, page), bob)).toBe(CHANGED);
    expect(approvalStatus(pr.revertTo(alice, page), bob)).toBe("counted");
  });

  it("is judged against the base that the page showed", () => {
    const pr = stacked();
    const page = pr.diff;
    pr.rebase(alice).retarget(alice, "main").approve(bob, page);
    expect(approvalStatus(pr, bob)).toBe("approved, but `parent.txt` changed since");
  });

  it.each([0, 60])("keeps that base if the head returns %i seconds after the review", (seconds) => {
    const pr = stacked();
    const page = pr.diff;
    pr.reword(alice)
      .retarget(alice, "main")
      .approve(bob, page)
      .world.wait(seconds * 1000);
    pr.world.inSameSecond(() => pr.resetTo(alice, page.head));
    expect(approvalStatus(pr, bob)).toBe("approved, but `parent.txt` changed since");
  });

  it("covers neither head if the branch later returns to the old one", () => {
    const pr = opened();
    const page = pr.diff;
    const overtaking = pr.push(alice).diff;
    pr.approve(bob, page).resetTo(alice, page.head);
    expect(approvalStatus(pr, bob)).toBe(CHANGED);
    expect(approvalStatus(pr.revertTo(alice, overtaking), bob)).toBe(CHANGED);
  });

  it("must match both its own commit and the head of that time, if that commit was never the head", () => {
    const pr = opened();
    const { git } = pr.world;
    const like = (oid) => ({ head: git.commit([pr.baseTip], git.at(oid).files, git.at(oid)) });
    const first = pr.diff;
    expect(approvalStatus(pr.approve(bob, like(pr.head)), bob)).toBe("counted");
    expect(approvalStatus(pr.push(alice).approve(bob, like(first.head)), bob)).toBe(CHANGED);
    expect(approvalStatus(pr.revertTo(alice, first), bob)).toBe(CHANGED);
  });
});

describe("within one second", () => {
  it("a push may have come after the review, which GitHub then moved", () => {
    const pr = opened().approve(bob);
    pr.world.inSameSecond(() => pr.push(alice).moveReview(bob));
    expect(approvalStatus(pr, bob)).toBe(CHANGED);
  });

  it("a reset to an earlier head may have come after the review too", () => {
    const pr = opened();
    const { head } = pr;
    pr.push(alice).approve(bob);
    pr.world.inSameSecond(() => pr.resetTo(alice, head).moveReview(bob));
    expect(approvalStatus(pr, bob)).toBe(CHANGED);
  });

  it("a base can be created, and a change on it approved", () => {
    const world = new World();
    world.land(alice, "parent");
    world.inSameSecond(() => expect(stateOf(world.open(alice, { base: "parent" }).approve(bob))).toBe("success"));
  });

  it("a review that names the old head is for the old head", () => {
    const pr = opened().approve(bob);
    pr.world.inSameSecond(() => pr.push(alice));
    expect(approvalStatus(pr, bob)).toBe(CHANGED);
  });

  it("a branch can be created, opened and approved", () => {
    const world = new World();
    world.wait(1000);
    world.inSameSecond(() => expect(stateOf(world.open(alice).approve(bob))).toBe("success"));
  });
});
