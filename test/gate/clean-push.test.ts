import { describe, expect, it } from "vitest";
import { alice, bob, dave } from "./world/people.ts";
import { fateOf, opened, stacked, stateOf } from "./world/story.ts";

const asAlice = { author: alice, committer: alice };

function behind() {
  const pr = opened();
  pr.world.land(dave);
  return pr;
}

describe("a reviewer stays independent", () => {
  it("after Update branch", () => {
    expect(fateOf(behind().updateBranch(bob).approve(bob), bob)).toBe("counted");
  });

  it("after a rebase, whatever the author does next", () => {
    const pr = behind().push(alice).push(alice).rebase(bob);
    expect(fateOf(pr.approve(bob), bob)).toBe("counted");
    expect(fateOf(pr.amend(alice).approve(bob), bob)).toBe("counted");
    pr.world.land(dave);
    expect(fateOf(pr.rebase(alice).approve(bob), bob)).toBe("counted");
  });

  it("after creating the branch empty", () => {
    expect(fateOf(opened({}, { cutBy: bob }).approve(bob), bob)).toBe("counted");
  });

  it("after creating it from a parent that was then squashed or amended", () => {
    const squashed = stacked({}, { cutBy: bob });
    squashed.world.merge(dave, "parent", { squash: true });
    expect(fateOf(squashed.retarget(dave, "main").approve(bob), bob)).toBe("counted");

    const amended = stacked({}, { cutBy: bob });
    amended.world.rewrite(alice, "parent");
    expect(fateOf(amended.restack(alice).approve(bob), bob)).toBe("counted");
  });

  it("after deleting and restoring the branch", () => {
    const pr = opened();
    const { head, world } = pr;
    world.move(bob, pr.branch, null);
    world.move(bob, pr.branch, head);
    expect(stateOf(pr.approve(bob), () => ({ drift: () => null }))).toBe("success");
  });

  it("after restacking onto a parent that was amended, and amended again", () => {
    const pr = stacked();
    for (const _ of [1, 2]) {
      pr.world.rewrite(alice, "parent");
      pr.restack(bob);
    }
    expect(fateOf(pr.approve(bob), bob)).toBe("counted");
  });

  it("after updating from a parent that is then squashed into main", () => {
    const pr = stacked();
    pr.world.land(alice, "parent", { "more.txt": "More\n" });
    pr.updateBranch(bob).world.merge(dave, "parent", { squash: true });
    expect(fateOf(pr.retarget(dave, "main").approve(bob), bob)).toBe("counted");
    expect(fateOf(pr.restack(bob).approve(bob), bob)).toBe("counted");
  });

  it("when their update from another base was undone", () => {
    const pr = stacked();
    const { head } = pr;
    pr.world.land(alice, "parent");
    pr.updateBranch(bob).retarget(alice, "main").resetTo(alice, head);
    expect(fateOf(pr.approve(bob), bob)).toBe("counted");
  });

  it("when what they brought from another base was left behind long ago", () => {
    const pr = stacked();
    pr.world.land(alice, "parent");
    pr.updateBranch(bob).retarget(alice, "main").restack(alice).rebase(alice);
    expect(fateOf(pr.approve(bob), bob)).toBe("counted");
  });
});

describe("a reviewer becomes a contributor", () => {
  it("by an edit in the conflict editor", () => {
    expect(fateOf(behind().updateBranch(bob, { "x.ts": "x\n" }, asAlice).approve(bob), bob)).toMatch(/^pushed/);
  });

  it("by dropping a commit", () => {
    const pr = opened();
    const { head } = pr;
    expect(fateOf(pr.push(alice).resetTo(bob, head).approve(bob), bob)).toMatch(/^pushed/);
  });

  it("by restoring a deleted branch somewhere else", () => {
    const pr = opened();
    const { head, world } = pr;
    pr.push(alice);
    world.move(alice, pr.branch, null);
    world.move(bob, pr.branch, head);
    expect(fateOf(pr.approve(bob), bob)).toMatch(/^pushed/);
  });

  it.each(["drift", "baseLog", "mergeBase"])("when GitHub leaves %s unanswered", (lookup) => {
    const pr = behind().updateBranch(bob, {}, asAlice).approve(bob);
    expect(fateOf(pr, bob, () => ({ [lookup]: () => null }))).toMatch(/^pushed/);
  });

  it("by creating the branch from a parent that is no longer its base", () => {
    expect(fateOf(stacked({}, { cutBy: bob }).retarget(alice, "main").approve(bob), bob)).toMatch(/^pushed/);
  });
});

describe("a detour through another base", () => {
  /** Bob commits to a branch under Alice's name, and merges it in while it is the base. */
  function detour() {
    const pr = opened();
    pr.world.land(bob, "side", { "backdoor.ts": "open\n" }, asAlice);
    return pr.retarget(bob, "side").updateBranch(bob, {}, asAlice).retarget(bob, "main");
  }

  it("makes a contributor of whoever brought its commits", () => {
    expect(fateOf(detour().approve(bob), bob)).toMatch(/^pushed/);
  });

  it("does so when GitHub does not list those commits", () => {
    const pr = detour().approve(bob);
    pr.world.hidden.commits = 2;
    expect(fateOf(pr, bob)).toMatch(/^pushed/);
  });

  it.each([bob, alice])("is not washed clean by a rebase by %s", (by) => {
    const pr = detour();
    pr.world.land(dave);
    expect(fateOf(pr.rebase(by).approve(bob), bob)).toMatch(/^pushed/);
  });

  it("cannot be used to take a commit out of the change", () => {
    const pr = opened({}, { edit: { "check.ts": "check\n" } });
    pr.world.move(bob, "side", pr.head);
    pr.push(alice).world.land(bob, "side", { "check.ts": null }, asAlice);
    pr.retarget(bob, "side").updateBranch(bob).retarget(bob, "main");
    expect(fateOf(pr.approve(bob), bob)).toMatch(/^wrote|^pushed/);
  });
});
