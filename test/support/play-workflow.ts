import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { startAction, workflow } from "./action-process.ts";
import { conditionHolds, interpolate, interpolateAll } from "./expressions.ts";
import { STEPS } from "./standard-actions.mjs";

export type PlayOptions = {
  secrets?: Record<string, string>;
  vars?: Record<string, string>;
  /** A parsed workflow to play in place of the template of that name. */
  file?: object;
  /** Changes the workflow, as its owner might. */
  edit?: (workflow) => void;
  /** Called before a job starts. Returning "lost" ends the job with no step run, as when its machine dies. */
  before?: Record<string, () => unknown>;
  /** Interrupts the Action in a job, as cancelling the workflow run does. */
  cancel?: Record<string, AbortSignal>;
  /** Called with each line that the Action prints. */
  onLine?: (line: string, job: string) => void;
};

/**
 * Plays a file of workflows/ without act, following its conditions, inputs and outputs. Each job gets
 * empty folders, and a token that has its `permissions` and ends with it. The built Action runs as a process.
 * Shell steps, which install programs, are not run.
 */
export async function playWorkflow(github, repo, name: string, event, options: PlayOptions = {}) {
  const file = options.file ?? workflow(name);
  options.edit?.(file);
  const id = repo.actions.startRun(`${name}.yml`, { event: event.name });
  const { secrets = {}, vars = {} } = options;
  const context = { event: event.payload, event_name: event.name, run_id: String(id), ref_name: "main" };
  const contexts = { github: context, secrets, vars, inputs: event.payload.inputs ?? {} };
  const jobs = {};
  for (const [key, job] of Object.entries(file.jobs)) {
    const needs = Object.fromEntries([job.needs ?? []].flat().map((other) => [other, jobs[other]]));
    const state = Object.values(needs).find(({ result }) => result !== "success")?.result ?? "success";
    if (!conditionHolds(job.if, { ...contexts, needs }, state)) jobs[key] = { result: "skipped", outputs: {}, log: "" };
    else if ((await options.before?.[key]?.()) === "lost") jobs[key] = { result: "failure", outputs: {}, log: "" };
    else {
      const run = { github, repo, event, id, name, onLine: (line) => options.onLine?.(line, key) };
      jobs[key] = await playJob(run, job, { ...contexts, needs }, options.cancel?.[key]);
    }
  }
  const results = Object.fromEntries(Object.entries(jobs).map(([key, { result }]) => [key, result]));
  const log = Object.entries(jobs).map(([key, job]) => `[${key}]\n${job.log}`);
  return { id, jobs, results, log: log.join("\n"), group: interpolate(file.concurrency?.group ?? "", contexts) };
}

async function playJob({ github, repo, event, id, name, onLine }, job, outer, cancelSignal) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "runner-")));
  const [HOME, RUNNER_TEMP, GITHUB_WORKSPACE] = ["home", "temp", "work"].map((folder) => join(root, folder));
  for (const folder of [HOME, RUNNER_TEMP, GITHUB_WORKSPACE]) mkdirSync(folder);
  const token = repo.actionsToken(job.permissions ?? {});
  const env = {
    ...{ PATH: process.env.PATH, HOME, RUNNER_TEMP, GITHUB_WORKSPACE, CI: "true", GITHUB_ACTIONS: "true" },
    ...{ GITHUB_API_URL: github.url, GITHUB_SERVER_URL: github.url, GITHUB_REPOSITORY: repo.fullName },
    ...{ GITHUB_RUN_ID: String(id), GITHUB_RUN_ATTEMPT: "1" },
    ...{ GITHUB_REF: "refs/heads/main", GITHUB_REF_NAME: "main", GITHUB_SHA: repo.tip() },
    GITHUB_WORKFLOW_REF: `${repo.fullName}/.github/workflows/${name}.yml@refs/heads/main`,
  };
  const contexts = { ...outer, github: { ...outer.github, token }, runner: { temp: RUNNER_TEMP }, steps: {} };
  const played = { result: "success", log: "", summary: "" };

  async function play(step) {
    const inputs = interpolateAll(step.with, contexts);
    const standard = step.uses.startsWith("actions/") && basename(step.uses).split("@")[0];
    if (standard) return STEPS[standard](standard === "checkout" ? { token, ...inputs } : inputs, env);
    const variables = { ...env, ...interpolateAll(step.env, contexts) };
    const { exitCode, log, summary, outputs } = await startAction(event, { token, ...inputs }, variables, {
      onLine,
      cancelSignal,
    });
    Object.assign(played, { log: `${played.log}${log}\n`, summary: played.summary + summary });
    if (exitCode !== 0) played.result = "failure";
    return outputs;
  }

  for (const step of job.steps) {
    if (step.run || !conditionHolds(step.if, contexts, played.result)) continue;
    const outputs = await play(step).catch((error) => {
      played.log += `${step.uses}: ${error.message}\n`;
      if (!step["continue-on-error"]) played.result = "failure";
    });
    if (step.id) contexts.steps[step.id] = { outputs };
  }
  github.revoke(token);
  rmSync(root, { recursive: true, force: true });
  return { ...played, outputs: interpolateAll(job.outputs, contexts) };
}
