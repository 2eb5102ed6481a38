import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { getInput, info, setOutput, summary } from "@actions/core";
import * as z from "zod";
import { CONFIG_PATHS, parseConfig } from "../config/config.ts";
import { targetOf } from "../event-target.ts";
import { GitHubError } from "../github/retry.ts";
import { TRUSTED_EVENTS } from "../github/workflow-runs.ts";
import { pullsOf } from "../handle-event.ts";
import { Remote } from "../label-flow/handover/remote.ts";
import { projectAt } from "../project/from-github.ts";
import { authoriseVerify, FORK_NEEDS_SANDBOX } from "../pull-flow/verify/authorise.ts";
import { publishVerify } from "../pull-flow/verify/publish.ts";
import { parseVerifyRequest, resultOf, shortText } from "../pull-flow/verify/record.ts";
import { plainProgress } from "../run/progress.ts";
import type { ChangeProof } from "../run/rules/change-proof.ts";
import { renderProofText } from "../run/verify-change/render.ts";
import { verifyChange } from "../run/verify-change/verify-change.ts";
import { isolatedGit } from "../run/workspace/isolated-git.ts";
import { catchInputError, InputError } from "../text/input-error.ts";
import { printable } from "../text/terminal.ts";
import { readEvent, readMinutes, signIn, webUrl, workflowVariable } from "./step.ts";

// The Action's side of the verify workflow's three jobs. They pass data as job outputs, so no file that the change's
// code could have written reaches a job that can write.

const SETTLE_MS = 5000;

const commentEvent = z.object({ issue: z.object({ number: z.number(), pull_request: z.object({}) }) });
const signalEvent = z.object({ workflow_run: z.object({ display_title: z.string() }) });

/** Reads the default branch's checkout, so that a push costs no request while `verify_pulls` is off. */
function verifiesPulls(): boolean {
  const files = CONFIG_PATHS.filter((path) => existsSync(path)).map(
    (path) => [path, readFileSync(path, "utf8")] as const,
  );
  const config = catchInputError(() => parseConfig(new Map(files)));
  return config.ok && config.value.verify_pulls;
}

export async function verifyAuthoriseJob(): Promise<void> {
  const { name, payload } = readEvent();
  if (!TRUSTED_EVENTS.includes(name)) {
    throw new InputError(
      `Only ${TRUSTED_EVENTS.join(", ")} may start a verification, since only they run the default branch's workflow.`,
    );
  }
  // A pull request can forge this title, but it only chooses what to look for. The facts come from the API.
  const isPush = signalEvent.safeParse(payload).data?.workflow_run.display_title.startsWith("labeled") === false;
  if (isPush && !verifiesPulls()) return info("`verify_pulls` is off, so a push starts nothing.");

  const { repo } = await signIn();
  const commented = commentEvent.safeParse(payload).data?.issue.number;
  const target = commented === undefined ? targetOf(name, payload) : ({ kind: "pull", number: commented } as const);
  for (const number of target ? await pullsOf({ repo, checkMode: { kind: "status" } }, target) : []) {
    const authorised = await authoriseVerify(repo, number, isPush);
    if (!authorised) continue;
    setOutput("verify-request", authorised.request);
    if (authorised.refusal === undefined) setOutput("sandbox", authorised.config.run.sandbox === "auto");
    else setOutput("problem", authorised.refusal);
    return info(printable(authorised.refusal ?? `Verifying pull request ${number} at ${authorised.request.head}.`));
  }
  info("There is nothing to verify.");
}

export async function verifyRunJob(): Promise<void> {
  try {
    const proof = await runTests();
    setOutput("verify-result", resultOf(proof));
    info(printable(renderProofText(proof)));
  } catch (error) {
    if (error instanceof InputError || error instanceof GitHubError) setOutput("problem", shortText(error.message));
    throw error;
  }
}

/** The tests are never given the runner's token, but outside the sandbox they could take it from this process. */
function canSaveCaches(): boolean {
  const { ACTIONS_RUNTIME_TOKEN: token, ACTIONS_CACHE_MODE: mode } = process.env;
  return Boolean(token) && mode !== "none" && mode !== "read";
}

async function runTests(): Promise<ChangeProof> {
  if (getInput("private-key") !== "")
    throw new InputError("The job that runs the tests must not hold the App's key. Remove `private-key` from it.");
  const timeLimitMinutes = readMinutes();
  const { base, head, fork, configCommit } = parseVerifyRequest(getInput("verify-request"));
  if (base === null) throw new InputError("The first job refused this run.");
  const { repo, token } = await signIn();
  const { config } = await projectAt(repo, configCommit);
  if (!config.ok) throw new InputError(config.problems);
  if (config.value.run.sandbox !== "auto") {
    if (fork) throw new InputError(FORK_NEEDS_SANDBOX);
    if (canSaveCaches()) {
      throw new InputError(
        `With \`run.sandbox\` off, the tests could save a cache that other workflows restore: the runner's ACTIONS_CACHE_MODE is ${process.env.ACTIONS_CACHE_MODE || "not set"}. Turn the sandbox on, or add \`cache-mode: none\` to the job \`run\` in swarm-verify.yml.`,
      );
    }
  }

  const checkout = join(workflowVariable("RUNNER_TEMP"), "swarmgate", "source.git");
  await isolatedGit(["init", "--quiet", "--bare", "--template=", checkout]);
  await new Remote(`${webUrl()}.git`, token, process.env).fetch(checkout, [base, head]);

  const cancel = new AbortController();
  for (const name of ["SIGINT", "SIGTERM"])
    process.on(name, () => cancel.abort(new InputError("The workflow run was cancelled.")));
  return verifyChange({
    checkout,
    config: config.value,
    env: process.env,
    progress: plainProgress(process.stdout),
    signal: cancel.signal,
    base,
    head,
    timeLimitMinutes,
  });
}

export async function verifyPublishJob(): Promise<void> {
  const request = parseVerifyRequest(getInput("verify-request"));
  const { repo } = await signIn();
  const markdown = await publishVerify(repo, request, {
    result: getInput("verify-result"),
    problem: getInput("problem"),
    workflowRun: Number(workflowVariable("GITHUB_RUN_ID")),
    settleMs: SETTLE_MS,
  });
  await summary.addRaw(markdown).write();
}
