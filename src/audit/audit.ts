import { setTimeout as sleep } from "node:timers/promises";
import { detectCheckMode } from "../github/check.ts";
import { runWithLookups } from "../github/lazy-lookups.ts";
import { type MergedPull, readMergedPulls } from "../github/merged-pulls.ts";
import type { Repo } from "../github/repo.ts";
import { GitHubError, RateLimitError } from "../github/retry.ts";
import type { Connection } from "../github/schemas.ts";
import { readSnapshot } from "../github/snapshot.ts";
import type { Time } from "../primitives.ts";
import { judgeMerge } from "../pull-flow/merged/judge-merge.ts";
import { createSharedReads } from "../pull-flow/merged/shared-reads.ts";
import { type AuditRow, judgedRow, unreadRow } from "./row.ts";

/** GitHub asks for a minute's pause when a rate limit names no time. */
const MIN_WAIT_MS = 60_000;
/** Allows for a clock that is ahead of GitHub's. */
const WAIT_MARGIN_MS = 2000;
/** For one step. A limit that outlasts this many waits is being used up by somebody else. */
const MAX_WAITS = 5;

export interface AuditOptions {
  readonly since?: Time;
  /** The text of a config to judge by, in place of the repository's own. */
  readonly proposedConfig?: string;
  readonly progress: (message: string) => void;
  readonly wait?: (ms: number) => Promise<unknown>;
}

/** One row for each merged pull request, newest first. @throws GitHubError if they cannot be listed. */
export async function audit(repo: Repo, options: AuditOptions): Promise<AuditRow[]> {
  const { proposedConfig, progress } = options;
  const shared = createSharedReads(repo);
  const readRow = async (pull: MergedPull): Promise<AuditRow> => {
    const checkMode = await detectCheckMode(repo, pull.headRefOid);
    const snapshot = await readSnapshot(repo, checkMode, pull.number);
    const { merge } = snapshot.pullState;
    if (!merge) throw new GitHubError("GitHub lists it as merged, but shows no merge.");
    const judged = await judgeMerge({ repo, checkMode }, snapshot, merge, { shared, proposedConfig });
    return runWithLookups(() => judgedRow(pull, judged));
  };

  const pulls = await listMerged(repo, options);
  const rows: AuditRow[] = [];
  // One at a time, as GitHub asks, to stay clear of its secondary rate limits.
  for (const pull of pulls) {
    const row = await waitingAtRateLimits(() => readRow(pull), options).catch((error: unknown) =>
      unreadRow(pull, error instanceof Error ? error.message : String(error)),
    );
    rows.push(row);
    progress(`[${rows.length}/${pulls.length}] #${row.number} ${row.outcome}`);
  }
  return rows;
}

async function listMerged(repo: Repo, options: AuditOptions): Promise<MergedPull[]> {
  const { since = Number.NEGATIVE_INFINITY, progress } = options;
  const found = new Map<number, MergedPull>();
  const readPagesUpdatedSince = async (time: Time): Promise<number> => {
    let after: string | null = null;
    for (let pages = 1; ; pages++) {
      const readPage = (): Promise<Connection<MergedPull>> => readMergedPulls(repo, after);
      const { nodes, pageInfo } = await waitingAtRateLimits(readPage, options);
      for (const pull of nodes) if (pull.mergedAt >= since) found.set(pull.number, pull);
      if (!pageInfo.hasNextPage || nodes.some(({ updatedAt }) => updatedAt < time)) return pages;
      after = pageInfo.endCursor;
      progress(`Listing merged pull requests: ${found.size} so far`);
    }
  };
  // A merge updates its pull request, so none that was last updated before `since` can have been merged after it.
  if ((await readPagesUpdatedSince(since)) > 1) {
    // One that got a comment meanwhile has jumped to the front, past the pages that were being read.
    await readPagesUpdatedSince([...found.values()].reduce((latest, pull) => Math.max(latest, pull.updatedAt), since));
  }
  return [...found.values()].toSorted((a, b) => b.mergedAt - a.mergedAt || b.number - a.number);
}

async function waitingAtRateLimits<T>(step: () => Promise<T>, { progress, wait = sleep }: AuditOptions): Promise<T> {
  for (let waits = 0; ; waits++) {
    try {
      return await step();
    } catch (error) {
      if (!(error instanceof RateLimitError) || waits === MAX_WAITS) throw error;
      const waitMs = Math.max(error.waitMs, MIN_WAIT_MS);
      progress(`GitHub's rate limit is reached. Waiting ${Math.ceil(waitMs / 60_000)} min.`);
      await wait(waitMs + WAIT_MARGIN_MS);
    }
  }
}
