import type { RunRepository } from "./run-repository.ts";

/** The names that conflict markers give the two sides. */
const OURS = "pull-request";
const THEIRS = "base-branch";
const OUTER_MARKER = `^(<{7,} ${OURS}|>{7,} ${THEIRS})`;
const MIDDLE_MARKER = "^={7}\r?$";

export interface MergeSides {
  /** The merge base. */
  readonly base: string;
  readonly ours: string;
  readonly theirs: string;
}

export interface Conflict {
  readonly path: string;
  /** One side deleted the file. The merged tree has the other side's version, without markers. */
  readonly isDeletion: boolean;
}

/** Merges two commits without a worktree. In the tree, each conflict in a text file has git's markers. */
export async function mergeTrees(
  repository: RunRepository,
  { base, ours, theirs }: MergeSides,
): Promise<{ tree: string; conflicts: Conflict[] }> {
  // The run's history is shallow and may not reach the merge base, so each side is put directly on top of it.
  for (const [name, commit] of Object.entries({ [OURS]: ours, [THEIRS]: theirs })) {
    const side = await repository.commit(await repository.treeOf(commit), base, name);
    await repository.git(["update-ref", `refs/heads/${name}`, side]);
  }
  // Exit code 1 means that there are conflicts.
  const output = await repository.git(["merge-tree", "--write-tree", "--no-messages", "-z", OURS, THEIRS], {
    mayFindNothing: true,
  });
  // Git lists a conflicted path once for each version that it has: 1 is the merge base's, 2 ours and 3 theirs.
  const stages = new Map<string, string>();
  for (const [, stage, path = ""] of output.matchAll(/\0\d+ \w+ (\d)\t([^\0]+)/g))
    stages.set(path, `${stages.get(path) ?? ""}${stage}`);
  const known = new Set((await repository.files(ours)).concat(await repository.files(theirs)).map(({ path }) => path));
  return {
    tree: output.slice(0, output.indexOf("\0")),
    // Where a file meets a folder of its name, git moves the file to a path that neither side has.
    conflicts: [...stages].map(([path, has]) => ({ path, isDeletion: /^1[23]$/.test(has) && known.has(path) })),
  };
}

/** Those of the paths that hold conflict markers in this commit. */
export async function pathsWithMarkers(
  repository: RunRepository,
  commit: string,
  paths: readonly string[],
  { ours, theirs }: MergeSides,
): Promise<string[]> {
  if (paths.length === 0) return [];
  const count = async (at: string, pattern: string): Promise<(path: string) => number> => {
    const args = ["--literal-pathspecs", "grep", "--count", "-z", "-E", "-e", pattern, at, "--", ...paths];
    const rows = (await repository.git(args, { mayFindNothing: true })).matchAll(/\w+:([^\0]+)\0(\d+)\n/g);
    const counts = new Map([...rows].map(([, path, lines]) => [path, Number(lines)]));
    return (path) => counts.get(path) ?? 0;
  };
  const outer = await count(commit, OUTER_MARKER);
  const middle = await count(commit, MIDDLE_MARKER);
  // A line of seven `=` may also underline a heading, so it counts only if the two sides do not account for it.
  const [inOurs, inTheirs] = [await count(ours, MIDDLE_MARKER), await count(theirs, MIDDLE_MARKER)];
  return paths.filter((path) => outer(path) > 0 || middle(path) > inOurs(path) + inTheirs(path));
}
