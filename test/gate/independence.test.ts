import { describe, expect, it } from "vitest";
import { approvalStatus, noMergeBase, opened, stateOf } from "./world/helpers.ts";
import { alice, bob, carol, dave } from "./world/people.ts";

describe("commit data", () => {
  it.each([
    [{ author: bob }, /^wrote commit/],
    [{ committer: bob }, /^committed commit/],
    [{ coAuthors: [carol, bob] }, /^co-wrote commit/],
  ])("excludes whoever is named in %j", (credits, reason) => {
    expect(approvalStatus(opened().push(alice, undefined, credits).approve(bob), bob)).toMatch(reason);
  });

  it("does not clear someone who pushed under another's email", () => {
    const pr = opened().push(bob, undefined, { author: alice, committer: alice });
    expect(approvalStatus(pr.approve(bob), bob)).toBe(`pushed \`${pr.head}\``);
  });

  it("does not clear them when the author later rewrites that commit", () => {
    const pr = opened().push(bob, undefined, { author: alice, committer: alice }).amend(alice);
    expect(approvalStatus(pr.approve(bob), bob)).toMatch(/^pushed/);
  });

  it("does not clear whoever created the branch with its commits", () => {
    expect(approvalStatus(opened({}, { pushedBy: bob }).approve(bob), bob)).toMatch(/^pushed/);
    expect(approvalStatus(opened({}, { pushedBy: bob }).amend(alice).approve(bob), bob)).toMatch(/^pushed/);
  });

  it("excludes the author of a merge that somebody else pushed", () => {
    const pr = opened();
    pr.world.land(dave);
    pr.updateBranch(bob).world.land(dave);
    expect(approvalStatus(pr.updateBranch(alice, {}, { author: bob }).approve(bob), bob)).toMatch(/^wrote/);
  });

  it("excludes an author of the change who then restacks it", () => {
    const pr = opened().push(alice, undefined, { author: bob });
    pr.world.land(dave);
    expect(approvalStatus(pr.rebase(bob).approve(bob), bob)).toMatch(/^wrote/);
  });

  it("excuses a restacker as committer only of the commits that the restack made", () => {
    const pr = opened();
    pr.world.land(dave);
    pr.rebase(bob).push(alice, undefined, { committer: bob });
    expect(approvalStatus(pr.approve(bob), bob)).toBe(`committed commit \`${pr.head}\``);
  });

  it("still excludes the committer of a commit that their force push left in place", () => {
    const pr = opened({}, { committer: bob });
    const { git } = pr.world;
    const tip = git.at(pr.push(alice).head);
    pr.resetTo(bob, git.commit(tip.parents, tip.files, { ...tip, committer: bob }));
    expect(approvalStatus(pr.approve(bob), bob)).toBe(`committed commit \`${tip.parents[0]}\``);
  });
});

describe("a clean push", () => {
  it("excuses each of a reviewer's merges", () => {
    const pr = opened();
    for (const _ of [1, 2]) {
      pr.world.land(dave);
      pr.updateBranch(bob);
    }
    expect(approvalStatus(pr.approve(bob), bob)).toBe("counted");
  });

  it("does not excuse the committer of new commits that cancel out", () => {
    const pr = opened();
    const { git } = pr.world;
    const credits = { ...git.at(pr.head), committer: bob };
    pr.resetTo(bob, git.commit([git.commit([pr.head], {}, credits)], credits.files, credits));
    expect(approvalStatus(pr.approve(bob), bob)).toMatch(/^committed/);
  });

  it("does not excuse the committer of an earlier head that it brings back", () => {
    const pr = opened({}, { committer: bob });
    const { head } = pr;
    expect(approvalStatus(pr.reword(alice).resetTo(bob, head).approve(bob), bob)).toMatch(/^committed/);
  });

  it("excuses no committer if GitHub does not tell which commits it made", () => {
    const pr = opened();
    const { head } = pr;
    expect(
      approvalStatus(
        pr.reword(bob).approve(bob),
        bob,
        noMergeBase((base) => base === head),
      ),
    ).toMatch(/^committed/);
  });
});

describe("a suggestion", () => {
  const edit = { "src/app.ts": "Better\n" };

  it("leaves its author independent when somebody else applies it", () => {
    const pr = opened().applySuggestion(alice, carol).applySuggestion(alice, bob, edit, { headline: "Tidy up" });
    expect(approvalStatus(pr.approve(bob), bob)).toBe("counted");
  });

  it("does not when they apply it themselves", () => {
    expect(approvalStatus(opened().applySuggestion(bob, bob).approve(bob), bob)).toMatch(/^wrote/);
  });

  it.each([
    ["Update src/app.ts", "success"],
    ["Apply suggestions from code review", "success"],
    ["Apply suggestion from @bob", "success"],
    ["Revert: Apply suggestion from @bob", "pending"],
    ["Pair on the parser", "pending"],
  ])("with the headline %j gives %s after a rebase", (headline, state) => {
    expect(stateOf(opened().applySuggestion(alice, bob, edit, { headline }).rebase(alice).approve(bob))).toBe(state);
  });

  it("does not excuse another co-author of the same commit", () => {
    const pr = opened().applySuggestion(alice, bob, edit, { coAuthors: [bob, carol] });
    expect(approvalStatus(pr.approve(carol), carol)).toMatch(/^co-wrote/);
  });

  it("does not excuse other work that GitHub signed, such as a squash merge into the branch", () => {
    const pr = opened().applySuggestion(alice, bob);
    pr.push(alice, { "src/other.ts": "Bob's\n" }, { coAuthors: [bob], signedByGitHub: true });
    expect(approvalStatus(pr.approve(bob), bob)).toMatch(/^co-wrote/);
  });

  it("may be one of a batch, and one of several by its author", () => {
    const pr = opened().applySuggestion(alice, bob, { "a.ts": "a\n" });
    pr.suggestions.push({ by: carol, path: "c.ts" });
    pr.applySuggestion(alice, bob, { "b.ts": "b\n", "c.ts": "c\n" }, { coAuthors: [bob, carol] });
    expect(approvalStatus(pr.approve(bob), bob)).toBe("counted");
  });

  it("does not excuse a commit that also changes a file with no suggestion", () => {
    const pr = opened().applySuggestion(alice, bob, { "a.ts": "a\n", "b.ts": "b\n" });
    expect(approvalStatus(pr.approve(bob), bob)).toMatch(/^co-wrote/);
  });

  it("does not excuse a commit with no parent", () => {
    const pr = opened().applySuggestion(alice, bob).approve(bob);
    pr.world.git.at(pr.head).parents = [];
    expect(approvalStatus(pr, bob)).toMatch(/^co-wrote/);
  });

  it("excuses nothing if GitHub does not tell what the commit changed", () => {
    const pr = opened().applySuggestion(alice, bob).approve(bob);
    expect(approvalStatus(pr, bob, () => ({ changedPaths: () => null }))).toMatch(/^co-wrote/);
  });
});
