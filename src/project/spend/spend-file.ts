import * as z from "zod";
import { type FileText, MAX_FILE_BYTES, textOf } from "../../text/files.ts";
import { InputError } from "../../text/input-error.ts";
import { quoteKeyPath } from "../../text/key-path.ts";

// The format of the spend record: one file for each UTC day, such as 2026-12/29.json. It outlives upgrades, so it has
// a version.

export const SPEND_BRANCH = "swarmgate/spend";
const VERSION = 1;

const dollars = z.number().min(0).max(1e9);

/** One part of a run: what one `run` job spent. Keys that a later release adds are kept when the file is rewritten. */
const entrySchema = z.looseObject({
  id: z.string(),
  /** The same for every part of a resumed run. */
  run: z.string(),
  /** When the part began. */
  at: z.iso.datetime(),
  kind: z.string(),
  /** The issue or pull request that had the label. */
  number: z.int(),
  requester: z.string(),
  recipe: z.string(),
  status: z.string(),
  tokens: z.int().min(0),
  cost_usd: dollars,
  /** What the cap counts for a job that gave no credible figure. */
  assumed_usd: dollars.optional(),
  /** The cost leaves out tokens that have no known price. */
  unpriced: z.boolean().optional(),
});
const fileSchema = z.object({ version: z.literal(VERSION), parts: z.array(entrySchema) });

export type SpendEntry = z.output<typeof entrySchema>;

export const monthOf = (isoTime: string): string => isoTime.slice(0, 7);
export const pathOf = ({ at }: SpendEntry): string => `${monthOf(at)}/${at.slice(8, 10)}.json`;

/** @throws InputError if the file is damaged or from a later release. It must then be left as it is. */
export function parseSpendFile(path: string, content: FileText): SpendEntry[] {
  const file = `\`${path}\` on the branch \`${SPEND_BRANCH}\``;
  const damaged = (what: string): InputError => new InputError(`${file} ${what}. Correct it, or revert its last edit.`);
  if (typeof content !== "string") throw damaged(`is past the limit of ${MAX_FILE_BYTES / 1000} kB`);
  let value: unknown;
  try {
    value = JSON.parse(textOf(path, content).replace(/^\uFEFF/, ""));
  } catch {
    throw damaged("is not JSON in UTF-8");
  }
  const version = z.object({ version: z.int() }).safeParse(value).data?.version;
  if (version !== undefined && version > VERSION)
    throw new InputError(`${file} is in format ${version}. Upgrade Swarmgate to read it.`);
  const { data, error } = fileSchema.safeParse(value);
  if (data) return data.parts;
  const keys = error.issues[0]?.path ?? [];
  throw damaged(`has a missing or wrong ${quoteKeyPath(keys.length > 0 ? keys : ["version"])}`);
}

/**
 * The file's new text, with one entry on each line. Undefined if the part is there already, so that a job that is
 * re-run neither counts it twice nor undoes a person's correction.
 */
export function withSpendEntry(entries: readonly SpendEntry[], entry: SpendEntry): string | undefined {
  if (entries.some(({ id }) => id === entry.id)) return undefined;
  const lines = [...entries, entry].map((one) => JSON.stringify(one));
  const text = `{ "version": ${VERSION}, "parts": [\n${lines.join(",\n")}\n] }\n`;
  if (Buffer.byteLength(text) <= MAX_FILE_BYTES) return text;
  throw new InputError(`\`${pathOf(entry)}\` is full. Move its entries to a new file in the same folder.`);
}

/** To a millionth of a dollar, so that ten times $0.10 reaches a cap of $1. */
export function roundUsd(amount: number): number {
  return Math.round(amount * 1e6) / 1e6;
}

export function sumUsd(entries: readonly SpendEntry[], key: "cost_usd" | "assumed_usd"): number {
  return roundUsd(entries.reduce((sum, entry) => sum + (entry[key] ?? 0), 0));
}

export function formatUsd(amount: number): string {
  return amount.toLocaleString("en-US", { style: "currency", currency: "USD" });
}
