import type { SizedRecipe } from "./sized-recipes.ts";

/**
 * Every signal, and the lowest recipe that a change with it gets unless `risk.signals` moves it. `pair` is the lowest of
 * all, so it raises nothing. A plan breaks ties in this order. Each is a key of `SIGNAL_RULES` in
 * plan/risk/signals/index.ts. After a change here, run `npm run schema`.
 */
export const SIGNAL_RECIPES = {
  security: "full",
  migration: "full",
  release: "full",
  schema: "team",
  "public-api": "team",
  dependencies: "pair",
  "ci-infra": "pair",
  performance: "pair",
  types: "pair",
  ui: "pair",
  size: "team",
  spread: "team",
  "missing-tests": "pair",
  "weakened-tests": "pair",
} as const satisfies Record<string, SizedRecipe>;

export type SignalId = keyof typeof SIGNAL_RECIPES;

export const SIGNAL_IDS = Object.keys(SIGNAL_RECIPES) as readonly SignalId[];
