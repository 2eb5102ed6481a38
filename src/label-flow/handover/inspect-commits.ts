import { globMatcher } from "../../config/globs.ts";
import { findSecrets } from "../../run/secrets.ts";
import type { RunRepository } from "../../run/workspace/run-repository.ts";

const MAX_COMMITS = 500;
/** Whatever the config allows: these decide what runs with the repository's secrets, and what the gate asks for. */
const NEVER = [".github/**", ".github"];

/** The commits of `head` that none of `known` has, oldest first, each with its parents. */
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

/** The kind of the first secret that `after` has and `before` had not. */
export function addedSecret(before: string, after: string): string | undefined {
  const old = new Set(before.split("\n"));
  const added = after.split("\n").filter((line) => !old.has(line) || line.includes("-----BEGIN"));
  return findSecrets(added.join("\n"))[0]?.kind;
}

/** Names the first secret in any of these commits. One that a later commit removes would still be pushed. */
export async function secretIn(repository: RunRepository, commits: readonly string[][]): Promise<string | undefined> {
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

/** Why these commits may not be pushed. They come from the job in which agents ran, so nothing about them is taken on trust. */
export async function whyWithheld(
  repository: RunRepository,
  commits: readonly string[][],
  protectedPaths: readonly string[],
): Promise<string | undefined> {
  if (commits.length > MAX_COMMITS) return `it has more than ${MAX_COMMITS} commits`;
  if (commits.some(({ length }) => length !== 2)) return "its history is not a plain line of commits";
  const guards = [globMatcher(NEVER), globMatcher(protectedPaths)];
  for (const [commit = "", from = ""] of commits) {
    const path = (await repository.paths({ from, commit })).find((one) =>
      guards.some((matches) => matches(one) || matches(one.toLowerCase())),
    );
    if (path) return `it changes ${path}, which agents may not`;
  }
  return secretIn(repository, commits);
}
