import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isolatedGit } from "../../run/workspace/isolated-git.ts";
import { RunRepository } from "../../run/workspace/run-repository.ts";
import type { RunRequest } from "../rules/run-request.ts";
import { newCommits, whyWithheld } from "./inspect-commits.ts";
import type { Remote } from "./remote.ts";
import type { SavedRun } from "./saved-run.ts";

export type Pushed = { readonly branch: string } | { readonly withheld: string };

/**
 * Pushes a run's commits without checking any of them out. They go onto a branch only if they build on its tip, and else
 * onto a new one, so nobody's commits are overwritten. An unfinished fix never goes onto a person's branch.
 * @param isBase whether pull requests merge into the branch, so that a push to it would go round their gate.
 */
export async function pushWork(
  remote: Remote,
  order: RunRequest,
  saved: SavedRun,
  protectedPaths: readonly string[],
  isBase: boolean,
): Promise<Pushed> {
  const { state } = saved;
  const gitDir = await mkdtemp(join(tmpdir(), "swarmgate-publish-"));
  try {
    await isolatedGit(["init", "--quiet", "--bare", "--template=", gitDir]);
    const repository = new RunRepository(gitDir, state.author);
    const isFix = order.kind === "fix";
    const name = isFix ? `swarm/fix-${order.number}` : order.branch;
    const tips = await remote.branches(name);
    await remote.fetch(gitDir, [state.start, ...tips.values()]);
    await saved.unpack(repository);

    const all = (await newCommits(repository, state.head, [state.start])).map(([commit]) => commit);
    const theirs =
      isFix && !isBase && state.status === "completed" && (await remote.branches(order.branch)).get(order.branch);
    // It is the head if this job has run before.
    const fits = theirs === state.start || theirs === state.head;
    const [own, tip] = fits
      ? [order.branch, state.start]
      : ([...tips].find(([, commit]) => all.includes(commit)) ?? []);
    const withheld = await whyWithheld(
      repository,
      await newCommits(repository, state.head, [state.start, tip ?? state.start]),
      protectedPaths,
    );
    if (withheld) return { withheld };

    let branch = own ?? name;
    for (let count = 2; own === undefined && tips.has(branch); count++) branch = `${name}-${count}`;
    await remote.push(gitDir, state.head, branch);
    return { branch };
  } finally {
    await rm(gitDir, { recursive: true, force: true });
  }
}
