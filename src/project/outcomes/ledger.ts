import * as z from "zod";
import type { Outcome } from "../../plan/routing/memory.ts";
import type { FileText } from "../../text/files.ts";

// The file on Swarmgate's own branch. Users keep it, so its format has a version.

export const LEDGER_PATH = "outcomes.json";

/** Older outcomes weigh little, and stay in the branch's history. */
const MAX_ENTRIES = 1000;

const entrySchema = z.object({
  run: z.string(),
  date: z.iso.date(),
  agent: z.string(),
  task_type: z.string(),
  outcome: z.enum(["success", "partial", "failed"]),
});
const ledgerSchema = z.object({ version: z.literal(1), outcomes: z.array(entrySchema) });

export type Entry = z.output<typeof entrySchema>;

/** Undefined for a file that is damaged or from a later release, which must then be left as it is. */
export function parseLedger(content: FileText | undefined): Entry[] | undefined {
  if (content === undefined) return [];
  try {
    return ledgerSchema.parse(JSON.parse(String(content))).outcomes;
  } catch {
    return undefined;
  }
}

export function outcomesOf(content: FileText | undefined): Outcome[] {
  return (parseLedger(content) ?? []).map(({ run: _run, date, ...rest }) => ({ ...rest, date: new Date(date) }));
}

/** The file's text with this as the run's outcome, a line to an entry. Undefined if it says so already. */
export function withEntry(entries: readonly Entry[], entry: Entry): string | undefined {
  if (entries.some(({ run, outcome }) => run === entry.run && outcome === entry.outcome)) return undefined;
  const kept = [...entries.filter(({ run }) => run !== entry.run), entry].slice(-MAX_ENTRIES);
  return `{ "version": 1, "outcomes": [\n${kept.map((one) => JSON.stringify(one)).join(",\n")}\n] }\n`;
}
