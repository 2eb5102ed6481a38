import { InputError } from "../../text/input-error.ts";
import type { RunState } from "../state.ts";
import { isolatedGit } from "./isolated-git.ts";
import type { RunRepository } from "./run-repository.ts";

// The only two ways in which a run meets the user's repository: commits come in, and a branch goes out.

/** Enough for `git log` and `git blame` to be of use to an agent, and quick to copy from a large repository. */
const HISTORY = 100;
const FETCH = ["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules"];
const MAX_NAMES = 10;

/** Creates the run's repository, with no stash, remote, hook or other branch of the user's. */
export async function copyIn(checkout: string, repository: RunRepository, { base, start }: RunState): Promise<void> {
  const format = start.length > 40 ? ["--object-format=sha256"] : [];
  await isolatedGit(["init", "--quiet", "--bare", "--template=", ...format, repository.gitDir]);
  const refs = [`${base}:refs/heads/base`, `${start}:refs/heads/start`];
  await repository.git(["-c", "protocol.version=2", ...FETCH, `--depth=${HISTORY}`, "--", checkout, ...refs], {
    asUser: true,
  });
}

/** The ref that holds the edits which were not verified when the run stopped. */
export function unverifiedRef({ id }: RunState): string {
  return `refs/swarmgate/${id}/unverified`;
}

/** Puts the head on the run's branch. If a person has committed to that or checked it out, it takes another name. */
export async function copyOut(checkout: string, repository: RunRepository, state: RunState): Promise<void> {
  const fetch = async (commit: string, target: string): Promise<void> => {
    await repository.git(["update-ref", "refs/heads/out", commit]);
    await isolatedGit([...FETCH, "--", repository.gitDir, target], { cwd: checkout, asUser: true });
  };
  let unverified = state.head;
  for (const draft of Object.values(state.drafts))
    unverified = await repository.apply(draft, unverified, "Unverified work");
  if (unverified !== state.head) await fetch(unverified, `+refs/heads/out:${unverifiedRef(state)}`);
  else await isolatedGit(["update-ref", "-d", unverifiedRef(state)], { cwd: checkout, asUser: true });
  if (state.head === state.start) return;

  for (let count = 1; ; count++) {
    // No number helps where a branch called `swarm` stands in the way of all that is under `swarm/`.
    const stem = count === MAX_NAMES ? state.branch.replaceAll("/", "-") : state.branch;
    const branch = count === 1 || count === MAX_NAMES ? stem : `${stem}-${count}`;
    try {
      await fetch(state.head, `refs/heads/out:refs/heads/${branch}`);
      state.branch = branch;
      return;
    } catch (error) {
      if (!(error instanceof InputError) || count === MAX_NAMES) throw error;
    }
  }
}
