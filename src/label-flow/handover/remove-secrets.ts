import { findSecrets } from "../../run/secrets.ts";
import type { RunState } from "../../run/state.ts";
import type { CommitRange, RunRepository } from "../../run/workspace/run-repository.ts";
import { addedSecret, newCommits, secretIn } from "./inspect-commits.ts";

const REMOVED = "[a line that held a secret was removed]";
const MAX_SECRETS = 100;

/** The text without the lines that hold a secret. A private key goes with all its lines. */
export function withoutSecrets(text: string): string {
  const lines = text.split("\n");
  for (let count = 0; count < MAX_SECRETS; count++) {
    const [found] = findSecrets(lines.join("\n"));
    if (!found) return lines.join("\n");
    const rest = lines.slice(found.line - 1);
    const length =
      found.kind === "private key" ? rest.findIndex((line) => line.includes("-----END")) + 1 || rest.length : 1;
    lines.splice(found.line - 1, length, REMOVED);
  }
  return REMOVED;
}

/** For a run that is about to be saved where others can read it. */
export function scrubbed(state: RunState): RunState {
  return JSON.parse(
    JSON.stringify(state, (_key, value: unknown) => (typeof value === "string" ? withoutSecrets(value) : value)),
  );
}

/**
 * Takes secrets out of the work since `floor`, which then becomes one commit, and out of the drafts.
 * Returns what was found on the branch, if anything.
 */
export async function scrubWork(
  repository: RunRepository,
  state: RunState,
  floor: string,
): Promise<string | undefined> {
  const found = await secretIn(repository, await newCommits(repository, state.head, [floor]));
  for (const [key, draft] of Object.entries(state.drafts)) {
    // A draft would carry the old commits along as its history.
    if (found || (await secretIn(repository, [[draft.commit, draft.from]]))) delete state.drafts[key];
  }
  if (!found) return undefined;
  state.head = await cleaned(repository, { from: floor, commit: state.head });
  return found;
}

async function cleaned(repository: RunRepository, work: CommitRange): Promise<string> {
  const env = { GIT_INDEX_FILE: `${repository.gitDir}/index-cleaned` };
  await repository.git(["read-tree", work.commit], { env });
  for (const { path, mode, before, after } of await repository.edits(work)) {
    const inName = addedSecret("", path) !== undefined;
    if (!inName && !addedSecret(before, after)) continue;
    const blob = (await repository.git(["hash-object", "-w", "--stdin"], { input: withoutSecrets(after) })).trim();
    await repository.git(["update-index", "-z", "--index-info"], {
      env,
      input: `${inName ? 0 : mode} ${blob}\t${path}\0`,
    });
  }
  return repository.commit(
    (await repository.git(["write-tree"], { env })).trim(),
    work.from,
    "Keep the work, without its secrets",
  );
}
