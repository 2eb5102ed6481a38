import { describe, expect, it } from "vitest";
import { alice, bob, dave } from "./world/people.ts";
import { fateOf, opened, stacked, stateOf } from "./world/story.ts";
import { World } from "./world/world.ts";

const CHANGED = "approved, but `src/app.ts` changed since";
const UNSHOWN = "approved, but GitHub does not show that it was given for this content";

describe("an approval lapses", () => {
  it("on a push, and names what changed", () => {
    expect(fateOf(opened().approve(bob).push(alice), bob)).toBe(CHANGED);
  });

  it("on a merge with an extra edit", () => {
    const pr = opened().approve(bob);
    pr.world.land(dave);
    expect(fateOf(pr.updateBranch(alice, { "src/app.ts": "x\n" }), bob)).toBe(CHANGED);
  });

  it("even if GitHub moves the review to the new head", () => {
    expect(fateOf(opened().approve(bob).push(alice).moveReview(bob), bob)).toBe(CHANGED);
  });

  it("even if that head had been there before the review", () => {
    const pr = opened();
    const { head } = pr;
    expect(fateOf(pr.push(alice).approve(bob).resetTo(alice, head).moveReview(bob), bob)).toBe(CHANGED);
  });

  it("if the log does not reach back to it, though the content is the same", () => {
    const pr = opened().approve(bob).reword(alice);
    pr.world.logs.get(pr.branch).shift();
    expect(fateOf(pr, bob)).toBe(UNSHOWN);
  });

  it("if the base takes in a commit that the change goes on to undo", () => {
    const pr = opened({}, { edit: { "check.ts": "check\n" } });
    const { head } = pr;
    pr.push(alice, { "check.ts": null }).push(alice).approve(bob).world.move(alice, "main", head);
    expect(fateOf(pr, bob)).toBe("approved, but `check.ts` changed since");
  });

  it("if the base drops a commit that it hid, and then moves on", () => {
    const pr = opened({}, { edit: { "hidden.ts": "x\n" } });
    const { head, world } = pr;
    pr.push(alice).world.move(alice, "main", head);
    pr.approve(bob).world.rewrite(alice, "main", { "hidden.ts": null });
    world.land(dave);
    expect(fateOf(pr, bob)).toBe("approved, but `hidden.ts` changed since");
  });

  it("if GitHub does not name its commit", () => {
    const pr = opened().approve(bob);
    pr.reviews[0].commit = null;
    expect(fateOf(pr, bob)).toBe(UNSHOWN);
  });

  it.each(["changedSince", "mergeBase", "baseLog"])("if GitHub leaves %s unanswered", (lookup) => {
    const pr = opened().approve(bob).rebase(alice);
    expect(fateOf(pr, bob, () => ({ [lookup]: () => null }))).toBe(UNSHOWN);
  });

  it("if GitHub does not tell the merge base of either head", () => {
    const pr = opened();
    const old = pr.head;
    pr.approve(bob).rebase(alice);
    for (const unknown of [old, pr.head]) {
      const answers = ({ mergeBase }) => ({ mergeBase: (a, b) => (b === unknown ? null : mergeBase(a, b)) });
      expect(fateOf(pr, bob, answers)).toBe(UNSHOWN);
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
    const approved = pr.view;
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
    const page = pr.view;
    expect(fateOf(pr.push(alice).approve(bob, page), bob)).toBe(CHANGED);
    expect(fateOf(pr.revertTo(alice, page), bob)).toBe("counted");
  });

  it("is judged against the base that the page showed", () => {
    const pr = stacked();
    const page = pr.view;
    pr.rebase(alice).retarget(alice, "main").approve(bob, page);
    expect(fateOf(pr, bob)).toBe("approved, but `parent.txt` changed since");
  });

  it.each([0, 60])("keeps that base if the head returns %i seconds after the review", (seconds) => {
    const pr = stacked();
    const page = pr.view;
    pr.reword(alice)
      .retarget(alice, "main")
      .approve(bob, page)
      .world.wait(seconds * 1000);
    pr.world.atOnce(() => pr.resetTo(alice, page.head));
    expect(fateOf(pr, bob)).toBe("approved, but `parent.txt` changed since");
  });

  it("covers neither head if the branch later returns to the old one", () => {
    const pr = opened();
    const page = pr.view;
    const overtaking = pr.push(alice).view;
    pr.approve(bob, page).resetTo(alice, page.head);
    expect(fateOf(pr, bob)).toBe(CHANGED);
    expect(fateOf(pr.revertTo(alice, overtaking), bob)).toBe(CHANGED);
  });

  it("needs both if its commit never was the head", () => {
    const pr = opened();
    const { git } = pr.world;
    const like = (oid) => ({ head: git.commit([pr.baseTip], git.at(oid).files, git.at(oid)) });
    const first = pr.view;
    expect(fateOf(pr.approve(bob, like(pr.head)), bob)).toBe("counted");
    expect(fateOf(pr.push(alice).approve(bob, like(first.head)), bob)).toBe(CHANGED);
    expect(fateOf(pr.revertTo(alice, first), bob)).toBe(CHANGED);
  });
});

describe("within one second", () => {
  it("a push may have come after the review, which GitHub then moved", () => {
    const pr = opened().approve(bob);
    pr.world.atOnce(() => pr.push(alice).moveReview(bob));
    expect(fateOf(pr, bob)).toBe(CHANGED);
  });

  it("so may a return to an earlier head", () => {
    const pr = opened();
    const { head } = pr;
    pr.push(alice).approve(bob);
    pr.world.atOnce(() => pr.resetTo(alice, head).moveReview(bob));
    expect(fateOf(pr, bob)).toBe(CHANGED);
  });

  it("a base can be created, and a change on it approved", () => {
    const world = new World();
    world.land(alice, "parent");
    world.atOnce(() => expect(stateOf(world.open(alice, { base: "parent" }).approve(bob))).toBe("success"));
  });

  it("a review that names the old head is for the old head", () => {
    const pr = opened().approve(bob);
    pr.world.atOnce(() => pr.push(alice));
    expect(fateOf(pr, bob)).toBe(CHANGED);
  });

  it("a branch can be created, opened and approved", () => {
    const world = new World();
    world.wait(1000);
    world.atOnce(() => expect(stateOf(world.open(alice).approve(bob))).toBe("success"));
  });
});
