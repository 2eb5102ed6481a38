import { isDeepStrictEqual } from "node:util";
import type { Verdict } from "../gate/verdict.ts";
import { postCheck } from "../github/check.ts";
import { keepComment } from "../github/comments.ts";
import type { Snapshot } from "../github/snapshot.ts";
import type { Plan } from "../plan/plan.ts";
import { planFor } from "../project/plan-for.ts";
import { renderPlanComment } from "../report/plan-comment.ts";
import { renderCheck } from "../report/verdict-check.ts";
import type { Context } from "./context.ts";
import { type JudgedPull, judgeHead, judgePull } from "./judge-pull.ts";
import { checkInputs, type Write } from "./last-word.ts";
import { pullSources } from "./plan-sources.ts";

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
  context: Context,
  snapshot: Snapshot,
  write: Write,
  before: Reported | undefined,
): Promise<Reported> {
  const { repo, voice } = context;
  const { subject, check: posted } = snapshot;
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
