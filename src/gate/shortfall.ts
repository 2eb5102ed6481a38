import type { Circle } from "./approvers.ts";
import type { Supporter } from "./support.ts";

export interface Shortfall {
  /** How many more approvals it takes at the least. */
  readonly missing: number;
  /** Circles from which nobody has approved. */
  readonly silent: readonly Circle[];
  /** The supporters who cannot give the missing approvals, as the work that lacks them is theirs. */
  readonly makers: readonly Supporter[];
}

/** Each piece of work needs its approvals from people who had no hand in it. Reports the piece that is furthest off. */
export function shortfallOf(supporters: readonly Supporter[], needed: number, circles: readonly Circle[]): Shortfall {
  const against = (makers: readonly Supporter[]): Shortfall => {
    const others = supporters.filter((supporter) => !makers.includes(supporter));
    const silent = circles.filter((circle) => !others.some(({ login }) => circle.includes(login)));
    return { missing: Math.max(needed - others.length, silent.length > 0 ? 1 : 0), silent, makers };
  };
  const pieces = new Set(supporters.flatMap(({ parts }) => parts.map((part) => part.work)));
  return [...pieces]
    .map((work) => against(supporters.filter(({ parts }) => parts.some((part) => part.work === work))))
    .reduce((worst, next) => (next.missing > worst.missing ? next : worst), against([]));
}
