/**
 * Normalises a label for comparison. Case and spaces around a colon do not matter, nor what cannot be seen: a no-break
 * space that was pasted from a web page, or how an accent is encoded.
 */
export function normalizeLabel(label: string): string {
  return label
    .normalize()
    .replace(/\s+/g, " ")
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
