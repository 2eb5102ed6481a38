import { setTimeout as sleep } from "node:timers/promises";
import type { Target } from "./event-target.ts";
import { pullsFromBranch, pullsWithHead, readOpenPullSummaries } from "./github/open-pulls.ts";
import type { Snapshot } from "./github/snapshot.ts";
import type { Oid } from "./primitives.ts";
import type { HandlerContext } from "./pull-flow/context.ts";
import { resetToPending } from "./pull-flow/reconcile.ts";
import { pullsToSweep } from "./pull-flow/sweep.ts";
import { type PullResult, updatePull } from "./pull-flow/update-pull.ts";

/** How long to give GitHub's API to catch up with its own event. */
const LAG_MS = 1000;

interface Handled {
  readonly results: readonly PullResult[];
  readonly errors: readonly unknown[];
}

/** The one entry for the App and the Action. One pull request's failure does not stop the others. */
export async function handleEvent(context: HandlerContext, target: Target): Promise<Handled> {
  const results: PullResult[] = [];
  const errors: unknown[] = [];
  const eventHead = "head" in target ? target.head : undefined;
  try {
    if (target.kind === "queue") await handleQueue(context, target.branch, target.commit);
    // A set takes in what is added while it is being walked.
    const numbers = new Set(await pullsOf(context, target));
    for (const number of numbers) {
      try {
        if (context.defer && !(target.kind === "pull" && target.number === number)) {
          await context.defer(number);
          continue;
        }
        let update = await updatePull(context, number, eventHead);
        if (target.kind === "pull" && target.before === update.snapshot.pullState.pull.head) {
          await sleep(LAG_MS);
          update = await updatePull(context, number, eventHead);
        }
        if (update.result) results.push(update.result);
        else for (const other of await affectedByEnd(context, update.snapshot)) numbers.add(other);
        if (update.commentError) errors.push(update.commentError);
        if (!update.result) await (await import("./pull-flow/pull-ended.ts")).rememberEnd(context, update.snapshot);
      } catch (error) {
        errors.push(error);
      }
    }
  } catch (error) {
    errors.push(error);
    if (eventHead !== undefined) await resetToPending(context, eventHead, error);
  }
  if (target.kind === "issue" || (target.kind === "pull" && target.labelled)) {
    const { answerLabel } = await import("./label-flow/answer-label.ts");
    await answerLabel(context.repo, target.number).catch((error: unknown) => errors.push(error));
  }
  return { results, errors };
}

export async function pullsOf({ repo, checkMode: voice }: HandlerContext, target: Target): Promise<number[]> {
  switch (target.kind) {
    case "pull":
      return [target.number];
    case "branch":
      return pullsFromBranch(repo, target.owner, target.branch, target.head);
    case "commit":
      return pullsWithHead(repo, target.head);
    case "sweep":
      return pullsToSweep(await readOpenPullSummaries(repo, voice), Date.now(), Math.random);
    case "issue":
    case "queue":
      return [];
  }
}

async function handleQueue(context: HandlerContext, branch: string, commit: Oid): Promise<void> {
  const { updateQueue } = await import("./pull-flow/merge-group.ts");
  if ((await updateQueue(context, branch, commit)).includes(commit)) return;
  await sleep(LAG_MS);
  await updateQueue(context, branch, commit);
}

/** GitHub sends no event to a pull request whose twin closed, or some of whose commits another one merged. */
async function affectedByEnd(
  { repo, checkMode: voice }: HandlerContext,
  { pullState: subject, openHeads }: Snapshot,
): Promise<number[]> {
  const twins = await pullsWithHead(repo, subject.pull.head, openHeads);
  if (subject.state !== "MERGED") return twins;
  const merged = new Set(subject.pull.commits.map((commit) => commit.oid));
  const overlapping = (await readOpenPullSummaries(repo, voice)).filter(
    ({ check, roots }) => check?.state === "success" && roots.some((oid) => merged.has(oid)),
  );
  return [...twins, ...overlapping.map(({ number }) => number)];
}
