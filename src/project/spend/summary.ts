import type { MergedBranch } from "../../github/merged-branches.ts";
import { leftOfCap } from "./monthly-cap.ts";
import { monthOf, roundUsd, type SpendEntry, sumUsd } from "./spend-file.ts";

// What `swarmgate spend --json` prints. Keys may be added, and none may change.

export interface Totals {
  /** A resumed run counts once. */
  readonly runs: number;
  readonly tokens: number;
  readonly cost_usd: number;
  /** For jobs that reported no spend. The cap counts it, and `cost_usd` does not. */
  readonly assumed_usd: number;
  /** Whether `cost_usd` leaves out unpriced tokens. */
  readonly unpriced: boolean;
}

export interface MonthSummary extends Totals {
  readonly month: string;
  readonly recipes: readonly (Totals & { readonly recipe: string })[];
  readonly requesters: readonly (Totals & { readonly requester: string })[];
}

export interface SpendSummary {
  readonly repository: string;
  readonly cap: { readonly month: string; readonly monthly_cost_usd: number; readonly left_usd: number } | null;
  readonly total: Totals;
  /** Newest first. */
  readonly months: readonly MonthSummary[];
  readonly merged: {
    /** Costliest first. */
    readonly pulls: readonly (Totals & { readonly number: number; readonly issue: number })[];
    readonly median_cost_usd: number | null;
    /** All spend, also that which led to no merge, divided by the number of merged pull requests. */
    readonly all_in_cost_usd: number | null;
  };
}

interface SpendFacts {
  readonly repository: string;
  readonly months: ReadonlyMap<string, readonly SpendEntry[]>;
  readonly merged: readonly MergedBranch[];
  readonly cap: number | undefined;
  readonly now: Date;
}

const ISSUE_BRANCH = /^swarm\/issue-(\d+)(?:-\d+)?$/;

export function summariseSpend({ repository, months, merged, cap, now }: SpendFacts): SpendSummary {
  const all = [...months.values()].flat();
  const total = totalsOf(all);
  const month = monthOf(now.toISOString());
  const pulls = mergedPulls(all, merged).sort(costliestFirst);
  return {
    repository,
    cap: cap === undefined ? null : { month, monthly_cost_usd: cap, left_usd: leftOfCap(cap, months.get(month) ?? []) },
    total,
    months: [...months].reverse().map(([month, entries]) => ({
      month,
      ...totalsOf(entries),
      recipes: totalsBy(entries, "recipe").map(({ name, ...totals }) => ({ recipe: name, ...totals })),
      requesters: totalsBy(entries, "requester").map(({ name, ...totals }) => ({ requester: name, ...totals })),
    })),
    merged: {
      pulls,
      median_cost_usd: median(pulls.map(({ cost_usd }) => cost_usd)),
      all_in_cost_usd: pulls.length === 0 ? null : roundUsd(total.cost_usd / pulls.length),
    },
  };
}

const costliestFirst = (a: Totals, b: Totals): number => b.cost_usd - a.cost_usd;

function totalsOf(entries: readonly SpendEntry[]): Totals {
  return {
    runs: new Set(entries.map(({ run }) => run)).size,
    tokens: entries.reduce((sum, { tokens }) => sum + tokens, 0),
    cost_usd: sumUsd(entries, "cost_usd"),
    assumed_usd: sumUsd(entries, "assumed_usd"),
    unpriced: entries.some(({ unpriced }) => unpriced),
  };
}

function totalsBy(entries: readonly SpendEntry[], key: "recipe" | "requester"): (Totals & { name: string })[] {
  return [...new Set(entries.map((entry) => entry[key]))]
    .map((name) => ({ name, ...totalsOf(entries.filter((entry) => entry[key] === name)) }))
    .sort(costliestFirst);
}

/**
 * A pull request costs every run on its issue up to the merge, failed ones too, and its own reviews and fixes. If an
 * issue leads to a second pull request, that one gets the runs since the first merge.
 */
function mergedPulls(
  entries: readonly SpendEntry[],
  merged: readonly MergedBranch[],
): SpendSummary["merged"]["pulls"][number][] {
  const unclaimed = new Set(entries);
  return merged
    .toSorted((a, b) => a.mergedAt - b.mergedAt)
    .flatMap(({ number, headRefName, mergedAt }) => {
      const issue = Number(ISSUE_BRANCH.exec(headRefName)?.[1]);
      if (Number.isNaN(issue)) return [];
      const builds = [...unclaimed].filter((entry) => entry.number === issue && Date.parse(entry.at) <= mergedAt);
      if (builds.length === 0) return [];
      for (const entry of builds) unclaimed.delete(entry);
      return { number, issue, ...totalsOf([...builds, ...entries.filter((entry) => entry.number === number)]) };
    });
}

function median(sorted: readonly number[]): number | null {
  const [low, high] = [sorted[Math.ceil(sorted.length / 2) - 1], sorted[Math.floor(sorted.length / 2)]];
  return low === undefined || high === undefined ? null : roundUsd((low + high) / 2);
}
