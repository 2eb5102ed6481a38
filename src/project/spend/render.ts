import { escapeInvisible } from "../../text/terminal.ts";
import { formatUsd, SPEND_BRANCH } from "./spend-file.ts";
import type { MonthSummary, SpendSummary, Totals } from "./summary.ts";

const MAX_PULLS = 10;

/** A line of text, or a line of the table. All rows share their columns. */
type Line = string | readonly [label: string, runs: string, tokens: string, cost: string, remark: string];

export function renderSpend({ repository, cap, total, months, merged }: SpendSummary): string {
  const capLine = cap
    ? `${formatUsd(cap.left_usd)} of the monthly cap of ${formatUsd(cap.monthly_cost_usd)} is left for ${cap.month} (UTC).`
    : "There is no monthly cap. `run.budget.monthly_cost_usd` sets one.";
  if (months.length === 0)
    return `No spend is recorded for ${repository}. Runs that labels start add to it.\n${capLine}`;
  const footnotes = [
    total.unpriced ? "* Leaves out unpriced tokens, so the real cost may be higher." : [],
    total.assumed_usd > 0
      ? `Assumed: the budget of a job that reported no spend. Only the cap counts it. Correct it on the branch ${SPEND_BRANCH}.`
      : [],
  ].flat();
  return aligned([
    `Spend of ${repository}`,
    capLine,
    "",
    ["", "Runs", "Tokens", "Cost", ""],
    ...months.flatMap(monthLines),
    ...(months.length > 1 ? [row("All months", total), ""] : []),
    ...mergedLines(merged, total),
    ...(footnotes.length > 0 ? ["", ...footnotes] : []),
  ]);
}

function monthLines(month: MonthSummary): Line[] {
  return [
    row(month.month, month),
    "  By recipe",
    ...month.recipes.map((totals) => row(`    ${totals.recipe}`, totals)),
    "  By requester",
    ...month.requesters.map((totals) => row(`    ${totals.requester}`, totals)),
    "",
  ];
}

function mergedLines({ pulls, median_cost_usd, all_in_cost_usd }: SpendSummary["merged"], total: Totals): Line[] {
  if (median_cost_usd === null || all_in_cost_usd === null) return ["No pull request from these runs has been merged."];
  const median = `${formatUsd(median_cost_usd)}${pulls.some(({ unpriced }) => unpriced) ? "*" : ""}`;
  const allIn = `${formatUsd(all_in_cost_usd)}${total.unpriced ? "*" : ""}`;
  return [
    `Merged pull requests: ${pulls.length}`,
    ...pulls.slice(0, MAX_PULLS).map((pull) => row(`  #${pull.number}, for #${pull.issue}`, pull)),
    ...(pulls.length > MAX_PULLS ? [`  and ${pulls.length - MAX_PULLS} that cost less; --json lists all`] : []),
    `The median one cost ${median}. Counting all runs, each merge cost ${allIn}.`,
  ];
}

function row(label: string, { runs, tokens, cost_usd, assumed_usd, unpriced }: Totals): Line {
  const remark = `${unpriced ? "*" : " "}${assumed_usd > 0 ? ` + ${formatUsd(assumed_usd)} assumed` : ""}`;
  // Writers can edit the record, so a name may hold anything.
  return [
    escapeInvisible(label).slice(0, 60),
    String(runs),
    tokens.toLocaleString("en-US"),
    formatUsd(cost_usd),
    remark,
  ];
}

function aligned(lines: readonly Line[]): string {
  const rows = lines.filter((line) => typeof line !== "string");
  const widths = [0, 1, 2, 3].map((column) => Math.max(...rows.map((cells) => cells[column]?.length ?? 0)));
  return lines
    .map((line) => {
      if (typeof line === "string") return line;
      const [label, runs, tokens, cost, remark] = line;
      const figures = [runs, tokens, cost].map((cell, at) => cell.padStart(widths[at + 1] ?? 0));
      return `${[label.padEnd(widths[0] ?? 0), ...figures].join("  ")}${remark}`.trimEnd();
    })
    .join("\n");
}
