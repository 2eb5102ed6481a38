import * as z from "zod";
import type { Files } from "../text/files.ts";
import { InputError } from "../text/input-error.ts";
import { parseYaml } from "../text/yaml.ts";
import { CONFIG_PATHS, parseConfig } from "./config.ts";
import { dependsOnRecipe, requiredApprovals } from "./required-approvals.ts";
import type { Config, GateConfig } from "./schema.ts";
import { SIGNAL_IDS, SIGNAL_RECIPES, type SignalId } from "./signal-ids.ts";
import { SIZED_RECIPES, type SizedRecipe } from "./sized-recipes.ts";

interface Inherited {
  readonly config: Config;
  /** Null if the organisation's config has no `gate`, and so sets no minimum. */
  readonly organisationGate: GateConfig | null;
  /**
   * The organisation's own risk settings, if the repository's differ and each recipe has its own approvers. The repository
   * could otherwise shed the approvers of `team` by raising a change to `full`.
   */
  readonly organisationRisk?: Config["risk"];
  /** The repository's keys that would have weakened the organisation's gate, and were therefore limited or ignored. */
  readonly overruled: readonly string[];
}

type Mapping = Readonly<Record<string, unknown>>;

/**
 * Merges a repository's config over its organisation's, key by key within each section.
 * @param source the name of the organisation's repository, for error messages.
 * @throws InputError if either config is broken.
 */
export function inheritOrganisationConfig(organisation: Files, own: Files, source: string): Inherited {
  const base = parseOrganisationConfig(organisation, source);
  const repository = parseConfig(own);
  const written = writtenKeys(own);
  const section = <K extends "labels" | "risk" | "persona_router" | "gate">(name: K): Config[K] => ({
    ...base[name],
    ...Object.fromEntries(
      Object.entries(repository[name]).filter(([key]) => isMapping(written[name]) && key in written[name]),
    ),
  });
  const { signals, lowered } = mergeSignals(repository, base);
  const merged: Config = {
    // `run`, `personas` and `verify_pulls` are never inherited. They refer to the repository's own files, and its
    // workflow cannot read the organisation's config.
    ...repository,
    comment: "comment" in written ? repository.comment : base.comment,
    memory: "memory" in written ? repository.memory : base.memory,
    request_reviews: "request_reviews" in written ? repository.request_reviews : base.request_reviews,
    labels: section("labels"),
    risk: { ...section("risk"), signals },
    persona_router: section("persona_router"),
    gate: section("gate"),
  };
  const inherited: Inherited =
    "gate" in writtenKeys(organisation)
      ? enforceMinimum(merged, base)
      : { config: merged, organisationGate: null, overruled: [] };
  return { ...inherited, overruled: [...inherited.overruled, ...lowered.map((id) => `risk.signals.${id}`)] };
}

const SIGNAL_SETTINGS = ["off", ...SIZED_RECIPES] as const;

/**
 * A repository may raise any signal. It cannot lower one that its organisation has set, nor one on which the
 * organisation's gate depends.
 */
function mergeSignals(own: Config, shared: Config): { signals: Config["risk"]["signals"]; lowered: SignalId[] } {
  const minimumOf = (id: SignalId): (typeof SIGNAL_SETTINGS)[number] => {
    if (shared.risk.signals[id]) return shared.risk.signals[id];
    if (dependsOnRecipe(shared.gate) && SIGNAL_RECIPES[id] !== "pair") return SIGNAL_RECIPES[id];
    return shared.gate.rules.some(({ when }) => when.signals.includes(id)) ? "pair" : "off";
  };
  const lowered = SIGNAL_IDS.filter((id) => {
    const wanted = own.risk.signals[id];
    return wanted !== undefined && SIGNAL_SETTINGS.indexOf(wanted) < SIGNAL_SETTINGS.indexOf(minimumOf(id));
  });
  const kept = Object.entries(own.risk.signals).filter(
    ([id, value]) => value && !lowered.some((other) => other === id),
  );
  return { signals: { ...shared.risk.signals, ...Object.fromEntries(kept) }, lowered };
}

