import { posix } from "node:path";
import { type Change, type ChangedFile, pathsOf } from "../../change/change.ts";
import { CONFIG_PATHS } from "../../config/config.ts";
import { globMatcher } from "../../config/globs.ts";
import { normalizeLabel } from "../../config/labels.ts";
import type { Config } from "../../config/schema.ts";
import { SIGNAL_IDS, SIGNAL_RECIPES, type SignalId } from "../../config/signal-ids.ts";
import { SIZED_RECIPES, type SizedRecipe } from "../../config/sized-recipes.ts";
import { mayBeLegionPrompt } from "../roster/paths.ts";
import type { RiskCause } from "./risk.ts";

/** The lowest recipe that a signal, rule, label or safeguard allows, with the sentence that explains it. */
export interface MinimumRecipe {
  readonly recipe: SizedRecipe;
  readonly reason: string;
}

/** Safeguards always ask for `full`. No setting or label can switch them off. */
export function safeguardMinimums(change: Change, config: Config): MinimumRecipe[] {
  const setupFiles = swarmgateSetupFiles(change.files, config).map(({ path }) => path);
  const reasons = [
    ...(setupFiles.length > 0 ? [`Swarmgate's own setup changes in ${describePaths(setupFiles)}.`] : []),
    ...(change.truncated ? ["GitHub cut the file list short, so part of the change is unseen."] : []),
  ];
  return reasons.map((reason) => ({ recipe: "full", reason }));
}

/** The recipe that a signal asks for in this repository. Undefined if `risk.signals` switches it off. */
export function signalRecipe(id: SignalId, config: Config): SizedRecipe | undefined {
  const recipe = config.risk.signals[id] ?? SIGNAL_RECIPES[id];
  return recipe === "off" ? undefined : recipe;
}

export function ruleMinimums(files: readonly ChangedFile[], config: Config): MinimumRecipe[] {
  return config.risk.rules.flatMap(({ paths, recipe, reason }) => {
    const matches = globMatcher(paths);
    const matched = files.flatMap((file) => pathsOf(file).find((path) => matches(path)) ?? []);
    if (matched.length === 0) return [];
    const sentence = `A repository rule asks for ${recipe} on ${describePaths(matched)}${reason ? `: ${reason}` : ""}`;
    return { recipe, reason: /[.!?]$/.test(sentence) ? sentence : `${sentence}.` };
  });
}

export function labelMinimums(labels: readonly string[], config: Config): (RiskCause & { readonly label: string })[] {
  const labelsByRecipe = { pair: [], ...config.labels };
  return [...new Set(labels.map(normalizeLabel))].sort().flatMap((label) => {
    const recipe = SIZED_RECIPES.findLast(
      (name) => label === `swarm:${name}` || labelsByRecipe[name].map(normalizeLabel).includes(label),
    );
    if (!recipe) return [];
    // A label that is named after a signal, such as `security`, raises that signal too, so that the recipe includes the
    // role that checks for that risk.
    const id = SIGNAL_IDS.find((name) => name === label);
    const asked = id && signalRecipe(id, config);
    const signal = id && asked && { id, recipe: asked, files: [], lines: [], reason: "is flagged by its label" };
    return { recipe, label, reason: `The label ${label} asks for ${recipe}.`, ...(signal && { signal }) };
  });
}

function describePaths(paths: readonly string[]): string {
  const more = paths.length - 1;
  return more > 0 ? `${paths[0]} and ${more} more ${more === 1 ? "file" : "files"}` : `${paths[0]}`;
}

const SETUP_PATHS = [...CONFIG_PATHS, ".github/swarm", ".github/agents", ".claude/agents"];
const WORKFLOW = /^\.github\/workflows\/[^/]+\.ya?ml$/;
const MENTIONS_SWARMGATE = /swarmgate|swarm\/integrator/i;

/** The changed files that configure Swarmgate itself: its config, recipes, personas and workflows. */
export function swarmgateSetupFiles(files: readonly ChangedFile[], config: Config): ChangedFile[] {
  const roots = [...SETUP_PATHS, ...config.personas.map(rosterRoot)];
  return files.filter((file) =>
    pathsOf(file)
      .map((path) => path.toLowerCase())
      .some(
        (path) =>
          // A change to a parent counts too: a symbolic link at `.claude` would replace all of `.claude/agents`.
          roots.some((root) => `${path}/`.startsWith(`${root}/`) || root.startsWith(`${path}/`)) ||
          config.personas.some((entry) => mayBeLegionPrompt(entry, path)) ||
          (WORKFLOW.test(path) && (path.startsWith(".github/workflows/swarm") || mayRunSwarmgate(file))),
      ),
  );
}

/**
 * The path that an entry of `personas` covers. A catalog covers its whole folder, where its prompts are, unless that
 * folder is the repository's root.
 */
function rosterRoot(entry: string): string {
  const path = posix.join("/", entry.replaceAll("\\", "/"), ".").slice(1).toLowerCase();
  return /\/[^/]+\.(?:json|md)$/.test(path) ? posix.dirname(path) : path;
}

function mayRunSwarmgate({ hunks }: ChangedFile): boolean {
  return (
    hunks?.some(
      ({ section, lines }) =>
        MENTIONS_SWARMGATE.test(section) || lines.some(({ text }) => MENTIONS_SWARMGATE.test(text)),
    ) ?? true
  );
}
