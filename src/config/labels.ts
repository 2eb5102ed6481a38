/** Normalises a label for comparison: case, and spaces around a colon, do not matter. */
export function normalizeLabel(label: string): string {
  return label
    .toLowerCase()
    .split(":")
    .map((part) => part.trim())
    .join(":");
}

export const VERIFY_LABEL = "swarm:verify";
/** `VERIFY_LABEL` is for pull requests. On an issue it starts agents only in a repository that has this recipe. */
export const VERIFY_RECIPE = "verify";

const NOT_RECIPES = ["swarm:continue", "swarm:review", "swarm:fix", "swarm:vouch"];

export function isStartLabel(label: string): boolean {
  const name = normalizeLabel(label);
  return name === "swarm" || (name.startsWith("swarm:") && !NOT_RECIPES.includes(name));
}
