import { type Change, pathsOf } from "../../change/change.ts";
import { globMatcher } from "../../config/globs.ts";
import type { Config } from "../../config/schema.ts";
import { SIZED_RECIPES, type SizedRecipe } from "../../config/sized-recipes.ts";
import { assessRisk } from "./assess.ts";
import { safeguardMinimums, swarmgateSetupFiles } from "./minimum-recipes.ts";

const MAX_EXAMPLES = 3;

/**
 * Something that can ask for a recipe: a signal (named by its id), a repository's rule (named by its globs) or a
 * safeguard.
 */
interface Cause {
  readonly kind: "signal" | "rule" | "safeguard";
  readonly name: string;
  readonly recipe: SizedRecipe;
}

/** The assessment of a past commit. It keeps none of the diff, so that a long history fits in memory. */
export interface AssessedCommit {
  readonly commit: string;
  readonly title: string;
  readonly recipe: SizedRecipe;
  readonly score: number;
  readonly reasons: readonly string[];
  /** What fired on this commit, each with its most relevant file. */
  readonly causes: readonly (Cause & { readonly path: string | undefined })[];
}

export interface CauseSummary extends Cause {
  readonly commits: number;
  /** How many commits would have got a lower recipe without this cause. */
  readonly decisive: number;
  /** The folders (or top-level files) where it fired most often, each with the newest such commit. */
  readonly examples: readonly { readonly path: string; readonly commits: number; readonly commit: string }[];
}

export interface Backtest {
  readonly recipes: Readonly<Record<SizedRecipe, number>>;
  /** Sorted by recipe, highest first, then by frequency. A repository's rule is listed even if it never fired. */
  readonly causes: readonly CauseSummary[];
}

export function assessCommit(commit: string, change: Change, config: Config): AssessedCommit {
  const { recipe, reasons, risk } = assessRisk(change, config);
  const paths = change.files.flatMap(pathsOf);
  const causes: AssessedCommit["causes"][number][] = risk.signals.map(({ id, recipe, files }) => ({
    kind: "signal",
    name: id,
    recipe,
    path: files[0],
  }));
  for (const rule of config.risk.rules) {
    const matches = globMatcher(rule.paths);
    const path = paths.find((name) => matches(name));
    if (path !== undefined) causes.push({ ...ruleCause(rule), path });
  }
  if (safeguardMinimums(change, config).length > 0) {
    causes.push({
      kind: "safeguard",
      name: "safeguard",
      recipe: "full",
      path: swarmgateSetupFiles(change.files, config)[0]?.path,
    });
  }
  return { commit, title: change.title, recipe, score: risk.score, reasons, causes };
}

/** Counts the recipes and their causes. `assessed` must be sorted newest first. */
export function summariseBacktest(assessed: readonly AssessedCommit[], config: Config): Backtest {
  const count = (recipe: SizedRecipe): number => assessed.filter((it) => it.recipe === recipe).length;
  const all = [...assessed.flatMap(({ causes }) => causes), ...config.risk.rules.map(ruleCause)];
  const rank = ({ recipe }: Cause): number => SIZED_RECIPES.indexOf(recipe);
  return {
    recipes: { pair: count("pair"), team: count("team"), full: count("full") },
    causes: [...new Map(all.map((cause) => [causeKey(cause), cause])).values()]
      .map((cause) => summariseCause(cause, assessed))
      .sort((a, b) => rank(b) - rank(a) || b.commits - a.commits),
  };
}

function summariseCause({ kind, name, recipe }: Cause, assessed: readonly AssessedCommit[]): CauseSummary {
  const key = causeKey({ kind, name, recipe });
  const fired = assessed.filter(({ causes }) => causes.some((cause) => causeKey(cause) === key));
  const decisive = fired.filter(
    (it) => it.recipe === recipe && it.causes.every((cause) => cause.recipe !== recipe || causeKey(cause) === key),
  );
  const examples = new Map<string, CauseSummary["examples"][number]>();
  for (const { commit, causes } of fired) {
    const file = causes.find((cause) => causeKey(cause) === key)?.path;
    if (file === undefined) continue;
    const path = file.slice(0, file.lastIndexOf("/") + 1) || file;
    const seen = examples.get(path) ?? { path, commits: 0, commit };
    examples.set(path, { ...seen, commits: seen.commits + 1 });
  }
  return {
    kind,
    name,
    recipe,
    commits: fired.length,
    decisive: recipe === "pair" ? 0 : decisive.length,
    examples: [...examples.values()].sort((a, b) => b.commits - a.commits).slice(0, MAX_EXAMPLES),
  };
}

function ruleCause({ paths, recipe }: Config["risk"]["rules"][number]): Cause {
  return { kind: "rule", name: paths.join(", "), recipe };
}

function causeKey({ kind, name, recipe }: Cause): string {
  return `${kind} ${recipe} ${name}`;
}
