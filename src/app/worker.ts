import { LRUCache } from "lru-cache";
import type { Probot } from "probot";
import * as z from "zod";
import type { Client } from "../github/connect.ts";
import { readAllPages } from "../github/replies.ts";
import { Repo } from "../github/repo.ts";
import { GitHubError, RateLimitError } from "../github/retry.ts";
import { handleEvent } from "../handle-event.ts";
import { InstallationClient } from "./installation-client.ts";
import type { Metrics } from "./metrics.ts";
import type { Job, JobResult, RepositoryJob } from "./queue/queue.ts";

/**
 * Returns the function that runs one job, with the handler that the Action uses too. If a job finds more to look at, as
 * a sweep does, it passes each to `add` as a new job.
 */
export function createWorker(
  probot: Probot,
  metrics: Metrics,
  add: (job: Job) => Promise<void>,
): (job: Job) => Promise<JobResult> {
  const clients = new LRUCache<number, InstallationClient>({
    max: 200,
    fetchMethod: async (installation) => new InstallationClient(await probot.auth(installation)),
  });

  const handleTarget = async (client: Client, job: RepositoryJob): Promise<readonly unknown[]> => {
    const { installation, repository, target } = job;
    const repo = new Repo(client, repository);
    const defer = (number: number): Promise<void> => add({ ...job, target: { kind: "pull", number } });
    const { results, errors } = await handleEvent({ repo, checkMode: { kind: "check_run" }, defer }, target);
    for (const { number, verdict } of results) {
      metrics.verdicts.inc({ state: verdict.state });
      probot.log.info({ installation, repository, number, state: verdict.state }, "Judged");
    }
    return errors;
  };

  const queueSweeps = async (client: Client, installation: number): Promise<readonly unknown[]> => {
    for (const repository of await readUnarchivedRepositories(client)) {
      await add({ installation, repository, target: { kind: "sweep" }, background: true });
    }
    return [];
  };

  const runJob = async (job: Job): Promise<JobResult> => {
    const startedAt = Date.now();
    const client = await clients.forceFetch(job.installation);
    // Nothing says that a sweep's pull request has changed, so a limit that is already known need not reset its check.
    const knownWait = job.background ? client.waitSince(startedAt) : undefined;
    if (knownWait) return knownWait;
    const errors = await (job.repository === undefined
      ? queueSweeps(client.octokit, job.installation)
      : handleTarget(client.octokit, job)
    ).catch((error: unknown) => [error]);
    logErrors(job, errors);
    // A limit counts even if no error shows it, because a plan leaves out what it could not read.
    return client.waitSince(startedAt) ?? resultOf(errors);
  };

  const logErrors = (job: Job, errors: readonly unknown[]): void => {
    for (const err of errors) {
      if (err instanceof RateLimitError) probot.log.warn({ ...job, err }, "Rate limited");
      else probot.log.error({ ...job, err }, "Failed");
    }
  };

  return async (job) => {
    const stopTimer = metrics.jobs.startTimer({ kind: job.target.kind });
    const result = await runJob(job).catch((error: unknown) => {
      logErrors(job, [error]);
      return "retry" as const;
    });
    stopTimer({ ending: typeof result === "object" ? "rate_limited" : result });
    return result;
  };
}

function resultOf(errors: readonly unknown[]): JobResult {
  if (errors.length === 0) return "done";
  return errors.every((error) => error instanceof GitHubError && error.status !== undefined) ? "failed" : "retry";
}

/** An archived repository is read-only, so no check can be posted there. */
async function readUnarchivedRepositories(octokit: Client): Promise<string[]> {
  const schema = z
    .object({ repositories: z.array(z.object({ full_name: z.string(), archived: z.boolean().default(false) })) })
    .transform(({ repositories }) => repositories);
  const repositories = await readAllPages(octokit, octokit.rest.apps.listReposAccessibleToInstallation, {}, schema);
  return repositories.flatMap(({ full_name, archived }) => (archived ? [] : full_name));
}
