import type { GateConfig } from "./schema.ts";
import { SIZED_RECIPES, type SizedRecipe } from "./sized-recipes.ts";

interface RequiredApprovals {
  readonly approvals: number;
  readonly approvers: string[];
}

/**
 * The approvals that a recipe needs. Anyone with triage access can raise the recipe with a label, so a higher recipe
 * never needs less than a lower one.
 */
export function requiredApprovals(gate: GateConfig, recipe: SizedRecipe): RequiredApprovals {
  const upTo = SIZED_RECIPES.slice(0, SIZED_RECIPES.indexOf(recipe) + 1);
  return {
    approvals: Math.max(...upTo.map((name) => gate.approvals[name])),
    approvers: upTo.map((name) => gate.approvers[name]).findLast((list) => list.length > 0) ?? [],
  };
}

/** Whether some recipe needs other approvals or approvers than another. */
export function dependsOnRecipe(gate: GateConfig): boolean {
  return new Set(SIZED_RECIPES.map((recipe) => JSON.stringify(requiredApprovals(gate, recipe)).toLowerCase())).size > 1;
}
