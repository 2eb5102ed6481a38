/** How one persona's pull request ended. */
export interface Outcome {
  readonly date: Date;
  readonly agent: string;
  readonly task_type: string;
  readonly outcome: "success" | "partial" | "failed";
}

/** Past outcomes, and the day against which they age. */
export interface Memory {
  readonly outcomes: readonly Outcome[];
  readonly now: Date;
}

const WORTH = { success: 1, partial: 0.5, failed: 0 } as const;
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
  return (3 * sum(own.map((one) => weight(one) * WORTH[one.outcome]))) / sum(own.map(weight));
}

/** The top persona of a task type is the one with the most successes at it; several may share the place. */
export function archetypeBoost(id: string, outcomes: readonly Outcome[], taskType: string): number {
  const alike = outcomes.filter(({ task_type }) => task_type === taskType);
  const successes = new Map<string, number>();
  for (const { agent, outcome } of alike) successes.set(agent, (successes.get(agent) ?? 0) + WORTH[outcome]);

  const own = successes.get(id);
  if (!own) return 0;
  const count = alike.filter(({ agent }) => agent === id).length;
  const isTop = own === Math.max(...successes.values());
  return 3 * (own / count) * Math.min(count / 5, 1) + (isTop ? 1 : 0);
}

function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
