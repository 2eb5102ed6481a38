/** The recipes that risk chooses among, lowest first. */
export const SIZED_RECIPES = ["pair", "team", "full"] as const;

export type SizedRecipe = (typeof SIZED_RECIPES)[number];

export function highestRecipe(recipes: readonly SizedRecipe[]): SizedRecipe {
  return SIZED_RECIPES.findLast((recipe) => recipes.includes(recipe)) ?? "pair";
}
