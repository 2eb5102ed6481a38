import { describe, expect, it } from "vitest";
import { creditsOf } from "./world/git.ts";
import {
  approvalStatus,
  extraApprovalNote,
  noChangedSince,
  noMergeBase,
  opened,
  stacked,
  stateOf,
} from "./world/helpers.ts";
import { alice, bob, dave, unknownBot } from "./world/people.ts";

const asAlice = { author: alice, committer: alice };

function behind() {
  const pr = opened();
  pr.world.land(dave);
  return pr;
}

describe("a reviewer stays independent", () => {
  it("after Update branch", () => {
    expect(approvalStatus(behind().updateBranch(bob).approve(bob), bob)).toBe("counted");
  });

  it("after a rebase, whatever the author does next", () => {
    const pr = behind().push(alice).push(alice).rebase(bob);
    expect(approvalStatus(pr.approve(bob), bob)).toBe("counted");
    expect(approvalStatus(pr.amend(alice).approve(bob), bob)).toBe("counted");
    pr.world.land(dave);
    expect(approvalStatus(pr.rebase(alice).approve(bob), bob)).toBe("counted");
  });

  it("after creating the branch empty", () => {
    expect(approvalStatus(opened({}, { createdBy: bob }).approve(bob), bob)).toBe("counted");
  });

  it("after creating it from a parent that was then squashed or amended", () => {
    const squashed = stacked({}, { createdBy: bob });
    squashed.world.merge(dave, "parent", { squash: true });
    expect(approvalStatus(squashed.retarget(dave, "main").approve(bob), bob)).toBe("counted");

    const amended = stacked({}, { createdBy: bob });
    amended.world.rewrite(alice, "parent");
    expect(approvalStatus(amended.restack(alice).approve(bob), bob)).toBe("counted");
  });

  it("after deleting and restoring the branch", () => {
    const pr = opened();
    const { head, world } = pr;
    world.move(bob, pr.branch, null);
    world.move(bob, pr.branch, head);
    expect(stateOf(pr.approve(bob), () => ({ changedSince: () => null }))).toBe("success");
  });

  it("after restacking onto a parent that was amended, and amended again", () => {
    const pr = stacked();
    for (const _ of [1, 2]) {
      pr.world.rewrite(alice, "parent");
      pr.restack(bob);
    }
    expect(approvalStatus(pr.approve(bob), bob)).toBe("counted");
  });

  it("after updating from a parent that is then squashed into main", () => {
    const pr = stacked();
    pr.world.land(alice, "parent", { "more.txt": "More\n" });
    pr.updateBranch(bob).world.merge(dave, "parent", { squash: true });
    expect(approvalStatus(pr.retarget(dave, "main").approve(bob), bob)).toBe("counted");
    expect(approvalStatus(pr.restack(bob).approve(bob), bob)).toBe("counted");
  });

  it("when their update from another base was undone", () => {
    const pr = stacked();
    const { head } = pr;
    pr.world.land(alice, "parent");
    pr.updateBranch(bob).retarget(alice, "main").resetTo(alice, head);
    expect(approvalStatus(pr.approve(bob), bob)).toBe("counted");
  });

  it("when what they brought from another base was left behind long ago", () => {
    const pr = stacked();
    pr.world.land(alice, "parent");
    pr.updateBranch(bob).retarget(alice, "main").restack(alice).rebase(alice);
    expect(approvalStatus(pr.approve(bob), bob)).toBe("counted");
  });
});

describe("a reviewer becomes a contributor", () => {
  it("by an edit in the conflict editor", () => {
    expect(approvalStatus(behind().updateBranch(bob, { "x.ts": "x\n" }, asAlice).approve(bob), bob)).toMatch(/^pushed/);
  });

  it("by dropping a commit", () => {
    const pr = opened();
    const { head } = pr;
    expect(approvalStatus(pr.push(alice).resetTo(bob, head).approve(bob), bob)).toMatch(/^pushed/);
  });

  it("by restoring a deleted branch somewhere else", () => {
    const pr = opened();
    const { head, world } = pr;
    pr.push(alice);
    world.move(alice, pr.branch, null);
    world.move(bob, pr.branch, head);
    expect(approvalStatus(pr.approve(bob), bob)).toMatch(/^pushed/);
  });

  it.each(["changedSince", "baseLog", "mergeBase"])("when GitHub leaves %s unanswered", (lookup) => {
    const pr = behind().updateBranch(bob, {}, asAlice).approve(bob);
    expect(approvalStatus(pr, bob, () => ({ [lookup]: () => null }))).toMatch(/^pushed/);
  });

  it("by creating the branch from a parent that is no longer its base", () => {
    expect(approvalStatus(stacked({}, { createdBy: bob }).retarget(alice, "main").approve(bob), bob)).toMatch(
      /^pushed/,
    );
  });
});

