import { LRUCache } from "lru-cache";
import type { Probot } from "probot";
import { type Client, Repo } from "../github/repo.ts";
import { GitHubError, RateLimitError } from "../github/retry.ts";
import { handleEvent } from "../handle-event.ts";
import type { Metrics } from "./metrics.ts";
import type { Ending, Job } from "./queue/queue.ts";

const MIN_PAUSE_MS = 5000;
/** GitHub's limits are by the hour, so a longer wait means a wrong clock. */
const MAX_PAUSE_MS = 3600_000;

/** Does one job with the shared handlers. Other pull requests that it turns up go to `add`, each to its own turn. */
export function worker(
  probot: Probot,
  metrics: Metrics,
  add: (job: Job) => Promise<void>,
): (job: Job) => Promise<Ending> {
  const clients = new LRUCache<number, Client>({ max: 200, fetchMethod: (installation) => probot.auth(installation) });
  const errorsOf = async (job: Job): Promise<readonly unknown[]> => {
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
    const stop = metrics.jobs.startTimer({ kind: job.target.kind });
    const errors = await errorsOf(job).catch((error: unknown) => [error]);
    for (const err of errors) probot.log.error({ ...job, err }, "Failed");
    const ending = endingOf(errors);
    stop({ ending: typeof ending === "object" ? "rate_limited" : ending });
    return ending;
  };
}

function endingOf(errors: readonly unknown[]): Ending {
  const limit = errors.find((error) => error instanceof RateLimitError);
  if (limit) return { pauseMs: Math.ceil(Math.min(Math.max(limit.waitMs, MIN_PAUSE_MS), MAX_PAUSE_MS)) };
  if (errors.length === 0) return "done";
  return errors.every((error) => error instanceof GitHubError && error.status !== undefined) ? "failed" : "retry";
}
