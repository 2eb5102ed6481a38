import { LRUCache } from "lru-cache";
import { OUTCOMES_BRANCH } from "../../github/outcomes-branch.ts";
import { readRecordFile, updateRecordFile } from "../../github/record-branch.ts";
import type { Repo } from "../../github/repo.ts";
import { GitHubError, RateLimitError } from "../../github/retry.ts";
import type { Outcome } from "../../plan/routing/memory.ts";
import type { Oid } from "../../primitives.ts";
import { OUTCOMES_FILE, type OutcomeEntry, parseOutcomes, parseOutcomesFile, withEntry } from "./outcomes-file.ts";

const cache = new LRUCache<string, Outcome[]>({ maxSize: 100_000, sizeCalculation: ({ length }) => length + 1 });

export async function recordedOutcomes(repo: Repo, tip: Oid | null): Promise<Outcome[]> {
  const key = `${repo.fullName}@${tip}`;
  const outcomes = cache.get(key) ?? parseOutcomes(await readRecordFile(repo, tip, OUTCOMES_FILE));
  cache.set(key, outcomes);
  return outcomes;
}

/** Replaces the run's earlier outcome, if any. */
export async function recordOutcome(repo: Repo, entry: Omit<OutcomeEntry, "date">, now: Date): Promise<void> {
  await append(repo, entry, now).catch((error: unknown) => {
    if (!(error instanceof GitHubError) || error instanceof RateLimitError) throw error;
    throw new GitHubError(`The outcome could not be recorded. ${error.message} To record none, set \`memory: false\`.`);
  });
}

export function outcomeMessage(run: string, outcome: OutcomeEntry["outcome"]): string {
  return `Record run ${run}: ${outcome}`;
}

async function append(repo: Repo, entry: Omit<OutcomeEntry, "date">, now: Date): Promise<void> {
  await updateRecordFile(repo, {
    branch: OUTCOMES_BRANCH,
    path: OUTCOMES_FILE,
    message: outcomeMessage(entry.run, entry.outcome),
    edit(content) {
      const entries = parseOutcomesFile(content);
      if (entries) return withEntry(entries, { ...entry, date: now.toISOString().slice(0, 10) });
      throw new GitHubError(
        `${OUTCOMES_FILE} on ${OUTCOMES_BRANCH} is damaged, or from a later Swarmgate. It was left as it is.`,
      );
    },
  });
}