describe("retargeting to another base and back", () => {
  /** Bob commits to a branch under Alice's name, and merges it in while it is the base. */
  function mergedFromSideBranch() {
    const pr = opened();
    pr.world.land(bob, "side", { "backdoor.ts": "open\n" }, asAlice);
    return pr.retarget(bob, "side").updateBranch(bob, {}, asAlice).retarget(bob, "main");
  }

  it("makes a contributor of whoever brought its commits", () => {
    expect(approvalStatus(mergedFromSideBranch().approve(bob), bob)).toMatch(/^pushed/);
  });

  it("does so when GitHub does not list those commits", () => {
    const pr = mergedFromSideBranch().approve(bob);
    pr.world.hidden.commits = 2;
    expect(approvalStatus(pr, bob)).toMatch(/^pushed/);
  });

  it.each([bob, alice])("is not hidden by a rebase by %s", (by) => {
    const pr = mergedFromSideBranch();
    pr.world.land(dave);
    expect(approvalStatus(pr.rebase(by).approve(bob), bob)).toMatch(/^pushed/);
  });

  it("is not hidden by two rebases", () => {
    expect(approvalStatus(mergedFromSideBranch().rebase(alice).rebase(alice).approve(bob), bob)).toMatch(/^pushed/);
  });

  it("is not hidden by a rebase in the same second as retargeting back", () => {
    const pr = mergedFromSideBranch().retarget(bob, "side");
    pr.world.land(dave);
    pr.world.inSameSecond(() => pr.retarget(bob, "main").rebase(alice));
    expect(approvalStatus(pr.approve(bob), bob)).toMatch(/^pushed/);
  });

  it("is not hidden where GitHub does not tell what became of its commits", () => {
    const pr = mergedFromSideBranch().rebase(alice).approve(bob);
    const side = pr.world.tip("side");
    for (const answers of [
      noMergeBase((_, head) => head === pr.head),
      noMergeBase((base, head) => base === pr.baseTip && head === side),
      noChangedSince((_, to) => to.head === pr.head),
      noChangedSince((from) => from.head === side),
    ]) {
      expect(approvalStatus(pr, bob, answers)).toMatch(/^pushed/);
    }
  });

  it("cannot be used to take a commit out of the change", () => {
    const pr = opened({}, { edit: { "check.ts": "check\n" } });
    pr.world.move(bob, "side", pr.head);
    pr.push(alice).world.land(bob, "side", { "check.ts": null }, asAlice);
    pr.retarget(bob, "side").updateBranch(bob).retarget(bob, "main");
    expect(approvalStatus(pr.approve(bob), bob)).toMatch(/^wrote|^pushed/);
  });
});

describe("a stack that left its parent's commits behind", () => {
  it("leaves an updater independent, though a later merge still had them", () => {
    const pr = stacked();
    const own = pr.commits;
    pr.world.land(alice, "parent");
    pr.updateBranch(bob).retarget(alice, "main").world.land(dave);
    expect(approvalStatus(pr.updateBranch(alice).rebase(alice, own).approve(bob), bob)).toBe("counted");
  });

  it("leaves an updater independent, though it was rebased while they were on the base", () => {
    const pr = stacked();
    pr.world.land(alice, "parent");
    pr.updateBranch(bob).rebase(alice).retarget(alice, "main").restack(alice);
    expect(approvalStatus(pr.approve(bob), bob)).toBe("counted");
  });

  it("leaves a restacker independent, whatever was rewritten before their push", () => {
    const pr = stacked().retarget(alice, "main").reword(alice).retarget(alice, "parent").reword(bob);
    expect(approvalStatus(pr.retarget(alice, "main").restack(alice).approve(bob), bob)).toBe("counted");
  });
});

describe("a push in the second in which the base changed", () => {
  it("is clean if it is clean against both bases", () => {
    const pr = stacked().retarget(alice, "main");
    pr.world.inSameSecond(() => pr.retarget(alice, "parent").reword(bob));
    expect(approvalStatus(pr.approve(bob), bob)).toBe("counted");
    pr.world.rewrite(alice, "parent");
    expect(approvalStatus(pr.restack(bob).approve(bob), bob)).toBe("counted");
  });

  it("is work if it is work against either base", () => {
    const pr = opened();
    pr.world.land(alice, "side");
    pr.world.inSameSecond(() => pr.retarget(bob, "side").updateBranch(bob, {}, asAlice));
    expect(approvalStatus(pr.approve(bob), bob)).toMatch(/^pushed/);
  });

  it("is work if either base is now part of the change", () => {
    const pr = stacked();
    pr.world.inSameSecond(() => pr.retarget(alice, "main").reword(bob));
    expect(approvalStatus(pr.approve(bob), bob)).toMatch(/^committed/);
  });

  it("is work if it created the branch with commits that either base lacked", () => {
    const pr = stacked({}, { pushedBy: bob });
    const created = pr.world.logs.get(pr.branch)[0];
    Object.assign(pr.world.move(bob, "parent", pr.head), { at: created.at });
    pr.world.move(bob, "parent", pr.world.git.at(pr.head).parents[0]);
    expect(approvalStatus(pr.amend(alice).approve(bob), bob)).toMatch(/^pushed/);
  });
});

