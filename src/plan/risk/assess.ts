import { type Change, pathsOf } from "../../change/change.ts";
import { globMatcher } from "../../config/globs.ts";
import type { Config } from "../../config/schema.ts";
import { highestRecipe, SIZED_RECIPES, type SizedRecipe } from "../../config/sized-recipes.ts";
import { matchChangeText } from "./change-text.ts";
import { labelMinimums, type MinimumRecipe, ruleMinimums, safeguardMinimums } from "./minimum-recipes.ts";
import type { Assessment, Risk, Signal } from "./risk.ts";
import { type ScannedFile, scanFile } from "./scanned-file.ts";
import { SIGNAL_IDS, SIGNAL_RULES, type SignalId } from "./signals/index.ts";
import { sizeOf } from "./signals/size.ts";

/** Picks the highest recipe that the diff, the text, the repository's rules or a label asks for, and says why. */
export function assessRisk(change: Change, config: Config): Assessment {
  const ignored = globMatcher(config.risk.ignore);
  const files = change.files.filter((file) => !pathsOf(file).every((path) => ignored(path))).map(scanFile);
  const signals = SIGNAL_IDS.flatMap((id) => detectSignal(id, change, files));
  const labels = labelMinimums(change.labels, config);
  const minimums = [
    ...safeguardMinimums(change, config),
    ...ruleMinimums(change.files, config),
    ...signals.map((signal) => signalMinimum(signal, change)).filter(({ recipe }) => recipe !== "pair"),
  ];
  const recipe = highestRecipe([...minimums, ...labels].map((minimum) => minimum.recipe));

  const reasons = [...minimums, ...labels.filter((label) => label.recipe === recipe)]
    .sort((a, b) => rank(b.recipe) - rank(a.recipe))
    .map(({ reason }) => reason);
  const overruled = labels
    .filter((label) => label.recipe !== recipe)
    .map(({ label }) => `The label ${label} was overruled: a label can raise the recipe, but never lower it.`);
  // A label that asks for a recipe and is named after a signal, such as `security`, raises that signal too, so that
  // the recipe includes the role that checks for that risk.
  const fromLabels = SIGNAL_IDS.filter(
    (id) => labels.some(({ label }) => label === id) && !signals.some((signal) => signal.id === id),
  ).map((id) => ({ id, files: [], reason: "is flagged by its label" }));
  const byImportance = [
    ...signals,
    ...fromLabels.filter(({ id }) => rank(SIGNAL_RULES[id].recipe) <= rank(recipe)),
  ].sort((a, b) => rank(SIGNAL_RULES[b.id].recipe) - rank(SIGNAL_RULES[a.id].recipe));
  return {
    recipe,
    reasons: [...(reasons.length > 0 ? reasons : ["Nothing here asks for more than pair."]), ...overruled],
    risk: scoreRisk(recipe, sizeOf(files), byImportance),
  };
}

function detectSignal(id: SignalId, change: Change, files: readonly ScannedFile[]): Signal[] {
  const { find, textPatterns } = SIGNAL_RULES[id];
  const evidence = find(files) ?? (textPatterns && matchChangeText(change, files, textPatterns));
  return evidence ? [{ id, files: evidence.files, reason: evidence.reason }] : [];
}

function signalMinimum({ id, files, reason }: Signal, change: Change): MinimumRecipe {
  const { recipe } = SIGNAL_RULES[id];
  const subject = files[0] ?? (change.kind === "issue" ? "the issue" : "the change");
  return { recipe, reason: `The ${id} signal asks for ${recipe}: ${subject} ${reason}.` };
}

function rank(recipe: SizedRecipe): number {
  return SIZED_RECIPES.indexOf(recipe);
}

const BANDS = {
  pair: { level: "low", from: 0, to: 29 },
  team: { level: "medium", from: 30, to: 59 },
  full: { level: "high", from: 60, to: 100 },
} as const;

const MAX_SIZE_POINTS = 70;

/** The recipe picks the score's band, so that the two always agree. Size and signals place the score within it. */
function scoreRisk(recipe: SizedRecipe, size: number, signals: readonly Signal[]): Risk {
  const { level, from, to } = BANDS[recipe];
  const sizePoints = Math.min(MAX_SIZE_POINTS, 10 * Math.log2(1 + size / 10));
  const points = signals.reduce((sum, { id }) => sum + SIGNAL_RULES[id].points, sizePoints);
  return { score: from + Math.round(((to - from) * Math.min(points, 100)) / 100), level, signals };
}
