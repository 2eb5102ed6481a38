import type { RunConfig } from "../../config/schema.ts";
import type { RunState, Spend } from "../state.ts";
import { ownValue } from "./own-value.ts";

export const NO_SPEND: Spend = { tokens: 0, cost_usd: 0, seconds: 0 };

type Budget = RunConfig["budget"];
type Spending = Pick<RunState, "spent" | "spentBefore">;

export function addSpend(a: Spend, b: Partial<Spend>): Spend {
  return {
    tokens: a.tokens + (b.tokens ?? 0),
    cost_usd: a.cost_usd + (b.cost_usd ?? 0),
    seconds: a.seconds + (b.seconds ?? 0),
  };
}

/** What is left of the run's budget or, given a role, of that role's. */
export function budgetLeft(budget: Budget, { spent, spentBefore }: Spending, role?: string): Spend {
  const [now, before] = [spent, spentBefore].map(({ total, roles }) =>
    role === undefined ? total : ownValue(roles, role),
  );
  const left = (limit: number | undefined, key: keyof Spend): number =>
    (limit ?? Infinity) - (now?.[key] ?? 0) + (before?.[key] ?? 0);
  return {
    tokens: left(budget.max_total_tokens, "tokens"),
    cost_usd: left(budget.max_cost_usd, "cost_usd"),
    seconds: left(budget.max_wall_seconds, "seconds"),
  };
}

/** The limit that is used up, in words, if one is. */
export function exhaustedLimit(budget: Budget, left: Spend): string | undefined {
  if (left.tokens <= 0) return `${budget.max_total_tokens?.toLocaleString("en-US")} tokens`;
  if (left.cost_usd <= 0) return `$${budget.max_cost_usd}`;
  return left.seconds <= 0 ? `${budget.max_wall_seconds} seconds` : undefined;
}

/** The sentence that says which budget is spent, the run's or the role's. The run's time is left to its deadline. */
export function exhaustedBudget(
  runBudget: Budget,
  { role, budget }: { readonly role: string; readonly budget: Budget },
  spending: Spending,
): string | undefined {
  const runLimit = exhaustedLimit(runBudget, { ...budgetLeft(runBudget, spending), seconds: Infinity });
  if (runLimit) return `The run's budget of ${runLimit} is spent.`;
  const roleLimit = exhaustedLimit(budget, budgetLeft(budget, spending, role));
  return roleLimit && `The ${role}'s budget of ${roleLimit} is spent.`;
}
