import { type Change, pathsOf } from "../../change/change.ts";
import { globMatcher } from "../../config/globs.ts";
import type { Config } from "../../config/schema.ts";
import { highestRecipe, SIZED_RECIPES, type SizedRecipe } from "../../config/sized-recipes.ts";
import { type Demand, labelDemands, ruleDemands, safeguardDemands } from "./demands.ts";
import type { Assessment, Signal } from "./risk.ts";
import { type ScannedFile, scanFile } from "./scanned-file.ts";
import { scoreRisk } from "./score.ts";
import { SIGNAL_IDS, SIGNAL_RULES, type SignalId } from "./signals/index.ts";
import { sizeOf } from "./signals/size.ts";
import { findWording } from "./wording.ts";

/** The highest recipe that the diff, the text, the repository's rules or a label asks for, and why. */
export function assessRisk(change: Change, config: Config): Assessment {
  const ignored = globMatcher(config.risk.ignore);
  const files = change.files.filter((file) => !pathsOf(file).every((path) => ignored(path))).map(scanFile);
  const signals = SIGNAL_IDS.flatMap((id) => raise(id, change, files));
  const labels = labelDemands(change.labels, config);
  const demands = [
    ...safeguardDemands(change, config),
    ...ruleDemands(change.files, config),
    ...signals.map((signal) => signalDemand(signal, change)).filter(({ recipe }) => recipe !== "pair"),
  ];
  const recipe = highestRecipe([...demands, ...labels].map((demand) => demand.recipe));

  const reasons = [...demands, ...labels.filter((label) => label.recipe === recipe)]
    .sort((a, b) => rank(b.recipe) - rank(a.recipe))
    .map(({ reason }) => reason);
  const overruled = labels
    .filter((label) => label.recipe !== recipe)
    .map(({ label }) => `The label ${label} was overruled: a label can raise the recipe, but never lower it.`);
  // A label called `security` says what the risk is, and the recipe should seat the role that checks for it.
  const labelled = SIGNAL_IDS.filter(
    (id) => labels.some(({ label }) => label === id) && !signals.some((signal) => signal.id === id),
  ).map((id) => ({ id, files: [], reason: "is flagged by its label" }));
  const byImportance = [...signals, ...labelled.filter(({ id }) => rank(SIGNAL_RULES[id].recipe) <= rank(recipe))].sort(
    (a, b) => rank(SIGNAL_RULES[b.id].recipe) - rank(SIGNAL_RULES[a.id].recipe),
  );
  return {
    recipe,
    reasons: [...(reasons.length > 0 ? reasons : ["Nothing here asks for more than pair."]), ...overruled],
    risk: scoreRisk(recipe, sizeOf(files), byImportance),
  };
}

function raise(id: SignalId, change: Change, files: readonly ScannedFile[]): Signal[] {
  const { find, wording } = SIGNAL_RULES[id];
  const finding = find(files) ?? (wording && findWording(change, files, wording));
  return finding ? [{ id, files: finding.files, reason: finding.reason }] : [];
}

function signalDemand({ id, files, reason }: Signal, change: Change): Demand {
  const { recipe } = SIGNAL_RULES[id];
  const subject = files[0] ?? (change.kind === "issue" ? "the issue" : "the change");
  return { recipe, reason: `The ${id} signal asks for ${recipe}: ${subject} ${reason}.` };
}

function rank(recipe: SizedRecipe): number {
  return SIZED_RECIPES.indexOf(recipe);
}
