import { isDeepStrictEqual } from "node:util";
import { renderCheck } from "../gate/render.ts";
import type { Verdict } from "../gate/verdict.ts";
import { postCheck } from "../github/check.ts";
import { upsertComment } from "../github/comments.ts";
import type { Snapshot } from "../github/snapshot.ts";
import type { Plan } from "../plan/plan.ts";
import { renderPlanComment } from "../plan/render/comment.ts";
import { planFor } from "../project/plan-for.ts";
import type { HandlerContext } from "./context.ts";
import { type JudgedPull, judgeHead, judgePull } from "./judge-pull.ts";
import { pullSources } from "./plan-sources.ts";
import { checkInputs, type Write } from "./reconcile.ts";

export interface Reported {
  readonly judged: JudgedPull;
  readonly verdict: Verdict;
  /** Undefined if what it rests on could not be read. */
  readonly plan: Plan | undefined;
  /** A comment that cannot be made or written, as on a locked conversation, must not hold up the check. */
  readonly commentError: unknown;
}

/**
 * Writes an open pull request's check and comment.
 * @param before the last round's, whose judgement and plan hold as long as the facts do.
 */
export async function reportOpen(
  context: HandlerContext,
  snapshot: Snapshot,
  write: Write,
  before: Reported | undefined,
): Promise<Reported> {
  const { repo, checkMode: voice } = context;
  const { pullState: subject, check: posted } = snapshot;
  const known = before && isDeepStrictEqual(before.judged.subject, subject) ? before : undefined;
  const judged = known?.judged ?? (await judgePull(context, subject));

  const verdict = await judgeHead(context, snapshot, judged);
  const check = renderCheck(verdict);
  const { head } = subject.pull;
  await write("check", [head, ...checkInputs(check, posted)], () => postCheck(repo, voice, head, check, posted));

  const { change, project } = judged;
  let plan = known?.plan;
  try {
    plan ??= await planFor(change, project, await pullSources(repo, project, subject));
    await writeComment(context, snapshot, judged, plan, write);
    // A write that failed is not repeated for the same inputs, so its error stands. A plan that failed was made anew.
    return { judged, verdict, plan, commentError: before?.plan && before.commentError };
  } catch (commentError) {
    return { judged, verdict, plan, commentError };
  }
}

async function writeComment(
  { repo }: HandlerContext,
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
  await write("comment", [comment, comments], () => upsertComment(repo, number, comments, comment));
}
