import type { Repo } from "../github/repo.ts";
import type { RunState } from "../run/state.ts";
import type { RunRequest } from "./rules/run-request.ts";

/** @param branch where the fix was pushed. Undefined if it changed nothing. */
export async function answerThreads(
  _repo: Repo,
  _runRequest: RunRequest,
  _state: RunState,
  _branch: string | undefined,
): Promise<void> {}
