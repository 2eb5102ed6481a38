import { LRUCache } from "lru-cache";
import { filesAt } from "../../github/files.ts";
import { commitOutcomes, OUTCOMES_BRANCH, readOutcomesTip } from "../../github/outcomes-branch.ts";
import type { Repo } from "../../github/repo.ts";
import { GitHubError } from "../../github/retry.ts";
import type { Outcome } from "../../plan/routing/memory.ts";
import type { Oid } from "../../primitives.ts";
import type { FileText } from "../../text/files.ts";
import { OUTCOMES_FILE, type OutcomeEntry, parseOutcomes, parseOutcomesFile, withEntry } from "./outcomes-file.ts";

const MAX_TRIES = 5;

const cache = new LRUCache<string, Outcome[]>({ maxSize: 100_000, sizeCalculation: ({ length }) => length + 1 });

async function readOutcomesFile(repo: Repo, tip: Oid | null): Promise<FileText | undefined> {
  return tip === null ? undefined : (await filesAt(repo, tip)([OUTCOMES_FILE])).get(OUTCOMES_FILE);
}

export async function recordedOutcomes(repo: Repo, tip: Oid | null): Promise<Outcome[]> {
  const key = `${repo.fullName}@${tip}`;
  const outcomes = cache.get(key) ?? parseOutcomes(await readOutcomesFile(repo, tip));
  cache.set(key, outcomes);
  return outcomes;
}

/** Replaces the run's earlier outcome, if any. Concurrent updates are safe: the branch is only ever fast-forwarded. */
export async function recordOutcome(repo: Repo, entry: Omit<OutcomeEntry, "date">, now: Date): Promise<void> {
  await append(repo, entry, now).catch((error: unknown) => {
    if (!(error instanceof GitHubError) || error.status !== 403) throw error;
    throw new GitHubError(
      "The outcome could not be recorded. Give the job or the App `contents: write`, or set `memory: false`.",
    );
  });
}

async function append(repo: Repo, entry: Omit<OutcomeEntry, "date">, now: Date): Promise<void> {
  for (let count = 0; count < MAX_TRIES; count++) {
    const tip = await readOutcomesTip(repo);
    const entries = parseOutcomesFile(await readOutcomesFile(repo, tip));
    if (!entries)
      throw new GitHubError(
        `${OUTCOMES_FILE} on ${OUTCOMES_BRANCH} is damaged, or from a later Swarmgate. It was left as it is.`,
      );
    const text = withEntry(entries, { ...entry, date: now.toISOString().slice(0, 10) });
    if (
      text === undefined ||
      (await commitOutcomes(repo, tip, OUTCOMES_FILE, text, `Record run ${entry.run}: ${entry.outcome}`))
    )
      return;
  }
  throw new GitHubError(
    `The outcome could not be recorded: ${OUTCOMES_BRANCH} keeps moving, or a ruleset protects it.`,
  );
}
