import type { LabelEvent } from "../../github/thread.ts";
import type { Plan } from "../../plan/plan.ts";
import { planSections } from "../../plan/render/sections.ts";
import { describeFinding, findingsOf, markdownStyle, routeLine } from "../../plan/render/sentences.ts";
import type { RunState } from "../../run/state.ts";
import { labelled, summaryBlocks, summaryParts } from "../../run/summary/markdown.ts";
import { spendCells, statusWords } from "../../run/summary/wording.ts";
import { code, codeBlock, prose, withinLimit } from "../../text/markdown.ts";
import type { RunRequest } from "../rules/run-request.ts";

// The one comment that follows a run, from the label to the result.

const LEFT_OUT = "Some sections were left out to fit GitHub's limit.";
const CONTINUE = "`swarm:continue`";

const NEXT_STEP: Partial<Record<RunState["status"], string>> = {
  awaiting_plan_approval: `To build this plan, set ${CONTINUE}. To correct it, comment first.`,
  no_change: `If something does need to change, say what in a comment, then set ${CONTINUE}. That passes on writers' comments. To pass on those of the issue's author too, remove the start label and set it again.`,
  blocked: `Answer in a comment, then set ${CONTINUE}.`,
  budget_exhausted: `The work is kept. ${CONTINUE} goes on with a new budget.`,
  failed: `The work is kept. ${CONTINUE} tries again, with any comments that you add first.`,
  cancelled: `The work is kept. ${CONTINUE} goes on with it, and a start label begins afresh.`,
};

export function refusalComment({ label }: LabelEvent, reason: string): string {
  return `${code(label)} started nothing: ${prose(reason)}`;
}

interface StartCommentOptions extends Pick<RunRequest, "kind" | "requester" | "resumes" | "baseBranch" | "omissions"> {
  readonly recipe: string | undefined;
  /** For a run that starts from an issue's text. */
  readonly plan: Plan | undefined;
  /** Undefined until the workflow has started. */
  readonly logUrl: string | undefined;
}

export function startComment(options: StartCommentOptions): string {
  const { kind, requester, resumes, recipe, plan, logUrl, baseBranch, omissions = [] } = options;
  const progress = logUrl ? `[Live log](${logUrl}).` : "Waiting for the workflow to start.";
  const what = { start: "run", continue: "run", review: "review", fix: "fix" }[kind];
  const name = recipe ?? plan?.recipe;
  const heading = `**Swarm ${what}${name && !resumes ? `: ${code(name)}` : ""}**${resumes ? " goes on" : ""}, requested by ${code(requester)}. ${progress}`;
  if (!plan || resumes) return heading;
  const style = markdownStyle();
  return withinLimit(
    [
      [
        heading,
        ...findingsOf(plan)
          .slice(0, 4)
          .map((finding) => `- ${describeFinding(plan, finding, style)}`),
      ].join("\n"),
      kind === "continue" ? "No saved run was left, so this one starts afresh." : "",
      baseBranch ? `The work is built on ${code(baseBranch.name)}.` : "",
      omissions.map(prose).join(" "),
      personaLine(plan),
      ...planSections(withoutZeroScores(plan), style),
    ],
    LEFT_OUT,
  );
}

function withoutZeroScores(plan: Plan): Plan {
  const candidates = plan.score_export.candidates.filter(({ total_score }) => total_score > 0);
  return { ...plan, score_export: { ...plan.score_export, candidates } };
}

/**
 * If routing is undecided, lists the labels that choose a persona. It asks no question, since the run does not wait.
 */
function personaLine(plan: Plan): string {
  const { persona, candidates, reason } = plan.route;
  if (persona !== null || candidates.length === 0) return routeLine(plan, { code, prose }) ?? "";
  const explanation = plan.confidence === "LOW" ? `confidence is LOW, as ${prose(reason)}` : prose(reason);
  const labels = candidates.map((id) => code(`persona:${id}`)).join(", ");
  return `No persona leads this run: ${explanation}. To choose one, add one of ${labels}, then remove the start label and set it again.`;
}

/** Where a run's work went. */
export interface Destination {
  /** Says so, in trusted Markdown. */
  readonly sentence: string;
  readonly pull?: number;
}

export function resultComment(
  { kind }: RunRequest,
  state: RunState,
  { sentence, pull }: Destination,
  logUrl: string,
): string {
  const isIssue = kind === "start" || kind === "continue";
  const [, cost] = spendCells(state.spent.total);
  const heading = `**Swarm ${isIssue ? "run" : kind} ${code(state.recipe)} ${statusWords(state)}.** Spent ${cost} ([log](${logUrl})).`;
  if (isIssue && state.status === "no_change") {
    // The reason is the whole result, so it comes first. It is an agent's prose, and no line of it is a tool's output.
    const oneLine = (text = ""): string => text.replace(/\s+/g, " ").trim();
    const notes = state.notes.filter(({ text }) => !oneLine(state.reason).includes(oneLine(text)));
    const [reason = "", ...rest] = summaryBlocks({ ...state, reason: oneLine(state.reason), notes });
    return withinLimit([heading, reason, NEXT_STEP.no_change ?? "", ...rest], LEFT_OUT);
  }
  const again = state.status === "completed" ? "" : `Set \`swarm:${kind}\` to try again.`;
  const { warnings, proof, gaps, folded } = summaryParts(state);
  // The agents' own account is in the pull request that they opened.
  const blocks =
    isIssue && pull !== undefined
      ? [...warnings, ...proof, ...labelled("gaps", gaps), ...folded]
      : summaryBlocks(kind === "review" ? { ...state, findings: [], status: "running" } : state);
  return withinLimit(
    [heading, [sentence, isIssue ? NEXT_STEP[state.status] : again].filter(Boolean).join(" "), ...blocks],
    LEFT_OUT,
  );
}

export function failureComment(what: string, problem: string, logUrl: string): string {
  return [`**${what}** [Log](${logUrl}).`, problem && codeBlock("text", problem.slice(0, 5000))]
    .filter(Boolean)
    .join("\n\n");
}
