import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { getInput, info, setOutput, summary, warning } from "@actions/core";
import * as z from "zod";
import { normalizeLabel } from "../config/labels.ts";
import { targetOf } from "../event-target.ts";
import { GitHubError } from "../github/retry.ts";
import { TRUSTED_EVENTS } from "../github/workflow-runs.ts";
import { pullsOf } from "../handle-event.ts";
import { Remote } from "../label-flow/handover/remote.ts";
import { stateWithoutSecrets } from "../label-flow/handover/remove-secrets.ts";
import { authoriseRequest } from "../label-flow/jobs/authorise.ts";
import { publishRun } from "../label-flow/jobs/publish.ts";
import { executeRequest } from "../label-flow/jobs/run.ts";
import { parseRunRequest, type RunRequest, savedRunArtifactName } from "../label-flow/rules/run-request.ts";
import { installArguments } from "../run/agents/runners/index.ts";
import { plainProgress } from "../run/progress.ts";
import { Stop } from "../run/run.ts";
import { summaryBlocks } from "../run/summary/markdown.ts";
import { summaryText } from "../run/summary/text.ts";
import { InputError } from "../text/input-error.ts";
import { withoutSecrets } from "../text/secrets.ts";
import { printable } from "../text/terminal.ts";
import { describeFailure } from "./failures.ts";
import { logUrl, readEvent, readMinutes, signIn, webUrl, workflowVariable } from "./step.ts";

// The Action's side of the run workflow's three jobs: inputs, outputs and files. Their logic is in label-flow/jobs.
// They pass data to each other as artifacts, which the workflow uploads from and downloads to one folder.

const issueEvent = z.object({
  issue: z.object({ number: z.number(), title: z.string(), body: z.string().nullable() }),
  label: z.object({ name: z.string() }).optional(),
  sender: z.object({ login: z.string() }),
});

const folder = (...parts: string[]): string => join(workflowVariable("RUNNER_TEMP"), "swarmgate", ...parts);
const remoteFor = (token: string): Remote => new Remote(`${webUrl()}.git`, token, process.env);

function readRunRequest(): RunRequest {
  const file = folder("order", "order.json");
  if (existsSync(file)) return parseRunRequest(readFileSync(file, "utf8"));
  throw new InputError("The order was not downloaded. Compare the workflow with Swarmgate's swarm-run.yml.");
}

export async function authoriseJob(): Promise<void> {
  const { name, payload } = readEvent();
  if (!TRUSTED_EVENTS.includes(name)) {
    throw new InputError(
      `Only ${TRUSTED_EVENTS.join(", ")} may start agents, since only they run the default branch's workflow.`,
    );
  }
  const { repo } = await signIn();
  const event = issueEvent.safeParse(payload).data;
  const target = event ? null : targetOf(name, payload);
  const numbers = event
    ? [event.issue.number]
    : target
      ? await pullsOf({ repo, checkMode: { kind: "status" } }, target)
      : [];
  const eventPayload = event?.label && {
    label: normalizeLabel(event.label.name),
    by: event.sender.login,
    title: event.issue.title,
    body: event.issue.body ?? "",
  };
  // OWNER/REPO/.github/workflows/NAME@REF
  const workflow = workflowVariable("GITHUB_WORKFLOW_REF").replace(/^[^/]+\/[^/]+\/|@.*$/g, "");

  for (const number of numbers) {
    const authorised = await authoriseRequest(repo, number, { workflow, logUrl: logUrl(), eventPayload });
    if (!authorised) continue;
    const { runRequest, saved, config, commentError } = authorised;
    if (commentError) warning(printable(withoutSecrets(describeFailure(commentError, "runToken"))));
    mkdirSync(folder("order"), { recursive: true });
    writeFileSync(folder("order", "order.json"), JSON.stringify(runRequest));
    setOutput("order-name", authorised.artifactName);
    setOutput("saved-name", savedRunArtifactName(runRequest));
    setOutput("saved-in", saved?.workflowRun ?? "");
    setOutput("packages", installArguments(config.run).join(" "));
    setOutput("sandbox", config.run.sandbox === "auto");
    return info(`Taking up ${runRequest.kind} on number ${number}.`);
  }
  info("There is nothing to run. If a label was refused, a comment says why.");
}

export async function runJob(): Promise<void> {
  const minutes = readMinutes();
  if (getInput("private-key") !== "")
    throw new InputError("The job in which agents run must not hold the App's key. Remove `private-key` from it.");
  const runRequest = readRunRequest();
  const { repo, token } = await signIn();

  const stop = new AbortController();
  const deadline = setTimeout(
    () => stop.abort(new Stop("budget_exhausted", `The job's ${minutes} minutes are over.`)),
    minutes * 60_000,
  );
  for (const name of ["SIGINT", "SIGTERM"])
    process.on(name, () => stop.abort(new Stop("cancelled", "The workflow run was cancelled.")));
  try {
    const options = {
      remote: remoteFor(token),
      folder: folder(),
      workspace: process.cwd(),
      env: process.env,
      progress: plainProgress(process.stdout),
      signal: stop.signal,
    };
    const state = stateWithoutSecrets(await executeRequest(repo, runRequest, options));
    setOutput("result-name", savedRunArtifactName(runRequest));
    setOutput("status", state.status);
    info(printable(summaryText(state)));
    await summary.addRaw(summaryBlocks(state).join("\n\n")).write();
  } catch (error) {
    if (error instanceof InputError || error instanceof GitHubError)
      setOutput("problem", withoutSecrets(error.message));
    throw error;
  } finally {
    clearTimeout(deadline);
  }
}

export async function publishJob(): Promise<void> {
  const runRequest = readRunRequest();
  const { repo, token, asApp } = await signIn();
  const options = { remote: remoteFor(token), webUrl: webUrl(), logUrl: logUrl(), asApp };
  const pull = await publishRun(repo, runRequest, folder("result"), getInput("problem"), options);
  if (pull !== undefined) setOutput("pull-request", pull);
}
