import * as z from "zod";
import type { Outcome } from "../../plan/routing/memory.ts";
import type { FileText } from "../../text/files.ts";

// The format of outcomes.json on the branch swarmgate/outcomes. It outlives upgrades, so it has a version.

export const OUTCOMES_FILE = "outcomes.json";

/** Older entries are dropped. They have little weight in scores, and remain in the branch's history. */
const MAX_ENTRIES = 1000;

const entrySchema = z.object({
  run: z.string(),
  date: z.iso.date(),
  agent: z.string(),
  task_type: z.string(),
  outcome: z.enum(["success", "partial", "failed"]),
});
const outcomesFileSchema = z.object({ version: z.literal(1), outcomes: z.array(entrySchema) });

export type OutcomeEntry = z.output<typeof entrySchema>;

/** Undefined for a file that is damaged or from a later release, which must then be left as it is. */
export function parseOutcomesFile(content: FileText | undefined): OutcomeEntry[] | undefined {
  if (content === undefined) return [];
  try {
    return outcomesFileSchema.parse(JSON.parse(String(content))).outcomes;
  } catch {
    return undefined;
  }
}

export function parseOutcomes(content: FileText | undefined): Outcome[] {
  return (parseOutcomesFile(content) ?? []).map(({ run: _run, date, ...rest }) => ({ ...rest, date: new Date(date) }));
}

/** The file's new text, one entry on each line, with this entry as its run's outcome. Undefined if nothing changes. */
export function withEntry(entries: readonly OutcomeEntry[], entry: OutcomeEntry): string | undefined {
  if (entries.some(({ run, outcome }) => run === entry.run && outcome === entry.outcome)) return undefined;
  const kept = [...entries.filter(({ run }) => run !== entry.run), entry].slice(-MAX_ENTRIES);
  return `{ "version": 1, "outcomes": [\n${kept.map((one) => JSON.stringify(one)).join(",\n")}\n] }\n`;
}
