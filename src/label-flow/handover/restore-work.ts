import { readMergeBase } from "../../github/diffs.ts";
import type { Repo } from "../../github/repo.ts";
import { isTestFile } from "../../run/rules/test-parts.ts";
import type { RunState } from "../../run/state.ts";
import { forgetRed } from "../../run/steps/correct-tests.ts";
import type { RunRepository } from "../../run/workspace/run-repository.ts";
import { baseBranchOf, type RunRequest } from "../rules/run-request.ts";
import { publishedIds } from "./published-copies.ts";
import type { Remote } from "./remote.ts";
import type { SavedRun } from "./saved-run.ts";

/** Unpacks the saved commits. If people have since pushed on top of them, the run continues from their commits. */
export async function restoreWork(
  repo: Repo,
  runRequest: RunRequest,
  remote: Remote,
  repository: RunRepository,
  saved: SavedRun,
  state: RunState,
): Promise<void> {
  const tips = state.head === state.start ? [] : [...(await remote.branches(runRequest.branch)).values()];
  if (tips.length > 0) await remote.fetch(repository.gitDir, tips);
  await saved.unpack(repository);
  for (const tip of tips.filter((commit) => commit !== state.head)) {
    const publishedHead = (await publishedIds(repository, state.head, tip, [state.start])).get(state.head);
    if (publishedHead === undefined || publishedHead === tip) continue;
    // Tests that a person changed, or that came with a merge, are no agent's doing.
    const tests = (await repository.paths({ from: state.head, commit: tip })).filter(isTestFile);
    state.testerFiles = [...new Set([...state.testerFiles, ...tests])];
    forgetRed(state, tests);
    state.head = tip;
    state.base = (await readMergeBase(repo, baseBranchOf(runRequest).tip, tip)) ?? state.base;
    state.remarks.push("The run went on from commits that somebody had added to its branch.");
  }
}