function parseOrganisationConfig(files: Files, source: string): Config {
  try {
    return parseConfig(files);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(error.problems.map((problem) => ({ ...problem, file: `${source}/${problem.file}` })));
  }
}

/** The keys that the config file sets, without defaults. */
function writtenKeys(files: Files): Mapping {
  const [file] = [...files].filter(([path]) => CONFIG_PATHS.includes(path));
  return file ? parseYaml(...file, z.record(z.string(), z.unknown())) : {};
}

function isMapping(value: unknown): value is Mapping {
  return typeof value === "object" && value !== null;
}

function enforceMinimum(wanted: Config, organisation: Config): Inherited {
  const [repository, shared] = [wanted.gate, organisation.gate];
  const has = <T>(list: readonly T[], item: T): boolean => list.some((other) => isSame(other, item));
  const intersect = <T>(list: readonly T[], allowed: readonly T[]): T[] => list.filter((item) => has(allowed, item));
  const union = <T>(list: readonly T[], needed: readonly T[]): T[] => [
    ...list,
    ...needed.filter((item) => !has(list, item)),
  ];
  const byRecipe = <T>(value: (recipe: SizedRecipe) => T): Record<SizedRecipe, T> => ({
    pair: value("pair"),
    team: value("team"),
    full: value("full"),
  });

  const gate: GateConfig = {
    approvals: byRecipe((recipe) => Math.max(repository.approvals[recipe], shared.approvals[recipe])),
    approvers: byRecipe((recipe) => {
      const [own, allowed] = [
        requiredApprovals(repository, recipe).approvers,
        requiredApprovals(shared, recipe).approvers,
      ];
      const narrowed = allowed.length === 0 ? own : intersect(own, allowed);
      return narrowed.length > 0 ? narrowed : allowed;
    }),
    machine_users: union(repository.machine_users, shared.machine_users),
    trusted_bots: intersect(shared.trusted_bots, repository.trusted_bots),
    requester_may_approve: intersect(repository.requester_may_approve, shared.requester_may_approve),
    mutual_review: repository.mutual_review && shared.mutual_review,
    block_labels: union(shared.block_labels, repository.block_labels),
    rules: union(shared.rules, repository.rules),
  };
  // Ignored files raise no signal, so ignoring them could lower the recipe or keep a rule from matching.
  const dependsOnRisk = dependsOnRecipe(shared) || shared.rules.some(({ when }) => when.signals.length > 0);
  const ignore = dependsOnRisk ? organisation.risk.ignore : wanted.risk.ignore;
  const config: Config = {
    ...wanted,
    gate,
    risk: { ...wanted.risk, ignore, rules: [...new Set([...organisation.risk.rules, ...wanted.risk.rules])] },
    labels: {
      full: union(wanted.labels.full, organisation.labels.full),
      team: union(wanted.labels.team, organisation.labels.team),
    },
  };
  const approversDiffer =
    new Set(SIZED_RECIPES.map((recipe) => requiredApprovals(shared, recipe).approvers.join())).size > 1;
  const raised = (["approvals", "approvers"] as const).filter((key) =>
    SIZED_RECIPES.some(
      (recipe) => !isSame(requiredApprovals(gate, recipe)[key], requiredApprovals(repository, recipe)[key]),
    ),
  );
  const restricted = (["trusted_bots", "requester_may_approve", "mutual_review"] as const).filter(
    (key) => !isSame(sorted(gate[key]), sorted(repository[key])),
  );
  return {
    config,
    organisationGate: shared,
    ...(approversDiffer &&
      JSON.stringify(config.risk) !== JSON.stringify(organisation.risk) && { organisationRisk: organisation.risk }),
    overruled: [
      ...[...raised, ...restricted].map((key) => `gate.${key}`),
      ...(isSame(ignore, wanted.risk.ignore) ? [] : ["risk.ignore"]),
    ],
  };
}

function sorted(value: unknown): unknown {
  return Array.isArray(value) ? value.map((item) => JSON.stringify(item).toLowerCase()).sort() : value;
}

/** Compares without regard to case, as GitHub does for logins and labels. */
function isSame(a: unknown, b: unknown): boolean {
  return JSON.stringify(a).toLowerCase() === JSON.stringify(b).toLowerCase();
}
