import { type Change, pathsOf } from "../../change/change.ts";
import { globMatcher } from "../../config/globs.ts";
import type { Config } from "../../config/schema.ts";
import { SIGNAL_IDS } from "../../config/signal-ids.ts";
import { highestRecipe, SIZED_RECIPES, type SizedRecipe } from "../../config/sized-recipes.ts";
import { matchChangeText } from "./change-text.ts";
import { labelMinimums, ruleMinimums, safeguardMinimums, signalRecipe } from "./minimum-recipes.ts";
import type { Assessment, Risk, RiskCause, Signal } from "./risk.ts";
import { type ScannedFile, scanFile } from "./scanned-file.ts";
import type { Evidence, SignalRule } from "./signal-rule.ts";
import { SIGNAL_RULES } from "./signals/index.ts";
import { sizeOf } from "./signals/size.ts";

/** A change whose files have been scanned once. The gate asks it about earlier titles and descriptions too. */
interface ScannedChange {
  readonly files: readonly ScannedFile[];
  readonly diffRisk: readonly RiskCause[];
  /** @param body null if it is not known. It then raises all that a description can. */
  textRisk(title: string, body: string | null): RiskCause[];
}

export function scanChange(change: Change, config: Config): ScannedChange {
  const ignored = globMatcher(config.risk.ignore);
  const files = change.files.filter((file) => !pathsOf(file).every((path) => ignored(path))).map(scanFile);
  const raisedBy = (find: (rule: SignalRule) => Evidence | undefined): RiskCause[] =>
    SIGNAL_IDS.flatMap((id) => {
      const recipe = signalRecipe(id, config);
      const evidence = recipe && find(SIGNAL_RULES[id]);
      return evidence ? [signalCause({ ...evidence, id, recipe }, change)] : [];
    });
  return {
    files,
    diffRisk: [
      ...safeguardMinimums(change, config),
      ...ruleMinimums(change.files, config),
      ...raisedBy((rule) => rule.find(files)),
    ],
    textRisk: (title, body) =>
      raisedBy(({ textPatterns }) => textPatterns && matchChangeText({ ...change, title, body }, files, textPatterns)),
  };
}

/** Picks the highest recipe that the diff, the text, the repository's rules or a label asks for, and says why. */
export function assessRisk(change: Change, config: Config): Assessment {
  const { files, diffRisk, textRisk } = scanChange(change, config);
  const all = [...diffRisk, ...textRisk(change.title, change.body)];
  // Where the diff and the text raise the same signal, the diff is the better evidence.
  const signalCauses = SIGNAL_IDS.flatMap((id) => all.find(({ signal }) => signal?.id === id) ?? []);
  const signals = signalCauses.flatMap(({ signal }) => signal ?? []);
  const labels = labelMinimums(change.labels, config);
  const minimums = [...all.filter(({ signal }) => !signal), ...signalCauses].filter(({ recipe }) => recipe !== "pair");
  const recipe = highestRecipe([...minimums, ...labels].map((minimum) => minimum.recipe));

  const reasons = [...minimums, ...labels.filter((label) => label.recipe === recipe)]
    .sort((a, b) => rank(b.recipe) - rank(a.recipe))
    .map(({ reason }) => reason);
  const overruled = labels
    .filter((label) => label.recipe !== recipe)
    .map(({ label }) => `The label ${label} was overruled: a label can raise the recipe, but never lower it.`);
  const fromLabels = labels
    .flatMap(({ signal }) => signal ?? [])
    .filter(({ id }) => !signals.some((signal) => signal.id === id));
  const byImportance = [...signals, ...fromLabels.filter((signal) => rank(signal.recipe) <= rank(recipe))].sort(
    (a, b) => rank(b.recipe) - rank(a.recipe),
  );
  return {
    recipe,
    reasons: [...(reasons.length > 0 ? reasons : ["Nothing here asks for more than pair."]), ...overruled],
    risk: scoreRisk(recipe, sizeOf(files), byImportance),
  };
}

function signalCause(signal: Signal, change: Change): RiskCause {
  const { id, recipe, files, reason } = signal;
  const subject = files[0] ?? (change.kind === "issue" ? "the issue" : "the change");
  return { recipe, signal, reason: `The ${id} signal asks for ${recipe}: ${subject} ${reason}.` };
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
