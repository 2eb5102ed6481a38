import { setTimeout as sleep } from "node:timers/promises";
import type { Target } from "./event-target.ts";
import { pullsFromBranch, pullsWithHead, readOpenPullSummaries } from "./github/open-pulls.ts";
import type { Snapshot } from "./github/snapshot.ts";
import { readThread } from "./github/thread.ts";
import { answerComments } from "./label-flow/answer-comments.ts";
import { answerLabel } from "./label-flow/answer-label.ts";
import type { Oid } from "./primitives.ts";
import { recordSwarmOutcome } from "./pull-flow/closed-pull.ts";
import type { HandlerContext } from "./pull-flow/context.ts";
import { updateMergeQueue } from "./pull-flow/merge-group.ts";
import { resetToPending } from "./pull-flow/reconcile.ts";
import { pullsToSweep } from "./pull-flow/sweep.ts";
import { type PullResult, updatePull } from "./pull-flow/update-pull.ts";

/** How long to give GitHub's API to catch up with its own event. */
const LAG_MS = 1000;

interface EventResult {
  readonly results: readonly PullResult[];
  readonly errors: readonly unknown[];
}

/**
 * Where every event ends up, in both the App and the Action. Updates the check and comment of each pull request that
 * the target names, then answers a label or a comment if there is one. One pull request's error does not stop the others.
 */
export async function handleEvent(context: HandlerContext, target: Target): Promise<EventResult> {
  const results: PullResult[] = [];
  const errors: unknown[] = [];
  const eventHead = "head" in target ? target.head : undefined;
  try {
    if (target.kind === "comment") await answerComments(context.repo, await readThread(context.repo, target.number));
    if (target.kind === "queue") await handleMergeQueue(context, target.branch, target.commit);
    // The loop also visits the numbers that it adds to this set.
    const numbers = new Set(await pullsOf(context, target));
    for (const number of numbers) {
      try {
        if (context.defer && !(target.kind === "pull" && target.number === number)) {
          await context.defer(number);
          continue;
        }
        let update = await updatePull(context, number, eventHead);
        // The event is about a push, but the API still shows the head from before it.
        if (target.kind === "pull" && target.before === update.snapshot.pullState.pull.head) {
          await sleep(LAG_MS);
          update = await updatePull(context, number, eventHead);
        }
        if (update.result) results.push(update.result);
        else for (const other of await pullsAffectedByClosing(context, update.snapshot)) numbers.add(other);
        if (update.commentError) errors.push(update.commentError);
        if (!update.result) await recordSwarmOutcome(context, update.snapshot);
      } catch (error) {
        errors.push(error);
      }
    }
  } catch (error) {
    errors.push(error);
    if (eventHead !== undefined) await resetToPending(context, eventHead, error);
  }
  if (target.kind === "issue" || (target.kind === "pull" && target.labelled)) {
    await answerLabel(context.repo, target.number).catch((error: unknown) => errors.push(error));
  }
  return { results, errors };
}

/** The numbers of the pull requests that a target names. */
export async function pullsOf({ repo, checkMode }: HandlerContext, target: Target): Promise<number[]> {
  switch (target.kind) {
    case "pull":
      return [target.number];
    case "branch":
      return pullsFromBranch(repo, target.owner, target.branch, target.head);
    case "commit":
      return pullsWithHead(repo, target.head);
    case "sweep":
      return pullsToSweep(await readOpenPullSummaries(repo, checkMode), Date.now(), Math.random);
    case "issue":
    case "comment":
    case "queue":
      return [];
  }
}

async function handleMergeQueue(context: HandlerContext, branch: string, commit: Oid): Promise<void> {
  if ((await updateMergeQueue(context, branch, commit)).includes(commit)) return;
  // The API does not list the event's merge group yet.
  await sleep(LAG_MS);
  await updateMergeQueue(context, branch, commit, { explainUnlisted: true });
}

/**
 * Closing one pull request can change the verdict on others, and GitHub sends no event for those: any that has the same
 * head and, after a merge, any green one whose diff changed because the base gained some of its commits.
 */
async function pullsAffectedByClosing(
  { repo, checkMode }: HandlerContext,
  { pullState, openHeads }: Snapshot,
): Promise<number[]> {
  const sameHead = await pullsWithHead(repo, pullState.pull.head, openHeads);
  if (pullState.state !== "MERGED") return sameHead;
  const merged = new Set(pullState.pull.commits.map((commit) => commit.oid));
  const overlapping = (await readOpenPullSummaries(repo, checkMode)).filter(
    ({ check, roots }) => check?.state === "success" && roots.some((oid) => merged.has(oid)),
  );
  return [...sameHead, ...overlapping.map(({ number }) => number)];
}
