/** How one persona's pull request ended. */
export interface Outcome {
  readonly date: Date;
  readonly agent: string;
  readonly task_type: string;
  readonly outcome: "success" | "partial" | "failed";
}

/** Past outcomes, and the date from which their age is measured. */
export interface Memory {
  readonly outcomes: readonly Outcome[];
  readonly now: Date;
  /** Why some rows of OUTCOMES.md do not count. */
  readonly outcomesNote?: string;
}

const SUCCESS_VALUE = { success: 1, partial: 0.5, failed: 0 } as const;
const DAY_MS = 86_400_000;
const RECENCY = [
  { days: 7, weight: 1 },
  { days: 30, weight: 0.7 },
  { days: 90, weight: 0.4 },
] as const;
const OLD_WEIGHT = 0.1;

export function memoryBoost(id: string, outcomes: readonly Outcome[], now: Date): number {
  const own = outcomes.filter(({ agent }) => agent === id);
  if (own.length < 2) return 0;
  const weight = ({ date }: Outcome): number =>
    RECENCY.find(({ days }) => now.getTime() - date.getTime() <= days * DAY_MS)?.weight ?? OLD_WEIGHT;
  return (3 * sum(own.map((one) => weight(one) * SUCCESS_VALUE[one.outcome]))) / sum(own.map(weight));
}

/**
 * Rewards success at this task type. The persona with the most successes gets one more point, as does any that ties
 * with it.
 */
export function archetypeBoost(id: string, outcomes: readonly Outcome[], taskType: string): number {
  const ofType = outcomes.filter(({ task_type }) => task_type === taskType);
  const successes = new Map<string, number>();
  for (const { agent, outcome } of ofType) successes.set(agent, (successes.get(agent) ?? 0) + SUCCESS_VALUE[outcome]);

  const own = successes.get(id);
  if (!own) return 0;
  const count = ofType.filter(({ agent }) => agent === id).length;
  const isTop = own === Math.max(...successes.values());
  return 3 * (own / count) * Math.min(count / 5, 1) + (isTop ? 1 : 0);
}

function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
