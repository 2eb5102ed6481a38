import type { GateConfig } from "./schema.ts";
import { SIZED_RECIPES, type SizedRecipe } from "./sized-recipes.ts";

export interface Asked {
  readonly approvals: number;
  readonly approvers: string[];
}

/** Anyone with triage access can raise the recipe by a label, so a higher recipe never asks for less. */
export function askedOf(gate: GateConfig, recipe: SizedRecipe): Asked {
  const upTo = SIZED_RECIPES.slice(0, SIZED_RECIPES.indexOf(recipe) + 1);
  return {
    approvals: Math.max(...upTo.map((name) => gate.approvals[name])),
    approvers: upTo.map((name) => gate.approvers[name]).findLast((list) => list.length > 0) ?? [],
  };
}
