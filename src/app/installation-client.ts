import type { ProbotOctokit } from "probot";
import type { Client } from "../github/connect.ts";
import { failAtRateLimits, isGraphqlRequest, RateLimitError } from "../github/retry.ts";
import type { Wait } from "./queue/queue.ts";

/** GitHub asks for a minute's pause if a limit names no time. */
const DEFAULT_PAUSE_MS = 60_000;
/** GitHub's limits are by the hour, so a longer wait means a wrong clock. */
const MAX_PAUSE_MS = 3600_000;

/** How long to send nothing after a rate limit. */
export function pauseFor({ waitMs }: { readonly waitMs: number }): number {
  return waitMs > 0 ? Math.ceil(Math.min(waitMs, MAX_PAUSE_MS)) : DEFAULT_PAUSE_MS;
}

/**
 * One installation's client, and the rate limits that it has met. It never waits for a limit, because its job would keep
 * a place that other installations need. The queue does the waiting.
 */
export class InstallationClient {
  readonly octokit: Client;
  readonly #limitedUntil = { all: 0, graphql: 0 };

  constructor(octokit: ProbotOctokit) {
    this.octokit = octokit;
    failAtRateLimits(octokit, (limit) => {
      const api = limit.onlyGraphql ? "graphql" : "all";
      this.#limitedUntil[api] = Math.max(this.#limitedUntil[api], Date.now() + pauseFor(limit));
    });
    octokit.hook.before("request", (options) => {
      const waitMs = this.#limitedUntil.graphql - Date.now();
      if (waitMs > 0 && isGraphqlRequest(options)) throw new RateLimitError("GraphQL's points are spent.", waitMs);
    });
  }

  /**
   * What a job must wait for, if a limit has applied at any moment since `time`.
   *
   * GraphQL's limit does not pause the installation. An event's job should still start, fail to read, and so reset a
   * passing check to pending through REST.
   */
  waitSince(time: number): Wait | undefined {
    const { all, graphql } = this.#limitedUntil;
    const timeLeft = (until: number): number => Math.max(1, until - Date.now());
    if (all > time) return { pauseMs: timeLeft(all) };
    return graphql > time ? { delayMs: timeLeft(graphql) } : undefined;
  }
}
