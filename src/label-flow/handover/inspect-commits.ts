import { globMatcher } from "../../config/globs.ts";
import type { Edit } from "../../run/rules/edits.ts";
import { mergeTrees } from "../../run/workspace/merge.ts";
import type { RunRepository } from "../../run/workspace/run-repository.ts";
import { findSecrets } from "../../text/secrets.ts";

const MAX_COMMITS = 500;
/**
 * Protected whatever the config says: these files decide what runs with the repository's secrets, and the gate's rules.
 */
const ALWAYS_PROTECTED = [".github/**", ".github"];

/** The one merge that a fix may hold: of the base branch into the pull request. All three commits are trusted. */
export interface AllowedMerge {
  readonly pullHead: string;
  readonly baseTip: string;
  readonly mergeBase: string;
}

/** The commits reachable from `head` but not from `known`, oldest first. Each is `[commit, ...parents]`. */
export async function newCommits(
  repository: RunRepository,
  head: string,
  known: readonly string[],
): Promise<string[][]> {
  const lines = await repository.git([
    "rev-list",
    "--reverse",
    "--topo-order",
    "--parents",
    head,
    "--not",
    ...known,
    "--",
  ]);
  return lines
    .split("\n")
    .filter(Boolean)
    .map((line) => line.split(" "));
}

/** The kind of the first secret that is in `after` but not in `before`, such as "GitHub token". */
export function addedSecret(before: string, after: string): string | undefined {
  const old = new Set(before.split("\n"));
  const added = after.split("\n").filter((line) => !old.has(line) || line.includes("-----BEGIN"));
  return findSecrets(added.join("\n"))[0]?.kind;
}

/**
 * The edits that a commit makes itself. For a merge those are the files that match neither parent, and `before` holds
 * the text of both parents, so that a line from either does not count as added.
 */
export async function ownEdits(
  repository: RunRepository,
  [commit = "", from = "", merged]: readonly string[],
): Promise<Edit[]> {
  if (merged === undefined) return repository.edits({ from, commit });
  const differs = new Set(await repository.paths({ from: merged, commit }));
  const own = await repository.apply({ from, commit }, from, "The merge's own edits", (path) => differs.has(path));
  const edits = await repository.edits({ from, commit: own });
  const mergedTexts = await repository.read(edits.map(({ path }) => `${merged}:${path}`));
  return edits.map((edit, at) => ({ ...edit, before: `${edit.before}\n${mergedTexts[at]}` }));
}

/** Says where the first secret is. Every commit is searched: a secret that a later commit removes is still pushed. */
export async function describeFirstSecret(
  repository: RunRepository,
  commits: readonly string[][],
): Promise<string | undefined> {
  for (const [commit = "", ...parents] of commits) {
    const inMessage = addedSecret("", await repository.git(["cat-file", "commit", commit]));
    if (inMessage) return `a commit message holds a secret (${inMessage})`;
    for (const { path, before, after } of await ownEdits(repository, [commit, ...parents])) {
      if (addedSecret("", path)) return "a file's name holds a secret";
      const kind = addedSecret(before, after);
      if (kind) return `${path} holds a secret (${kind})`;
    }
  }
  return undefined;
}

/** Why these commits may not be pushed, if so. They come from the job in which agents ran, so they are untrusted. */
export async function withholdReason(
  repository: RunRepository,
  commits: readonly string[][],
  protectedPaths: readonly string[],
  allowed?: AllowedMerge,
): Promise<string | undefined> {
  if (commits.length > MAX_COMMITS) return `it has more than ${MAX_COMMITS} commits`;
  const merge = commits.find((ids) => ids.length === 3 && ids[2] === allowed?.baseTip);
  if (commits.some((ids) => ids.length !== 2 && ids !== merge)) return "its history is not a plain line of commits";
  const matchers = [globMatcher(ALWAYS_PROTECTED), globMatcher(protectedPaths)];
  for (const ids of commits) {
    const [commit = "", from = ""] = ids;
    const paths =
      allowed && ids === merge
        ? await pathsMergedByHand(repository, commit, allowed)
        : await repository.paths({ from, commit });
    const path = paths.find((changed) =>
      matchers.some((matches) => matches(changed) || matches(changed.toLowerCase())),
    );
    if (path) return `it changes ${path}, which agents may not`;
  }
  return describeFirstSecret(repository, commits);
}

/** The paths at which a merge commit has neither the base branch's version nor what git merges without a conflict. */
async function pathsMergedByHand(
  repository: RunRepository,
  commit: string,
  { pullHead, baseTip, mergeBase }: AllowedMerge,
): Promise<string[]> {
  const { tree, conflicts } = await mergeTrees(repository, { base: mergeBase, ours: pullHead, theirs: baseTip });
  const notAutomatic = new Set([
    ...conflicts.map(({ path }) => path),
    ...(await repository.paths({ from: tree, commit })),
  ]);
  return (await repository.paths({ from: baseTip, commit })).filter((path) => notAutomatic.has(path));
}
