import type { SizedRecipe } from "../../config/sized-recipes.ts";
import type { Risk, Signal } from "./risk.ts";
import { SIGNAL_RULES } from "./signals/index.ts";

const BANDS = {
  pair: { level: "low", from: 0, to: 29 },
  team: { level: "medium", from: 30, to: 59 },
  full: { level: "high", from: 60, to: 100 },
} as const;

const MAX_SIZE_POINTS = 70;

/** The recipe picks the band, so that the two always agree. Size, then signals, place the change within it. */
export function scoreRisk(recipe: SizedRecipe, size: number, signals: readonly Signal[]): Risk {
  const { level, from, to } = BANDS[recipe];
  const sizePoints = Math.min(MAX_SIZE_POINTS, 10 * Math.log2(1 + size / 10));
  const points = signals.reduce((sum, { id }) => sum + SIGNAL_RULES[id].points, sizePoints);
  return { score: from + Math.round(((to - from) * Math.min(points, 100)) / 100), level, signals };
}
