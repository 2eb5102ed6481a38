import { describe, expect, it } from "vitest";
import { approvalStatus, opened, stacked, stateOf } from "./world/helpers.ts";
import { alice, bob, dave } from "./world/people.ts";
import { World } from "./world/world.ts";

const EXPOSED = "approved, but `parent.txt` changed since";
const UNVERIFIABLE = "approved, but GitHub does not show that it was given for this content";

describe("an approval and a changing base", () => {
  it("stands while the base moves on", () => {
    const pr = opened().approve(bob);
    pr.world.land(dave);
    expect(stateOf(pr)).toBe("success");
  });

  it("lapses when a new base exposes commits, and returns with the old one", () => {
    const pr = stacked().approve(bob).retarget(alice, "main");
    expect(approvalStatus(pr, bob)).toBe(EXPOSED);
    expect(approvalStatus(pr.retarget(alice, "parent"), bob)).toBe("counted");
  });

  it("is for the new base if it was given after the change", () => {
    expect(stateOf(stacked().retarget(alice, "main").approve(bob).label(alice, "docs"))).toBe("success");
  });

  it("lapses when the base is rewound", () => {
    const pr = stacked().approve(bob);
    pr.world.move(alice, "parent", pr.world.tip("main"));
    expect(approvalStatus(pr, bob)).toBe(EXPOSED);
    expect(approvalStatus(pr.approve(bob), bob)).toBe("counted");
  });

  it.each([
    ["rewound", (world, main) => world.move(alice, "parent", main)],
    ["deleted and made anew", (world, main) => [null, main].map((oid) => world.move(alice, "parent", oid))],
  ])("lapses when the base hid commits only for a while and was then %s", (_, restore) => {
    const world = new World();
    const main = world.tip("main");
    world.move(alice, "parent", main);
    const pr = world.open(alice, { base: "parent", edit: { "parent.txt": "Hidden\n" } });
    world.move(alice, "parent", pr.head);
    pr.push(alice).approve(bob);
    const root = world.git.commit([main], world.git.at(main).files, world.git.at(main));
    restore(world, root);
    expect(approvalStatus(pr, bob)).toBe(EXPOSED);
  });

  it("stands when a stack's parent merges", () => {
    const pr = stacked().approve(bob);
    pr.world.merge(dave, "parent");
    pr.retarget(dave, "main").world.move(dave, "parent", null);
    expect(stateOf(pr)).toBe("success");
  });

  it("stands when the parent is squashed, once the stack is rebased", () => {
    const pr = stacked().approve(bob);
    pr.world.merge(dave, "parent", { squash: true });
    expect(approvalStatus(pr.retarget(dave, "main"), bob)).toBe(EXPOSED);
    expect(stateOf(pr.restack(alice))).toBe("success");
  });

  it("lapses when the base takes part of the change and reverts it", () => {
    const pr = opened({}, { edit: { "check.ts": "check\n" } });
    const part = pr.head;
    pr.push(alice).approve(bob).world.move(dave, "main", part);
    pr.world.land(dave, "main", { "check.ts": null });
    expect(approvalStatus(pr.updateBranch(alice), bob)).toBe("approved, but `check.ts` changed since");
  });
});

describe("a base that changes in the second of an approval", () => {
  it.each([
    ["retargeted", (pr) => pr.retarget(alice, "main")],
    ["rewound", (pr) => pr.world.move(alice, "parent", pr.world.tip("main"))],
  ])("may have been %s after it", (_, change) => {
    const pr = stacked().approve(bob);
    pr.world.inSameSecond(() => change(pr));
    expect(approvalStatus(pr, bob)).toBe(EXPOSED);
  });

  it.each([
    ["retargeted", (pr) => pr.retarget(alice, "parent"), (pr) => pr.retarget(alice, "main")],
    [
      "moved",
      (pr) => pr.world.move(alice, "main", pr.world.tip("parent")),
      (pr) => pr.world.move(alice, "main", pr.world.git.at(pr.baseTip).parents[0]),
    ],
  ])("may have been %s before it", (_, hide, expose) => {
    const pr = stacked().retarget(alice, "main");
    hide(pr);
    pr.world.inSameSecond(() => pr.approve(bob));
    expose(pr);
    expect(approvalStatus(pr, bob)).toBe(EXPOSED);
  });

  it("may be a parent that is deleted as it merges", () => {
    const pr = stacked().approve(bob);
    pr.world.inSameSecond(() => pr.world.move(dave, "parent", null));
    pr.world.move(dave, "main", pr.world.logs.get("parent")[0].after);
    expect(stateOf(pr.retarget(dave, "main"))).toBe("success");
  });
});

describe("the base's log", () => {
  const withLog =
    (pushes, last = true) =>
    () => ({ baseLog: () => ({ pushes, last }) });

  it("is read page by page, back to the approval and for ten pages at most", () => {
    const pr = opened().approve(bob);
    pr.world.pageSize = 1;
    for (let pushes = 0; pushes < 9; pushes++) pr.world.land(dave);
    expect(approvalStatus(pr, bob)).toBe("counted");
    pr.world.land(dave);
    expect(approvalStatus(pr, bob)).toBe(UNVERIFIABLE);
  });

  it("may be empty if the base never moved, but then says nothing of an earlier base", () => {
    expect(approvalStatus(opened().approve(bob), bob, withLog([]))).toBe("counted");
    expect(approvalStatus(stacked().approve(bob).retarget(alice, "main"), bob, withLog([]))).toBe(UNVERIFIABLE);
  });

  it("may begin after the approval, with the tip that it replaced", () => {
    const pr = stacked().approve(bob);
    const rewind = pr.world.move(alice, "parent", pr.world.tip("main"));
    expect(approvalStatus(pr, bob, withLog([rewind]))).toBe(EXPOSED);
    expect(approvalStatus(pr, bob, withLog([{ ...rewind, before: null }]))).toBe(UNVERIFIABLE);
  });

  it("shows nothing for a time when the branch did not exist", () => {
    const pr = opened();
    const deletion = { by: dave, at: pr.world.now, before: pr.baseTip, after: null, forced: false };
    expect(approvalStatus(pr.approve(bob), bob, withLog([deletion]))).toBe(UNVERIFIABLE);
  });

  it("may lag behind a rewind", () => {
    const pr = stacked().approve(bob);
    const [main, parent] = ["main", "parent"].map((branch) => pr.world.logs.get(branch)[0]);
    pr.world.move(alice, "parent", main.after);
    expect(approvalStatus(pr, bob, withLog([{ ...parent, before: main.after }, main]))).toBe(EXPOSED);
  });
});
