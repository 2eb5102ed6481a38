import type { RunState } from "../../run/state.ts";
import type { RunRepository } from "../../run/workspace/run-repository.ts";
import { withoutSecrets } from "../../text/secrets.ts";
import { addedSecret, describeFirstSecret, newCommits, ownEdits } from "./inspect-commits.ts";

/**
 * A copy with `withoutSecrets` applied to every string, for a run that will be stored or shown where others can read
 * it.
 */
export function stateWithoutSecrets(state: RunState): RunState {
  return JSON.parse(
    JSON.stringify(state, (_key, value: unknown) => (typeof value === "string" ? withoutSecrets(value) : value)),
  );
}

/**
 * If the commits after `scannedHead` hold a secret, squashes them into one commit without it. Drops drafts that hold a
 * secret too. Returns a description of the secret found on the branch, if any.
 * @param baseTips the tip of the base branch, if the run may have merged it. Its commits are not the run's.
 */
export async function removeSecretsFromWork(
  repository: RunRepository,
  state: RunState,
  scannedHead: string,
  baseTips: readonly string[],
): Promise<string | undefined> {
  const commits = await newCommits(repository, state.head, [scannedHead, ...baseTips]);
  const found = await describeFirstSecret(repository, commits);
  for (const [key, draft] of Object.entries(state.drafts)) {
    // A draft may lie on top of another draft, so all of its own history is scanned.
    // After a squash every draft must go, since its history has the commits with the secret.
    if (
      found ||
      (await describeFirstSecret(repository, await newCommits(repository, draft.commit, [state.head, ...baseTips])))
    )
      delete state.drafts[key];
  }
  if (!found) return undefined;
  const merged = baseTips.filter((tip) => commits.some(([, , second]) => second === tip));
  state.head = await squashWithoutSecrets(repository, state, [scannedHead, ...merged]);
  return found;
}

async function squashWithoutSecrets(
  repository: RunRepository,
  { head }: RunState,
  parents: readonly string[],
): Promise<string> {
  const env = { GIT_INDEX_FILE: `${repository.gitDir}/index-cleaned` };
  await repository.git(["read-tree", head], { env });
  for (const { path, mode, before, after, isExcerpt } of await ownEdits(repository, [head, ...parents])) {
    const inName = addedSecret("", path) !== undefined;
    if (!inName && !addedSecret(before, after)) continue;
    // Of a file that is too large to read, the whole edit is undone.
    const blob = (
      await (isExcerpt
        ? repository.git(["rev-parse", `${parents[0]}:${path}`])
        : repository.git(["hash-object", "-w", "--stdin"], { input: withoutSecrets(after) }))
    ).trim();
    await repository.git(["update-index", "-z", "--index-info"], {
      env,
      input: `${inName ? 0 : mode} ${blob}\t${path}\0`,
    });
  }
  const tree = (await repository.git(["write-tree"], { env })).trim();
  return repository.commit(tree, parents, "Keep the work, without its secrets");
}
