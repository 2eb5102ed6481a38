import type { RunState } from "../../run/state.ts";
import type { RunRepository } from "../../run/workspace/run-repository.ts";

/** What git makes of a merge by itself. In `tree`, the files with conflicts hold conflict markers. */
export async function automaticMerge(
  repository: RunRepository,
  mergeBase: string,
  sides: readonly [string, string],
): Promise<{ tree: string; conflicts: string[] }> {
  // The fetched history is shallow and may not reach the merge base, so each side is put directly on top of it.
  const commits = [];
  for (const side of sides) commits.push(await repository.commit(await repository.treeOf(side), mergeBase, side));
  const args = ["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ...commits];
  // Exit code 1 means that there are conflicts.
  const [tree = "", ...conflicts] = (await repository.git(args, { mayFindNothing: true })).split("\0").filter(Boolean);
  return { tree, conflicts };
}

export async function commitWithParents(
  repository: RunRepository,
  author: RunState["author"],
  { tree, parents, message }: { tree: string; parents: readonly string[]; message: string },
): Promise<string> {
  const identity = ["-c", `user.name=${author.name}`, "-c", `user.email=${author.email}`];
  const args = [...identity, "commit-tree", tree, ...parents.flatMap((parent) => ["-p", parent])];
  return (await repository.git(args, { input: `${message}\n` })).trim();
}
