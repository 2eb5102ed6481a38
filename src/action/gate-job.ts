import { getInput, info, setOutput, summary } from "@actions/core";
import { type Target, targetOf } from "../event-target.ts";
import { renderCheck, renderVerdictText } from "../gate/render.ts";
import { CHECK_NAME } from "../gate/verdict.ts";
import { handleEvent } from "../handle-event.ts";
import { planJson } from "../plan/plan.ts";
import { renderPlanComment } from "../plan/render/comment.ts";
import type { PullResult } from "../pull-flow/update-pull.ts";
import { InputError } from "../text/input-error.ts";
import { printable } from "../text/terminal.ts";
import { logUrl, readEvent, signIn, workflowVariable } from "./step.ts";

/** The Action's default job: handles one event as the App would. Returns the errors that did not stop it. */
export async function gateJob(): Promise<readonly unknown[]> {
  const target = readTarget();
  if (!target) {
    info("This event changes nothing that Swarmgate shows.");
    return [];
  }
  const { repo, asApp } = await signIn();
  const { results, errors } = await handleEvent(
    { repo, checkMode: asApp ? { kind: "check_run" } : { kind: "status", detailsUrl: logUrl() } },
    target,
  );
  if (target.kind !== "comment" && results.length === 0 && errors.length === 0)
    info("No open pull request needed an update.");
  await reportResults(results);
  return errors;
}

function readTarget(): Target | null {
  const pull = getInput("pull-request").replace(/^#/, "");
  if (/^[1-9]\d{0,8}$/.test(pull)) return { kind: "pull", number: Number(pull) };
  if (pull !== "") throw new InputError("The input `pull-request` must be a pull request's number.");
  // A workflow's push event lists no files, but its `paths` filter has already selected the pushes that matter.
  if (workflowVariable("GITHUB_EVENT_NAME") === "push") return { kind: "sweep" };
  const { name, payload } = readEvent();
  return targetOf(name, payload);
}

/** Writes the log, the job summary and, for a single pull request, the outputs. A commit status links to this summary. */
async function reportResults(results: readonly PullResult[]): Promise<void> {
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
