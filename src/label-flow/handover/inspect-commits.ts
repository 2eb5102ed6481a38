import { globMatcher } from "../../config/globs.ts";
import { findSecrets } from "../../run/secrets.ts";
import type { RunRepository } from "../../run/workspace/run-repository.ts";

const MAX_COMMITS = 500;
/**
 * Protected whatever the config says: these files decide what runs with the repository's secrets, and the gate's rules.
 */
const ALWAYS_PROTECTED = [".github/**", ".github"];

/** The commits reachable from `head` but not from `known`, oldest first. Each is `[commit, ...parents]`. */
export async function newCommits(
  repository: RunRepository,
  head: string,
  known: readonly string[],
): Promise<string[][]> {
  const lines = await repository.git(["rev-list", "--reverse", "--parents", head, "--not", ...known, "--"]);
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

/** Says where the first secret is. Every commit is searched: a secret that a later commit removes is still pushed. */
export async function describeFirstSecret(
  repository: RunRepository,
  commits: readonly string[][],
): Promise<string | undefined> {
  for (const [commit = "", from = ""] of commits) {
    const inMessage = addedSecret("", await repository.git(["cat-file", "commit", commit]));
    if (inMessage) return `a commit message holds a secret (${inMessage})`;
    for (const { path, before, after } of await repository.edits({ from, commit })) {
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
): Promise<string | undefined> {
  if (commits.length > MAX_COMMITS) return `it has more than ${MAX_COMMITS} commits`;
  if (commits.some(({ length }) => length !== 2)) return "its history is not a plain line of commits";
  const matchers = [globMatcher(ALWAYS_PROTECTED), globMatcher(protectedPaths)];
  for (const [commit = "", from = ""] of commits) {
    const path = (await repository.paths({ from, commit })).find((changed) =>
      matchers.some((matches) => matches(changed) || matches(changed.toLowerCase())),
    );
    if (path) return `it changes ${path}, which agents may not`;
  }
  return describeFirstSecret(repository, commits);
}
