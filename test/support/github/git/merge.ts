import { commitsBetween, type Ident, readCommit, writeCommit } from "./commits.ts";
import type { GitStore } from "./git-store.ts";
import { editTree, type Files } from "./trees.ts";

/** A three-way merge, with `edit` applied to its result. It throws on a conflict that `edit` does not resolve. */
export function mergeTree(git: GitStore, ours: string, theirs: string, edit: Files = {}): string {
  const { stdout } = git.run(["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs]);
  const [tree, ...conflicts] = stdout.toString().split("\0").filter(Boolean);
  const open = conflicts.filter((path) => !(path in edit));
  if (!tree || open.length > 0) throw new Error(`Merge conflict in ${open.join(", ")}; resolve it with \`edit\``);
  return editTree(git, tree, edit);
}

/** Replays the head's own commits, except merges. `edit` is applied to each, so it can resolve a conflict in any. */
export function rebase(git: GitStore, head: string, onto: string, committer: Ident, edit?: Files): string {
  let tip = onto;
  for (const oid of commitsBetween(git, onto, head)) {
    const commit = readCommit(git, oid);
    if (commit.parents.length > 1) continue;
    // `merge-tree --merge-base` needs git 2.40. A sibling that holds the tip's tree forces the same base.
    const sibling = writeCommit(git, { ...commit, tree: readCommit(git, tip).tree, message: "Rebase" });
    tip = writeCommit(git, { ...commit, tree: mergeTree(git, sibling, oid, edit), parents: [tip], committer });
  }
  return tip;
}
