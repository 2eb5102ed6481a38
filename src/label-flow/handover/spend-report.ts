import { readFile, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { roundUsd } from "../../project/spend/spend-file.ts";
import { type RunState, type Spend, STOPS } from "../../run/state.ts";

// What one `run` job spent. It lies beside the saved run, whose own totals also cover the run's earlier jobs.

const REPORT_FILE = "spend.json";
const MAX_REPORT_BYTES = 10_000;
const MAX_TOKENS = 1e11;

const reportSchema = z.object({
  version: z.literal(1),
  began: z.iso.datetime(),
  recipe: z.string(),
  status: z.enum(["completed", "no_change", ...STOPS]),
  tokens: z.int().min(0).max(MAX_TOKENS),
  cost_usd: z.number().min(0),
  unpriced: z.boolean(),
});

export type SpendReport = z.output<typeof reportSchema>;

export function spendSince(earlier: Spend, { spent: { total } }: RunState): Pick<Spend, "tokens" | "cost_usd"> {
  return { tokens: Math.round(total.tokens - earlier.tokens), cost_usd: roundUsd(total.cost_usd - earlier.cost_usd) };
}

export async function writeSpendReport(folder: string, state: RunState, earlier: Spend, began: Date): Promise<void> {
  const spend = spendSince(earlier, state);
  // A program that reports tokens and no dollars names no model, and is unpriced all the same.
  const unpriced = spend.tokens > 0 && (spend.cost_usd === 0 || (state.unpricedModels ?? []).length > 0);
  const { recipe, status } = state;
  await writeFile(join(folder, REPORT_FILE), JSON.stringify({ version: 1, began, recipe, status, ...spend, unpriced }));
}

/** Undefined if the report is missing or malformed. */
export async function readSpendReport(folder: string): Promise<SpendReport | undefined> {
  const file = join(folder, REPORT_FILE);
  try {
    if ((await stat(file)).size > MAX_REPORT_BYTES) return undefined;
    return reportSchema.parse(JSON.parse(await readFile(file, "utf8")));
  } catch {
    return undefined;
  }
}
