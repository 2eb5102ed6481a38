import { isDeepStrictEqual } from "node:util";
import { renderCheck } from "../gate/render.ts";
import type { Verdict } from "../gate/verdict.ts";
import { postCheck } from "../github/check.ts";
import { deleteComment, editComment, upsertComment } from "../github/comments.ts";
import { readHeadAndMerged } from "../github/open-pulls.ts";
import { readSnapshot, type Snapshot } from "../github/snapshot.ts";
import type { Plan } from "../plan/plan.ts";
import { renderPlanComment } from "../plan/render/comment.ts";
import type { Oid } from "../primitives.ts";
import { planFor } from "../project/plan-for.ts";
import { paragraphs } from "../text/markdown.ts";
import { askReviewers } from "./ask-reviewers.ts";
import { updateClosedPull } from "./closed-pull.ts";
import { commentOptionsFor } from "./comment-options.ts";
import type { HandlerContext } from "./context.ts";
import { type JudgedPull, judgeHead, judgePull } from "./judge-pull.ts";
import { updateMergeQueue } from "./merge-group.ts";
import { pullSources } from "./plan-sources.ts";
import { checkInputs, reconcile, resetToPending, type WriteOnce } from "./reconcile.ts";
import { missingWorkflowNotice } from "./verify/missing-workflow.ts";
import { findRecord, renderSection, withSection } from "./verify/section.ts";

export interface PullResult {
  readonly number: number;
  readonly verdict: Verdict;
  readonly plan: Plan | undefined;
}

interface PullUpdate {
  readonly snapshot: Snapshot;
  /** Null for a pull request that is no longer open. */
  readonly result: PullResult | null;
  readonly commentError?: unknown;
}

/**
 * Brings a pull request's check and comment up to date.
 * @param eventHead the commit whose check is reset to pending if even the pull request's head cannot be read.
 */
export async function updatePull(context: HandlerContext, number: number, eventHead?: Oid): Promise<PullUpdate> {
  const { repo, checkMode } = context;
  let latest: Snapshot | undefined;
  let openUpdate: OpenPullUpdate | undefined;

  const round = async (write: WriteOnce): Promise<PullUpdate> => {
    const snapshot = await readSnapshot(repo, checkMode, number);
    latest = snapshot;
    if (snapshot.pullState.state !== "OPEN") {
      await updateClosedPull(context, snapshot, write);
      return { snapshot, result: null };
    }
    openUpdate = await updateOpenPull(context, snapshot, write, openUpdate);
    const { verdict, plan, commentError } = openUpdate;
    return { snapshot, result: { number, verdict, plan }, commentError };
  };

  try {
    return await reconcile(round);
  } catch (error) {
    const { head, merged } = await readHeadAndMerged(repo, number).catch(() => ({
      head: latest?.pullState.pull.head ?? eventHead,
      merged: latest?.pullState.state === "MERGED",
    }));
    // A merged pull request that lost its green would look as if it had bypassed the gate.
    if (head !== undefined && !merged) await resetToPending(context, head, error);
    throw error;
  } finally {
    if (latest?.pullState.queued) await updateMergeQueue(context, latest.pullState.pull.base);
  }
}

interface OpenPullUpdate {
  readonly judged: JudgedPull;
  readonly verdict: Verdict;
  /** Undefined if the files that planning needs could not be read. */
  readonly plan: Plan | undefined;
  /** Returned rather than thrown: a comment or a request for reviews that fails must not reset the check. */
  readonly commentError: unknown;
}

/**
 * Writes an open pull request's check and comment.
 * @param previous the previous round's result. Its verdict and plan are reused if the pull request has not changed.
 */
async function updateOpenPull(
  context: HandlerContext,
  snapshot: Snapshot,
  write: WriteOnce,
  previous: OpenPullUpdate | undefined,
): Promise<OpenPullUpdate> {
  const { repo, checkMode } = context;
  const { pullState, check: posted } = snapshot;
  const reusable = previous && isDeepStrictEqual(previous.judged.pullState, pullState) ? previous : undefined;
  const judged = reusable?.judged ?? (await judgePull(context, pullState));

  const verdict = await judgeHead(context, snapshot, judged);
  const check = renderCheck(verdict);
  const { head } = pullState.pull;
  await write("check", [head, ...checkInputs(check, posted)], () => postCheck(repo, checkMode, head, check, posted));

  const { change, project } = judged;
  let plan = reusable?.plan;
  try {
    plan ??= await planFor(change, project, await pullSources(repo, judged));
    try {
      await writePlanComment(context, snapshot, { ...judged, verdict }, plan, write);
    } finally {
      await askReviewers(repo, judged, plan, write);
    }
    // If the previous round failed to write the comment, `write` has not tried again, so that error still applies. If it
    // failed to make the plan, this round has succeeded instead.
    return { judged, verdict, plan, commentError: previous?.plan && previous.commentError };
  } catch (commentError) {
    return { judged, verdict, plan, commentError };
  }
}

async function writePlanComment(
  { repo }: HandlerContext,
  snapshot: Snapshot,
  judged: JudgedPull,
  plan: Plan,
  write: WriteOnce,
): Promise<void> {
  const { comments, pullState } = snapshot;
  const { number, project, mergeBase } = judged;
  const { config } = project;
  const mode = config.ok ? config.value.comment : "always";
  const { record, own: verifyComment, plan: planComment } = findRecord(snapshot, comments);
  const current = { repositoryUrl: pullState.repositoryUrl, head: pullState.pull.head, mergeBase };
  const section = record ? renderSection(record, current) : "";
  if (mode === "off") {
    // No plan is shown, but a result of `swarm:verify` must still be marked stale.
    const holder = verifyComment ?? planComment;
    if (!holder || !record) return;
    const body = withSection(holder.body, section);
    if (body !== holder.body) await write("comment", body, () => editComment(repo, holder.id, body));
    return;
  }
  const ending = paragraphs([await missingWorkflowNotice(repo, pullState), section]);
  const body = renderPlanComment(plan, { ...commentOptionsFor(judged), ending });
  const comment = { topic: "plan", body, wanted: mode === "always" || plan.risk.level !== "low" || ending !== "" };
  await write("comment", [comment, comments], () => upsertComment(repo, number, comments, comment));
  if (verifyComment) await write("verify comment", verifyComment, () => deleteComment(repo, verifyComment.id));
}
