import { LRUCache } from "lru-cache";
import { filesAt } from "../../github/files.ts";
import { commitOutcomes, OUTCOMES_BRANCH, readOutcomesTip } from "../../github/outcomes-branch.ts";
import type { Repo } from "../../github/repo.ts";
import { GitHubError } from "../../github/retry.ts";
import type { Outcome } from "../../plan/routing/memory.ts";
import type { Oid } from "../../primitives.ts";
import type { FileText } from "../../text/files.ts";
import { type Entry, LEDGER_PATH, outcomesOf, parseLedger, withEntry } from "./ledger.ts";

const MAX_TRIES = 5;

const read = new LRUCache<string, Outcome[]>({ maxSize: 100_000, sizeCalculation: ({ length }) => length + 1 });

async function ledgerAt(repo: Repo, tip: Oid | null): Promise<FileText | undefined> {
  return tip === null ? undefined : (await filesAt(repo, tip)([LEDGER_PATH])).get(LEDGER_PATH);
}

export async function recordedOutcomes(repo: Repo, tip: Oid | null): Promise<Outcome[]> {
  const key = `${repo.fullName}@${tip}`;
  const outcomes = read.get(key) ?? outcomesOf(await ledgerAt(repo, tip));
  read.set(key, outcomes);
  return outcomes;
}

/** A run has one outcome, its latest. Two writers never lose each other's, since the branch only moves forward. */
export async function recordOutcome(repo: Repo, entry: Omit<Entry, "date">, now: Date): Promise<void> {
  await append(repo, entry, now).catch((error: unknown) => {
    if (!(error instanceof GitHubError) || error.status !== 403) throw error;
    throw new GitHubError(
      "The outcome could not be recorded. Give the job or the App `contents: write`, or set `memory: false`.",
    );
  });
}

async function append(repo: Repo, entry: Omit<Entry, "date">, now: Date): Promise<void> {
  for (let count = 0; count < MAX_TRIES; count++) {
    const tip = await readOutcomesTip(repo);
    const entries = parseLedger(await ledgerAt(repo, tip));
    if (!entries)
      throw new GitHubError(
        `${LEDGER_PATH} on ${OUTCOMES_BRANCH} is damaged, or from a later Swarmgate. It was left as it is.`,
      );
    const text = withEntry(entries, { ...entry, date: now.toISOString().slice(0, 10) });
    if (
      text === undefined ||
      (await commitOutcomes(repo, tip, LEDGER_PATH, text, `Record run ${entry.run}: ${entry.outcome}`))
    )
      return;
  }
  throw new GitHubError(
    `The outcome could not be recorded: ${OUTCOMES_BRANCH} keeps moving, or a ruleset protects it.`,
  );
}
