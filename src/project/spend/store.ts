import { filesAt } from "../../github/files.ts";
import { readRecordTip, updateRecordFile } from "../../github/record-branch.ts";
import type { Repo } from "../../github/repo.ts";
import { parseSpendFile, pathOf, SPEND_BRANCH, type SpendEntry, withSpendEntry } from "./spend-file.ts";

const MONTH = /^\d{4}-(?:0[1-9]|1[0-2])$/;

/**
 * The entries of each month that has any, oldest first. A record that does not exist yet is empty.
 * @param onlyMonth such as `2026-12`. Damage in another month then does not matter.
 * @throws InputError or GitHubError if the record cannot be read.
 */
export async function readSpend(repo: Repo, onlyMonth?: string): Promise<Map<string, SpendEntry[]>> {
  const months = new Map<string, SpendEntry[]>();
  const tip = await readRecordTip(repo, SPEND_BRANCH);
  if (!tip) return months;
  const names = tip.tree.entries.map(({ name }) => name);
  for (const month of names.filter((name) => (onlyMonth ? name === onlyMonth : MONTH.test(name))).sort()) {
    const files = await filesAt(repo, tip.oid)([month]);
    const entries = [...files].flatMap(([path, content]) => parseSpendFile(path, content));
    if (entries.length > 0) months.set(month, entries);
  }
  return months;
}

/** It has no `#`, so that GitHub adds no mention of the commit to the issue. */
export function spendMessage(run: string): string {
  return `Record the spend of run ${run}`;
}

/** Adds the entry, unless it is there already. @throws InputError or GitHubError, with what to do. */
export async function recordSpend(repo: Repo, entry: SpendEntry): Promise<void> {
  const path = pathOf(entry);
  await updateRecordFile(repo, {
    branch: SPEND_BRANCH,
    path,
    message: spendMessage(entry.run),
    edit: (content) => withSpendEntry(content === undefined ? [] : parseSpendFile(path, content), entry),
  });
}
