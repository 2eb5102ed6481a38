import * as z from "zod";
import type { Files } from "../text/files.ts";
import { InputError } from "../text/input-error.ts";
import { parseYaml } from "../text/yaml.ts";
import { CONFIG_PATHS, parseConfig } from "./config.ts";
import { requiredApprovals } from "./required-approvals.ts";
import type { Config, GateConfig } from "./schema.ts";
import { SIZED_RECIPES, type SizedRecipe } from "./sized-recipes.ts";

interface Inherited {
  readonly config: Config;
  /** The repository's keys that would have weakened the organisation's gate, and so count only in part or not at all. */
  readonly overruled: readonly string[];
}

type Mapping = Readonly<Record<string, unknown>>;

/**
 * A repository's config laid over its organisation's, key by key within each section.
 * @param source how to name the organisation's repository in a message.
 * @throws InputError if either is broken.
 */
export function inherit(organisation: Files, own: Files, source: string): Inherited {
  const base = parseAs(organisation, source);
  const mine = parseConfig(own);
  const typed = typedIn(own);
  const section = <K extends "labels" | "risk" | "persona_router" | "gate">(name: K): Config[K] => ({
    ...base[name],
    ...Object.fromEntries(Object.entries(mine[name]).filter(([key]) => isMapping(typed[name]) && key in typed[name])),
  });
  const merged: Config = {
    // Runs and rosters rest on the repository's own files, and its workflow cannot read the organisation's.
    ...mine,
    comment: "comment" in typed ? mine.comment : base.comment,
    memory: "memory" in typed ? mine.memory : base.memory,
    labels: section("labels"),
    risk: section("risk"),
    persona_router: section("persona_router"),
    gate: section("gate"),
  };
  return "gate" in typedIn(organisation) ? noWeaker(merged, base) : { config: merged, overruled: [] };
}

function parseAs(files: Files, source: string): Config {
  try {
    return parseConfig(files);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(error.problems.map((problem) => ({ ...problem, file: `${source}/${problem.file}` })));
  }
}

/** What the file says itself, without defaults. */
function typedIn(files: Files): Mapping {
  const [file] = [...files].filter(([path]) => CONFIG_PATHS.includes(path));
  return file ? parseYaml(...file, z.record(z.string(), z.unknown())) : {};
}

function isMapping(value: unknown): value is Mapping {
  return typeof value === "object" && value !== null;
}

function noWeaker(wanted: Config, floor: Config): Inherited {
  const [mine, theirs] = [wanted.gate, floor.gate];
  const has = <T>(list: readonly T[], item: T): boolean => list.some((other) => isSame(other, item));
  const within = <T>(list: readonly T[], allowed: readonly T[]): T[] => list.filter((item) => has(allowed, item));
  const plus = <T>(list: readonly T[], needed: readonly T[]): T[] => [
    ...list,
    ...needed.filter((item) => !has(list, item)),
  ];
  const byRecipe = <T>(value: (recipe: SizedRecipe) => T): Record<SizedRecipe, T> => ({
    pair: value("pair"),
    team: value("team"),
    full: value("full"),
  });

  const gate: GateConfig = {
    approvals: byRecipe((recipe) => Math.max(mine.approvals[recipe], theirs.approvals[recipe])),
    approvers: byRecipe((recipe) => {
      const [own, allowed] = [requiredApprovals(mine, recipe).approvers, requiredApprovals(theirs, recipe).approvers];
      const narrowed = allowed.length === 0 ? own : within(own, allowed);
      return narrowed.length > 0 ? narrowed : allowed;
    }),
    machine_users: plus(mine.machine_users, theirs.machine_users),
    trusted_bots: within(mine.trusted_bots, theirs.trusted_bots),
    requester_may_approve: within(mine.requester_may_approve, theirs.requester_may_approve),
    mutual_review: mine.mutual_review && theirs.mutual_review,
  };
  // Where the gate asks more of a higher recipe, lowering the recipe would weaken it too.
  const goesByRecipe = SIZED_RECIPES.some(
    (recipe) => !isSame(requiredApprovals(theirs, recipe), requiredApprovals(theirs, "pair")),
  );
  const ignore = goesByRecipe ? floor.risk.ignore : wanted.risk.ignore;
  const config: Config = {
    ...wanted,
    gate,
    risk: { ignore, rules: plus(wanted.risk.rules, floor.risk.rules) },
    labels: { full: plus(wanted.labels.full, floor.labels.full), team: plus(wanted.labels.team, floor.labels.team) },
  };
  const raised = (["approvals", "approvers"] as const).filter((key) =>
    SIZED_RECIPES.some((recipe) => !isSame(requiredApprovals(gate, recipe)[key], requiredApprovals(mine, recipe)[key])),
  );
  const cut = (["trusted_bots", "requester_may_approve", "mutual_review"] as const).filter(
    (key) => !isSame(gate[key], mine[key]),
  );
  return {
    config,
    overruled: [
      ...[...raised, ...cut].map((key) => `gate.${key}`),
      ...(isSame(ignore, wanted.risk.ignore) ? [] : ["risk.ignore"]),
    ],
  };
}

/** Logins and labels are the same in any case. */
function isSame(a: unknown, b: unknown): boolean {
  return JSON.stringify(a).toLowerCase() === JSON.stringify(b).toLowerCase();
}
