import { type Change, pathsOf } from "../../change/change.ts";
import { globMatcher } from "../../config/globs.ts";
import type { Config } from "../../config/schema.ts";
import { SIZED_RECIPES, type SizedRecipe } from "../../config/sized-recipes.ts";
import { assessRisk } from "./assess.ts";
import { safeguardDemands } from "./demands.ts";
import { ownFiles } from "./own-files.ts";
import { SIGNAL_RULES } from "./signals/index.ts";

const MAX_EXAMPLES = 3;

/** Something that fires on changes: a signal by its id, a repository's rule by its globs, or the safeguards. */
interface Cause {
  readonly kind: "signal" | "rule" | "safeguard";
  readonly name: string;
  readonly recipe: SizedRecipe;
}

/** What a past commit would have got. It keeps none of the diff, so that a long history fits in memory. */
export interface AssessedCommit {
  readonly commit: string;
  readonly title: string;
  readonly recipe: SizedRecipe;
  readonly score: number;
  readonly reasons: readonly string[];
  /** Each with its most telling file. */
  readonly causes: readonly (Cause & { readonly path: string | undefined })[];
}

export interface Tally extends Cause {
  readonly commits: number;
  /** The commits that would have got a lower recipe without it. */
  readonly decisive: number;
  /** The folders, or files at the root, that set it off most often, each with the newest commit in which it did. */
  readonly examples: readonly { readonly path: string; readonly commits: number; readonly commit: string }[];
}

export interface Backtest {
  readonly recipes: Readonly<Record<SizedRecipe, number>>;
  /** The weightiest first. A repository's rule is listed even if it never fired. */
  readonly causes: readonly Tally[];
}

export function assessCommit(commit: string, change: Change, config: Config): AssessedCommit {
  const { recipe, reasons, risk } = assessRisk(change, config);
  const paths = change.files.flatMap(pathsOf);
  const causes: AssessedCommit["causes"][number][] = risk.signals.map(({ id, files }) => ({
    kind: "signal",
    name: id,
    recipe: SIGNAL_RULES[id].recipe,
    path: files[0],
  }));
  for (const rule of config.risk.rules) {
    const matches = globMatcher(rule.paths);
    const path = paths.find((name) => matches(name));
    if (path !== undefined) causes.push({ ...causeOf(rule), path });
  }
  if (safeguardDemands(change, config).length > 0) {
    causes.push({
      kind: "safeguard",
      name: "safeguard",
      recipe: "full",
      path: ownFiles(change.files, config)[0]?.path,
    });
  }
  return { commit, title: change.title, recipe, score: risk.score, reasons, causes };
}

/** Sums up judgements, which come newest first. */
export function summariseBacktest(judgements: readonly AssessedCommit[], config: Config): Backtest {
  const count = (recipe: SizedRecipe): number => judgements.filter((it) => it.recipe === recipe).length;
  const all = [...judgements.flatMap(({ causes }) => causes), ...config.risk.rules.map(causeOf)];
  const rank = ({ recipe }: Cause): number => SIZED_RECIPES.indexOf(recipe);
  return {
    recipes: { pair: count("pair"), team: count("team"), full: count("full") },
    causes: [...new Map(all.map((cause) => [keyOf(cause), cause])).values()]
      .map((cause) => tally(cause, judgements))
      .sort((a, b) => rank(b) - rank(a) || b.commits - a.commits),
  };
}

function tally({ kind, name, recipe }: Cause, judgements: readonly AssessedCommit[]): Tally {
  const key = keyOf({ kind, name, recipe });
  const fired = judgements.filter(({ causes }) => causes.some((cause) => keyOf(cause) === key));
  const decisive = fired.filter(
    (it) => it.recipe === recipe && it.causes.every((cause) => cause.recipe !== recipe || keyOf(cause) === key),
  );
  const examples = new Map<string, Tally["examples"][number]>();
  for (const { commit, causes } of fired) {
    const file = causes.find((cause) => keyOf(cause) === key)?.path;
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

function causeOf({ paths, recipe }: Config["risk"]["rules"][number]): Cause {
  return { kind: "rule", name: paths.join(", "), recipe };
}

function keyOf({ kind, name, recipe }: Cause): string {
  return `${kind} ${recipe} ${name}`;
}
