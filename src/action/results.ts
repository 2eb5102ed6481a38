import { info, setOutput, summary } from "@actions/core";
import { renderCheck, renderVerdictText } from "../gate/render.ts";
import { CHECK_NAME } from "../gate/verdict.ts";
import { planJson } from "../plan/plan.ts";
import { renderPlanComment } from "../plan/render/comment.ts";
import type { PullResult } from "../pull-flow/update-pull.ts";
import { printable } from "../text/terminal.ts";

/** Writes the log, the job summary and, for a single pull request, the outputs. A commit status links to this summary. */
export async function reportResults(results: readonly PullResult[]): Promise<void> {
  for (const { number, verdict } of results) {
    info(printable(`Pull request ${number}, ${renderVerdictText(verdict)}\n`));
    summary.addRaw(
      `## Pull request ${number}: \`${CHECK_NAME}\` is ${verdict.state}\n\n${renderCheck(verdict).summary}\n\n`,
    );
  }
  const [only, ...others] = results;
  if (!only) return;
  if (others.length === 0) {
    const { number, verdict, plan } = only;
    setOutput("pull-request", number);
    setOutput("verdict", verdict.state);
    if (!plan) return void (await summary.write());
    summary.addRaw(`## Plan\n\n${renderPlanComment(plan)}\n`);
    setOutput("recipe", plan.recipe);
    setOutput("risk-score", plan.risk.score);
    setOutput("risk-level", plan.risk.level);
    setOutput("plan", planJson(plan));
  }
  await summary.write();
}
