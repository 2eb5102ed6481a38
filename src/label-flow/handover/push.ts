import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Repo } from "../../github/repo.ts";
import { isolatedGit } from "../../run/workspace/isolated-git.ts";
import { RunRepository } from "../../run/workspace/run-repository.ts";
import type { RunRequest } from "../rules/run-request.ts";
import { newCommits, withholdReason } from "./inspect-commits.ts";
import type { Remote } from "./remote.ts";
import type { SavedRun } from "./saved-run.ts";

export type PushResult = { readonly branch: string } | { readonly withheld: string };

/**
 * Pushes a run's commits without checking them out. They go onto an existing branch only if they build on its tip, and
 * otherwise onto a new one, so nobody's commits are overwritten. An unfinished fix never goes onto a person's branch.
 * @param isBase whether pull requests merge into the branch, so that a push to it would bypass their gate.
 */
export async function pushWork(
  _repo: Repo,
  remote: Remote,
  runRequest: RunRequest,
  saved: SavedRun,
  protectedPaths: readonly string[],
  isBase: boolean,
): Promise<PushResult> {
  const { state } = saved;
  const gitDir = await mkdtemp(join(tmpdir(), "swarmgate-publish-"));
  try {
    await isolatedGit(["init", "--quiet", "--bare", "--template=", gitDir]);
    const repository = new RunRepository(gitDir, state.author);
    const isFix = runRequest.kind === "fix";
    const name = isFix ? `swarm/fix-${runRequest.number}` : runRequest.branch;
    const tips = await remote.branches(name);
    const baseTip = isFix ? runRequest.baseBranch?.tip : undefined;
    const merge = baseTip ? { pullHead: runRequest.start, baseTip, mergeBase: runRequest.base } : undefined;
    const known = [state.start, ...(merge ? [merge.baseTip] : [])];
    await remote.fetch(gitDir, [...known, ...tips.values(), ...(merge ? [merge.mergeBase] : [])]);
    await saved.unpack(repository);

    const runCommits = (await newCommits(repository, state.head, known)).map(([commit]) => commit);
    const pullHead =
      isFix &&
      !isBase &&
      state.status === "completed" &&
      (await remote.branches(runRequest.branch)).get(runRequest.branch);
    // The pull request is already at `state.head` if this job is being re-run.
    const canPushToPull = pullHead === state.start || pullHead === state.head;
    const [existingBranch, tip] = canPushToPull
      ? [runRequest.branch, state.start]
      : ([...tips].find(([, commit]) => runCommits.includes(commit)) ?? []);
    const withheld = await withholdReason(
      repository,
      await newCommits(repository, state.head, [...known, tip ?? state.start]),
      protectedPaths,
      merge,
    );
    if (withheld) return { withheld };

    let branch = existingBranch ?? name;
    for (let count = 2; existingBranch === undefined && tips.has(branch); count++) branch = `${name}-${count}`;
    await remote.push(gitDir, state.head, branch);
    return { branch };
  } finally {
    await rm(gitDir, { recursive: true, force: true });
  }
}
