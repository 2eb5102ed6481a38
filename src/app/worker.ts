import { LRUCache } from "lru-cache";
import type { Probot } from "probot";
import type { Client } from "../github/connect.ts";
import { Repo } from "../github/repo.ts";
import { GitHubError, RateLimitError } from "../github/retry.ts";
import { handleEvent } from "../handle-event.ts";
import type { Metrics } from "./metrics.ts";
import type { Job, JobResult } from "./queue/queue.ts";

const MIN_PAUSE_MS = 5000;
/** GitHub's limits are by the hour, so a longer wait means a wrong clock. */
const MAX_PAUSE_MS = 3600_000;

/**
 * Returns the function that runs one job, with the handler that the Action uses too. If a job finds other pull requests
 * to judge, as a sweep does, it passes each to `add` as a new job.
 */
export function createWorker(
  probot: Probot,
  metrics: Metrics,
  add: (job: Job) => Promise<void>,
): (job: Job) => Promise<JobResult> {
  const clients = new LRUCache<number, Client>({ max: 200, fetchMethod: (installation) => probot.auth(installation) });
  const runJob = async (job: Job): Promise<readonly unknown[]> => {
    const { installation, repository, target } = job;
    const repo = new Repo(await clients.forceFetch(installation), repository);
    const defer = (number: number): Promise<void> => add({ ...job, target: { kind: "pull", number } });
    const { results, errors } = await handleEvent({ repo, checkMode: { kind: "check_run" }, defer }, target);
    for (const { number, verdict } of results) {
      metrics.verdicts.inc({ state: verdict.state });
      probot.log.info({ installation, repository, number, state: verdict.state }, "Judged");
    }
    return errors;
  };

  return async (job) => {
    const stopTimer = metrics.jobs.startTimer({ kind: job.target.kind });
    const errors = await runJob(job).catch((error: unknown) => [error]);
    for (const err of errors) probot.log.error({ ...job, err }, "Failed");
    const result = jobResult(errors);
    stopTimer({ ending: typeof result === "object" ? "rate_limited" : result });
    return result;
  };
}

function jobResult(errors: readonly unknown[]): JobResult {
  const limit = errors.find((error) => error instanceof RateLimitError);
  if (limit) return { pauseMs: Math.ceil(Math.min(Math.max(limit.waitMs, MIN_PAUSE_MS), MAX_PAUSE_MS)) };
  if (errors.length === 0) return "done";
  return errors.every((error) => error instanceof GitHubError && error.status !== undefined) ? "failed" : "retry";
}