describe("with incomplete facts", () => {
  it("a push is work if the diff before it or after it is unknown", () => {
    const pr = behind();
    for (const unknown of [pr.head, pr.updateBranch(bob, {}, asAlice).approve(bob).head]) {
      expect(
        approvalStatus(
          pr,
          bob,
          noMergeBase((_, head) => head === unknown),
        ),
      ).toMatch(/^pushed/);
    }
  });

  it("a restack is work if the parent's earlier state or the push before it is unknown", () => {
    const pr = stacked();
    pr.world.rewrite(alice, "parent");
    pr.restack(bob).approve(bob);
    const pushes = pr.world.logs.get("parent").slice(-1);
    expect(
      approvalStatus(pr, bob, () => ({ baseLog: (_, page) => (page === 0 ? { pushes, last: false } : null) })),
    ).toMatch(/^committed/);
    pr.world.logs.get(pr.branch).shift();
    expect(approvalStatus(pr, bob)).toMatch(/^committed/);
  });

  it("creating the branch on the base is clean without the base's log", () => {
    expect(
      extraApprovalNote(opened({}, { createdBy: unknownBot }).amend(alice), () => ({ baseLog: () => null })),
    ).toBeUndefined();
  });
});

describe("a push that has the same diff only against a later base", () => {
  it("is clean if it left behind a parent that was amended and then squashed", () => {
    const pr = stacked();
    pr.world.rewrite(alice, "parent");
    pr.world.merge(alice, "parent", { squash: true });
    pr.restack(bob, "main").retarget(alice, "main");
    expect(approvalStatus(pr.approve(bob), bob)).toBe("counted");
  });

  it("is work if it brought in a commit of the base of its time, and undid it", () => {
    const pr = opened({}, { edit: { "app.ts": "Alice's\n" } });
    pr.world.land(alice, "side");
    pr.world.land(dave, "main", { "app.ts": "Dave's\n" });
    pr.rebase(bob).retarget(alice, "side");
    expect(approvalStatus(pr.approve(bob), bob)).toMatch(/^committed/);
  });
});

describe("a push that brings back a parent's work, which the base had taken over", () => {
  /** Until the retargeting, the page shows the squashed parent as part of Alice's change. */
  function restackedThenRetargeted() {
    const pr = stacked();
    const [beforeRestack, parentEdit] = [pr.head, pr.world.git.changedPaths(pr.world.tip("main"), pr.baseTip)];
    pr.world.merge(dave, "parent", { squash: true });
    pr.restack(alice, "main").retarget(alice, "main");
    return { pr, beforeRestack, parentEdit };
  }

  it("is work if it resets the branch to its head from before the restack", () => {
    const { pr, beforeRestack } = restackedThenRetargeted();
    expect(approvalStatus(pr.resetTo(bob, beforeRestack).approve(bob), bob)).toMatch(/^pushed/);
  });

  it("is work if it restores what the base has reverted since", () => {
    const { pr, parentEdit } = restackedThenRetargeted();
    const { world } = pr;
    world.land(dave, "main", Object.fromEntries(parentEdit.map((path) => [path, null])));
    pr.resetTo(bob, world.git.commit([pr.baseTip], world.git.at(pr.head).files, creditsOf(alice)));
    expect(world.git.changedPaths(pr.baseTip, pr.head)).toEqual(expect.arrayContaining(parentEdit));
    expect(approvalStatus(pr.approve(bob), bob)).toMatch(/^pushed/);
  });
});

describe("a merge that changes no file, of commits that the base has only later", () => {
  /** `git merge -s ours` */
  function mergeAndDiscard(pr, branch) {
    const { git } = pr.world;
    return pr.resetTo(bob, git.commit([pr.head, pr.world.tip(branch)], git.at(pr.head).files, creditsOf(bob)));
  }

  it("is work if the pull request was retargeted for it", () => {
    const pr = opened();
    pr.world.move(bob, "old", pr.baseTip);
    pr.world.land(dave, "main", { "check.ts": "A fix\n" });
    mergeAndDiscard(pr.retarget(bob, "old"), "main").retarget(bob, "main");
    expect(approvalStatus(pr.approve(bob), bob)).toMatch(/^wrote/);
  });

  it("is work once the branch that it discarded is merged into the base", () => {
    const pr = opened();
    pr.world.land(dave, "fix", { "check.ts": "A fix\n" });
    mergeAndDiscard(pr, "fix").world.merge(dave, "fix");
    expect(approvalStatus(pr.approve(bob), bob)).toMatch(/^wrote/);
  });
});
