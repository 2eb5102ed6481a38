import { existsSync } from "node:fs";
import { mkdir, readFile, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { parseState, type RunState } from "../../run/state.ts";
import type { RunRepository } from "../../run/workspace/run-repository.ts";
import { InputError } from "../../text/input-error.ts";
import { scrubbed, scrubWork } from "./remove-secrets.ts";

// A run as an artifact. Its format's version is that of run.json.

const STATE = "run.json";
const BUNDLE = "work.bundle";
/** Present if a secret was taken out, which a person must know of before the work is published. */
const WITHHELD = "withheld.txt";
const MAX_BUNDLE_BYTES = 100_000_000;

export interface SavedRun {
  readonly state: RunState;
  readonly withheld: string | undefined;
  /** Adds the run's commits to a repository that has its start. */
  unpack(repository: RunRepository): Promise<void>;
}

/** @param floor the head before this job's agents began; up to there the work has been scanned. */
export async function saveRun(
  folder: string,
  repository: RunRepository,
  state: RunState,
  floor: string,
): Promise<void> {
  await mkdir(folder, { recursive: true });
  const secret = await scrubWork(repository, state, floor);
  if (secret) {
    Object.assign(state, {
      status: "blocked",
      reason: `The lines with the secret were removed. Going on verifies and publishes the rest.`,
      verification: undefined,
    });
    state.remarks.push(`Lines were removed from the work because ${secret}.`);
    await writeFile(join(folder, WITHHELD), secret);
  }
  const tips = [...new Set([state.head, ...Object.values(state.drafts).map(({ commit }) => commit)])].filter(
    (commit) => commit !== state.start,
  );
  for (const commit of tips) await repository.git(["update-ref", `refs/saved/${commit}`, commit]);
  if (tips.length > 0) {
    await repository.git([
      "bundle",
      "create",
      "--quiet",
      join(folder, BUNDLE),
      ...tips.map((commit) => `refs/saved/${commit}`),
      `^${state.start}`,
    ]);
  }
  await writeFile(join(folder, STATE), JSON.stringify(scrubbed(state)));
}

/** Undefined if the folder holds none. */
export async function openSavedRun(folder: string): Promise<SavedRun | undefined> {
  const [state, bundle, withheld] = [join(folder, STATE), join(folder, BUNDLE), join(folder, WITHHELD)];
  if (!existsSync(state)) return undefined;
  return {
    state: parseState(STATE, await readFile(state, "utf8")),
    withheld: existsSync(withheld) ? await readFile(withheld, "utf8") : undefined,
    async unpack(repository) {
      if (!existsSync(bundle)) return;
      if ((await stat(bundle)).size > MAX_BUNDLE_BYTES)
        throw new InputError(`The work is past the limit of ${MAX_BUNDLE_BYTES / 1e6} MB.`);
      await repository.git(["fetch", "--quiet", "--no-tags", "--", bundle, "refs/saved/*:refs/saved/*"]);
    },
  };
}
