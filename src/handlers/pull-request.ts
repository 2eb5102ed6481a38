import { isDeepStrictEqual } from "node:util";
import type { Oid } from "../gate/facts.ts";
import type { Verdict } from "../gate/verdict.ts";
import { postCheck } from "../github/check.ts";
import { keepComment } from "../github/comments.ts";
import { headOf } from "../github/open-pulls.ts";
import { readSnapshot, type Snapshot } from "../github/snapshot.ts";
import type { Plan } from "../plan/plan.ts";
import { planFor } from "../project/plan-for.ts";
import { renderPlanComment } from "../report/plan-comment.ts";
import { renderCheck } from "../report/verdict-check.ts";
import type { Context } from "./context.ts";
import { type JudgedPull, judgeHead, judgePull } from "./judge-pull.ts";
import { untilCurrent, type Write, withdraw } from "./last-word.ts";
import { updateQueue } from "./merge-group.ts";
import { pullSources } from "./plan-sources.ts";
import { reportEnd } from "./pull-ended.ts";

export interface PullResult {
  readonly number: number;
  readonly verdict: Verdict;
  readonly plan: Plan;
}

export interface PullUpdate {
  readonly snapshot: Snapshot;
  /** Null for a pull request that is no longer open. */
  readonly result: PullResult | null;
  /** A comment that cannot be written, as on a locked conversation, must not hold up the check. */
  readonly commentError?: unknown;
}

/**
 * Brings a pull request's check and comment up to date.
 * @param eventHead where to withdraw a green if GitHub does not even tell the head.
 */
export async function updatePull(context: Context, number: number, eventHead?: Oid): Promise<PullUpdate> {
  const { repo, voice } = context;
  let latest: Snapshot | undefined;
  let judged: JudgedPull | undefined;
  let plan: Plan | undefined;
  let commentError: unknown;

  const round = async (write: Write): Promise<PullUpdate> => {
    const snapshot = await readSnapshot(repo, voice, number);
    const { subject, check: posted } = snapshot;
    latest = snapshot;
    if (subject.state !== "OPEN") {
      await reportEnd(context, snapshot, write);
      return { snapshot, result: null };
    }
    if (!judged || !isDeepStrictEqual(judged.subject, subject)) {
      judged = await judgePull(context, subject);
      plan = undefined;
    }

    const verdict = await judgeHead(context, snapshot, judged);
    const check = renderCheck(verdict);
    const { head } = subject.pull;
    await write("check", [head, check, posted], () => postCheck(repo, voice, head, check, posted));

    const { change, project } = judged;
    plan ??= await planFor(change, project, await pullSources(repo, project, subject));
    await writeComment(context, snapshot, judged, plan, write).catch((error: unknown) => {
      commentError = error;
    });
    return { snapshot, result: { number, verdict, plan }, commentError };
  };

  try {
    return await untilCurrent(round);
  } catch (error) {
    const head = await headOf(repo, number).catch(() => latest?.subject.pull.head ?? eventHead);
    if (head !== undefined && latest?.subject.state !== "MERGED") await withdraw(context, head, error);
    throw error;
  } finally {
    if (latest?.subject.queued) await updateQueue(context, latest.subject.pull.base);
  }
}

async function writeComment(
  { repo }: Context,
  { comments }: Snapshot,
  { number, project }: JudgedPull,
  plan: Plan,
  write: Write,
): Promise<void> {
  const { config } = project;
  const mode = config.ok ? config.value.comment : "always";
  if (mode === "off") return;
  const body = renderPlanComment(plan, { problems: config.ok ? [] : config.problems });
  const comment = { topic: "plan", body, wanted: mode === "always" || plan.risk.level !== "low" };
  await write("comment", [comment, comments], () => keepComment(repo, number, comments, comment));
}
