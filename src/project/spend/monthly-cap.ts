import type { Config } from "../../config/schema.ts";
import { explainRefusal } from "../../github/refusals.ts";
import type { Repo } from "../../github/repo.ts";
import { GitHubError } from "../../github/retry.ts";
import type { Roster } from "../../plan/roster/roster.ts";
import type { RunState } from "../../run/state.ts";
import { InputError } from "../../text/input-error.ts";
import { formatUsd, monthOf, roundUsd, SPEND_BRANCH, type SpendEntry, sumUsd } from "./spend-file.ts";
import { readSpend } from "./store.ts";

const KEY = "`run.budget.monthly_cost_usd`";

/** What a run may still spend this month, or a clause that says why none may start and what to do. */
type CapCheck = { readonly leftUsd: number } | { readonly reason: string };

/** Without a cap the record is not read, so nothing about it can stop a run. */
export async function checkMonthlyCap(repo: Repo, { run }: Config, now: Date): Promise<CapCheck> {
  const cap = run.budget.monthly_cost_usd;
  if (cap === undefined) return { leftUsd: Infinity };
  const month = monthOf(now.toISOString());
  try {
    return compareWithCap(cap, month, (await readSpend(repo, month)).get(month) ?? []);
  } catch (error) {
    if (!(error instanceof InputError || error instanceof GitHubError)) throw error;
    return { reason: `${KEY} is set, and the spend record cannot be read. ${withAdvice(error)}` };
  }
}

function withAdvice(error: InputError | GitHubError): string {
  if (error instanceof InputError) return error.message;
  const advice = error.status === undefined ? "Wait until GitHub answers." : "Give the job `contents: read`.";
  return explainRefusal(error, advice);
}

export function leftOfCap(cap: number, entries: readonly SpendEntry[]): number {
  return Math.max(0, roundUsd(cap - sumUsd(entries, "cost_usd") - sumUsd(entries, "assumed_usd")));
}

function compareWithCap(cap: number, month: string, entries: readonly SpendEntry[]): CapCheck {
  const leftUsd = leftOfCap(cap, entries);
  if (leftUsd > 0) return { leftUsd };
  const assumed = sumUsd(entries, "assumed_usd");
  const sentences = [
    `the monthly cap of ${formatUsd(cap)} is reached. Runs have cost ${formatUsd(sumUsd(entries, "cost_usd"))} in ${month} (UTC).`,
    entries.some(({ unpriced }) => unpriced) && "That leaves out unpriced tokens.",
    assumed > 0 &&
      `Another ${formatUsd(assumed)} is assumed for jobs that reported no spend; a writer can correct that on the branch \`${SPEND_BRANCH}\`.`,
    `Wait for the next month, or raise ${KEY}.`,
  ];
  return { reason: sentences.filter(Boolean).join(" ") };
}

export function capReachedReason(leftUsd: number): string {
  return `The run has spent the ${formatUsd(leftUsd)} that was left of the monthly cap. It can go on next month, or once ${KEY} is raised.`;
}

interface Budgets {
  readonly config: Config;
  readonly roster: Roster;
}

/** Lowers the dollar budgets so that the run stops after `leftUsd` more, whichever recipe it is promoted to. */
export function withCostLimit({ config, roster }: Budgets, state: RunState, leftUsd: number): Budgets {
  // A resumed run may have used some of its current budget, and the record counts that already.
  const limit = roundUsd(state.spent.total.cost_usd - state.spentBefore.total.cost_usd + leftUsd);
  const lowered = <T extends { readonly budget: Config["run"]["budget"] }>(owner: T): T =>
    (owner.budget.max_cost_usd ?? 0) > limit ? { ...owner, budget: { ...owner.budget, max_cost_usd: limit } } : owner;
  return {
    config: { ...config, run: lowered(config.run) },
    roster: { ...roster, recipes: new Map([...roster.recipes].map(([name, recipe]) => [name, lowered(recipe)])) },
  };
}
