import { fileKind } from "../../change/file-kind.ts";
import { describeProblem, type Problem } from "../../text/input-error.ts";
import { code, codeBlock, details, paragraphs, prose, withinLimit } from "../../text/markdown.ts";
import type { Plan } from "../plan.ts";
import { isMachineWritten } from "../review/order.ts";
import type { ChangeLocation } from "./links.ts";
import { planSections } from "./sections.ts";
import {
  count,
  describeFinding,
  type Finding,
  findingsOf,
  firstOf,
  markdownStyle,
  overrideNotices,
  reviewerName,
  routeLine,
  type Style,
  shownLine,
} from "./sentences.ts";

/** As much as a busy reviewer reads. The others are in the fold. */
const MAX_FINDINGS = 4;
const MAX_LISTED = 5;
/** With fewer files than this, any order will do. */
const MIN_ORDERED = 3;

/** Together within what GitHub takes in a comment. */
const MAX_VISIBLE_LENGTH = 30_000;
const MAX_FOLDED_LENGTH = 34_000;
const LEFT_OUT = "Some sections were left out to fit GitHub's limit. `swarmgate plan --json` prints the whole plan.";

export interface CommentOptions {
  /** What is wrong with the config, if the plan had to be made with the defaults. */
  readonly problems?: readonly Problem[];
  /** Without it, lines and commits are named but not linked. */
  readonly location?: ChangeLocation | undefined;
  /** What the gate still needs, as plain sentences. Undefined where no gate has judged the change. */
  readonly gate?: readonly string[] | undefined;
  /** Markdown that ends the comment, such as the result of `swarm:verify`. The fold makes room for it. */
  readonly ending?: string;
}

/** The pull request's comment. The same plan always gives the same text. */
export function renderPlanComment(plan: Plan, options: CommentOptions = {}): string {
  const { problems = [], location, gate = [], ending = "" } = options;
  const style = markdownStyle(location);
  const heading = `**Swarm plan: ${code(plan.recipe)}**, ${riskWords(plan)}.`;
  const findings = findingsOf(plan);
  const needs = gate.map(prose).join(" ");

  // The route is folded away, unless a label or pin chose it, routing is unavailable, or an issue waits for an answer.
  const route = routeLine(plan, style) ?? "";
  const showsRoute =
    plan.score_export.recommendation_source === "override" ||
    plan.route.status === "unavailable" ||
    (plan.kind === "issue" && plan.risk.level !== "low");
  // The route line already names an invalid catalog, so it is not listed a second time.
  const skipped = plan.rosterProblems.filter((problem) => describeProblem(problem) !== `${plan.route.reason}.`);

  // A file's past alone is worth a sentence, and not a longer comment.
  const isQuiet = plan.risk.level === "low" && findings.every(({ kind }) => kind === "history");
  const asides = findings.map((finding) => `${describeFinding(plan, finding, style)}.`);
  const names = plan.reviewers.map((reviewer) => reviewerName(reviewer, style)).join(", ");
  const guidance = [reviewOrder(plan), reviewers(plan, style)];
  const visible = [
    ...(isQuiet
      ? [[heading, ...asides, needs, names && `Suggested: ${names}.`].filter(Boolean).join(" ")]
      : [
          heading,
          findings
            .slice(0, MAX_FINDINGS)
            .map((finding) => findingItem(plan, finding, style))
            .join("\n"),
          ...guidance,
          needs && `**Gate:** ${needs}`,
        ]),
    warning("The config is broken, so this plan uses the defaults.", problems),
    ...firstOf(overrideNotices(plan, style), MAX_LISTED, "note", String),
    showsRoute ? route : "",
    warning("Some of this repository's personas or recipes were skipped.", skipped),
  ];
  const folded = [...(isQuiet ? guidance : []), score(plan), showsRoute ? "" : route, ...planSections(plan, style)];
  const top = withinLimit(visible, LEFT_OUT, MAX_VISIBLE_LENGTH);
  const fold = withinLimit(folded, LEFT_OUT, MAX_FOLDED_LENGTH - ending.length);
  return paragraphs([top, details("Details, personas and waves", fold), ending]);
}

/** Signals are patterns, and cannot vouch for logic that matches none of them. */
function riskWords({ risk, reviewOrder: paths }: Plan): string {
  const changesSource = paths.some((path) => fileKind(path) === "source");
  return risk.level === "low" && changesSource ? "no signal raises its risk" : `${risk.level} risk`;
}

function findingItem(plan: Plan, finding: Finding, style: Style): string {
  const line = shownLine(finding);
  const quoted = line?.text ? `\n${codeBlock("diff", `${line.removed ? "-" : "+"} ${line.text}`)}` : "";
  return `- ${describeFinding(plan, finding, style)}${quoted.replaceAll("\n", "\n  ")}`;
}

function reviewOrder({ reviewOrder: paths }: Plan): string {
  if (paths.length < MIN_ORDERED) return "";
  const written = paths.filter((path) => !isMachineWritten(path));
  const generated = paths.length - written.length;
  const rest = [
    written.length > MAX_LISTED && count(written.length - MAX_LISTED, "more file"),
    generated > 0 && `${count(generated, "generated file")}`,
  ].filter(Boolean);
  const items = written.slice(0, MAX_LISTED).map(code);
  if (items.length === 0) return "";
  const lines = [...items, ...(rest.length > 0 ? [rest.join(", then ")] : [])];
  return ["**Read in this order**", ...lines.map((line, index) => `${index + 1}. ${line}`)].join("\n");
}

function reviewers({ reviewers: people }: Plan, style: Style): string {
  if (people.length === 0) return "";
  return ["**Who could review**", ...people.map((one) => `- ${reviewerName(one, style)}: ${prose(one.reason)}`)].join(
    "\n",
  );
}

function score({ recipe, risk }: Plan): string {
  return `The recipe is ${code(recipe)}, at risk ${risk.score}/100 (${risk.level}). The score says how sensitive and how large the change is, not how likely it is to have a bug.`;
}

function warning(title: string, problems: readonly Problem[]): string {
  if (problems.length === 0) return "";
  const lines = firstOf(problems, MAX_LISTED, "problem", ({ file, line, message }) =>
    file === undefined ? prose(message) : `${code(line === undefined ? file : `${file}:${line}`)}: ${prose(message)}`,
  );
  const advice = `**${title}** To check a fix, run \`swarmgate validate\`.`;
  return [advice, ...lines.map((line) => `- ${line}`)].map((line) => `> ${line}`).join("\n");
}
