import { describeProblem, type Problem } from "../../text/input-error.ts";
import { code, details, paragraphs, prose, withinLimit } from "../../text/markdown.ts";
import type { Plan } from "../plan.ts";
import { planSections } from "./sections.ts";
import { firstOf, overrideNotices, riskHighlights, routeLine } from "./sentences.ts";

/** With the heading, this makes five lines, which is as much as a busy reviewer reads. */
const MAX_HIGHLIGHTS = 4;
const MAX_LISTED = 5;

const MARKDOWN = { code, prose };
const LEFT_OUT = "Some sections were left out to fit GitHub's limit. `swarmgate plan --json` prints the whole plan.";

/**
 * The pull request's comment. The same plan always gives the same text.
 * @param options.problems what is wrong with the config, if the plan had to be made with the defaults.
 */
export function renderPlanComment(plan: Plan, options: { problems?: readonly Problem[] } = {}): string {
  const heading = `**Swarm plan: ${code(plan.recipe)}**, risk ${plan.risk.score}/100 (${plan.risk.level})`;
  const points = riskHighlights(plan, MARKDOWN).slice(0, MAX_HIGHLIGHTS);
  const route = routeLine(plan, MARKDOWN) ?? "";
  const sections = planSections(plan);

  // The route line already names an invalid catalog, so it is not listed a second time.
  const skipped = plan.rosterProblems.filter((problem) => describeProblem(problem) !== `${plan.route.reason}.`);

  // At low risk, the route is folded away, unless a label or pin chose it or routing is unavailable.
  const isRoutine = plan.risk.level === "low";
  const showsRoute =
    !isRoutine || plan.score_export.recommendation_source === "override" || plan.route.status === "unavailable";
  const folded = isRoutine
    ? [details("Team, waves and scores", paragraphs([showsRoute ? "" : route, ...sections]))]
    : sections;

  return withinLimit(
    [
      [heading, ...points.map((point) => `- ${point}`)].join("\n"),
      warning("The config is broken, so this plan uses the defaults.", options.problems ?? []),
      ...firstOf(overrideNotices(plan, MARKDOWN), MAX_LISTED, "note", String),
      showsRoute ? route : "",
      warning("Some of this repository's personas or recipes were skipped.", skipped),
      ...folded,
    ],
    LEFT_OUT,
  );
}

function warning(title: string, problems: readonly Problem[]): string {
  if (problems.length === 0) return "";
  const lines = firstOf(problems, MAX_LISTED, "problem", ({ file, line, message }) =>
    file === undefined ? prose(message) : `${code(line === undefined ? file : `${file}:${line}`)}: ${prose(message)}`,
  );
  const advice = `**${title}** To check a fix, run \`swarmgate validate\`.`;
  return [advice, ...lines.map((line) => `- ${line}`)].map((line) => `> ${line}`).join("\n");
}
