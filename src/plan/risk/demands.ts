import { type Change, type ChangedFile, pathsOf } from "../../change/change.ts";
import { globMatcher } from "../../config/globs.ts";
import { normalizeLabel } from "../../config/labels.ts";
import type { Config } from "../../config/schema.ts";
import { SIZED_RECIPES, type SizedRecipe } from "../../config/sized-recipes.ts";
import { ownFiles } from "./own-files.ts";

/** Something that asks for at least a recipe, and the sentence that says so. */
export interface Demand {
  readonly recipe: SizedRecipe;
  readonly reason: string;
}

/** What no setting or label can switch off. */
export function safeguardDemands(change: Change, config: Config): Demand[] {
  const own = ownFiles(change.files, config).map(({ path }) => path);
  const reasons = [
    ...(own.length > 0 ? [`Swarmgate's own setup changes in ${listed(own)}.`] : []),
    ...(change.truncated ? ["GitHub cut the file list short, so part of the change is unseen."] : []),
  ];
  return reasons.map((reason) => ({ recipe: "full", reason }));
}

export function ruleDemands(files: readonly ChangedFile[], config: Config): Demand[] {
  return config.risk.rules.flatMap(({ paths, recipe, reason }) => {
    const matches = globMatcher(paths);
    const matched = files.flatMap((file) => pathsOf(file).find((path) => matches(path)) ?? []);
    if (matched.length === 0) return [];
    const sentence = `A repository rule asks for ${recipe} on ${listed(matched)}${reason ? `: ${reason}` : ""}`;
    return { recipe, reason: /[.!?]$/.test(sentence) ? sentence : `${sentence}.` };
  });
}

export function labelDemands(labels: readonly string[], config: Config): (Demand & { readonly label: string })[] {
  const labelsOf = { pair: [], ...config.labels };
  return [...new Set(labels.map(normalizeLabel))].sort().flatMap((label) => {
    const recipe = SIZED_RECIPES.findLast(
      (name) => label === `swarm:${name}` || labelsOf[name].map(normalizeLabel).includes(label),
    );
    return recipe ? { recipe, label, reason: `The label ${label} asks for ${recipe}.` } : [];
  });
}

function listed(paths: readonly string[]): string {
  const more = paths.length - 1;
  return more > 0 ? `${paths[0]} and ${more} more ${more === 1 ? "file" : "files"}` : `${paths[0]}`;
}
