import { existsSync } from "node:fs";
import { mkdir, readFile, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { parseState, type RunState } from "../../run/state.ts";
import type { RunRepository } from "../../run/workspace/run-repository.ts";
import { InputError } from "../../text/input-error.ts";
import { removeSecretsFromWork, stateWithoutSecrets } from "./remove-secrets.ts";

// A run saved as an artifact, for the publish job and for `swarm:continue`. The version in run.json covers all its
// files.

const STATE_FILE = "run.json";
const BUNDLE_FILE = "work.bundle";
/** Present if a secret was removed. Publishing then waits until a person has been told and continues the run. */
const WITHHELD_FILE = "withheld.txt";
const MAX_BUNDLE_BYTES = 100_000_000;

export interface SavedRun {
  readonly state: RunState;
  readonly withheld: string | undefined;
  /** Adds the run's commits to a repository that already has the run's start commit, and any base tip that it merged. */
  unpack(repository: RunRepository): Promise<void>;
}

/**
 * @param scannedHead the head before this job's agents began. Commits up to it have already been scanned for secrets.
 */
export async function saveRun(
  folder: string,
  repository: RunRepository,
  state: RunState,
  scannedHead: string,
): Promise<void> {
  await mkdir(folder, { recursive: true });
  const baseTips = state.purpose === "fix" ? await mergedTips(repository, state) : [];
  const secret = await removeSecretsFromWork(repository, state, scannedHead, baseTips);
  if (secret) {
    Object.assign(state, {
      status: "blocked",
      reason: `The lines with the secret were removed. Going on verifies and publishes the rest.`,
      verification: undefined,
    });
    state.remarks.push(`Lines were removed from the work because ${secret}.`);
    await writeFile(join(folder, WITHHELD_FILE), secret);
  }
  const known = [state.start, ...baseTips];
  const tips = [...new Set([state.head, ...Object.values(state.drafts).map(({ commit }) => commit)])].filter(
    (commit) => !known.includes(commit),
  );
  for (const commit of tips) await repository.git(["update-ref", `refs/saved/${commit}`, commit]);
  if (tips.length > 0) {
    await repository.git([
      "bundle",
      "create",
      "--quiet",
      join(folder, BUNDLE_FILE),
      ...tips.map((commit) => `refs/saved/${commit}`),
      ...known.map((commit) => `^${commit}`),
    ]);
  }
  await writeFile(join(folder, STATE_FILE), JSON.stringify(stateWithoutSecrets(state)));
}

/** What the run, or one of its drafts, has merged. The publish job checks that this is the tip of the base branch. */
async function mergedTips(repository: RunRepository, { start, head, drafts }: RunState): Promise<string[]> {
  const tips = [head, ...Object.values(drafts).map(({ commit }) => commit)];
  const merges = await repository.git([
    "rev-list",
    "--first-parent",
    "--merges",
    "--parents",
    ...tips,
    `^${start}`,
    "--",
  ]);
  return [...new Set(merges.split("\n").flatMap((line) => line.split(" ").slice(2)))];
}

/** Undefined if the folder holds no saved run. */
export async function openSavedRun(folder: string): Promise<SavedRun | undefined> {
  const [state, bundle, withheld] = [join(folder, STATE_FILE), join(folder, BUNDLE_FILE), join(folder, WITHHELD_FILE)];
  if (!existsSync(state)) return undefined;
  return {
    state: parseState(STATE_FILE, await readFile(state, "utf8")),
    withheld: existsSync(withheld) ? await readFile(withheld, "utf8") : undefined,
    async unpack(repository) {
      if (!existsSync(bundle)) return;
      if ((await stat(bundle)).size > MAX_BUNDLE_BYTES)
        throw new InputError(`The work is past the limit of ${MAX_BUNDLE_BYTES / 1e6} MB.`);
      await repository.git(["fetch", "--quiet", "--no-tags", "--", bundle, "refs/saved/*:refs/saved/*"]);
    },
  };
}
