import type { Change } from "../../change/change.ts";
import type { Config } from "../../config/schema.ts";
import { assessRisk } from "../risk/assess.ts";
import type { Assessment } from "../risk/risk.ts";
import { findPersona } from "../roster/find-persona.ts";
import type { Roster } from "../roster/roster.ts";
import { type Domain, type Objective, profileChange } from "./change-profile.ts";
import type { ReadDocuments } from "./documents.ts";
import type { Memory, Outcome } from "./memory.ts";
import { readOverrides } from "./overrides.ts";
import { type Confidence, rank } from "./ranking.ts";
import { type ResolvedRole, resolveRoles } from "./resolve-roles.ts";
import { chooseRoute, type Route } from "./route.ts";
import { exportScores, type ScoreExport } from "./score-export.ts";
import { recommendTeam } from "./team.ts";

/** What routing considers besides the change itself. None of it affects risk or the gate. */
export interface RoutingHints extends Pick<Memory, "outcomesNote"> {
  readonly outcomes?: readonly Outcome[];
  /**
   * The date from which the age of outcomes is measured. Default: that of the newest outcome, so that the result never
   * depends on the clock.
   */
  readonly now?: Date;
  /** Called only if the route cannot be decided without documents. */
  readonly documents?: ReadDocuments;
  /** With `mid_conversation: explicit_only`, the route is chosen from this commit instead of the whole change. */
  readonly firstCommit?: Change;
}

interface RoutingInput extends RoutingHints {
  readonly change: Change;
  readonly assessment: Assessment;
  readonly roster: Roster;
  readonly config: Config;
}

export interface Routing {
  readonly roles: readonly ResolvedRole[];
  readonly route: Route;
  readonly score_export: ScoreExport;
  /** The personas that best fit this change as a single task. They do not fill the recipe's roles. */
  readonly team: readonly string[];
  readonly objective: Objective;
  readonly domains: readonly Domain[];
  /** Quoted from the change's text, so untrusted. */
  readonly constraints: readonly string[];
  /** How well the best-scoring persona fits, whoever was chosen. */
  readonly confidence: Confidence;
  /** Labels, settings and outcomes that could not be followed, as sentences. */
  readonly notes: readonly string[];
}

/** Decides who should work on a change. */
export function routeChange(input: RoutingInput): Routing {
  const { change, assessment, roster, config } = input;
  const recipe = roster.recipes.get(assessment.recipe);
  if (!recipe) throw new Error(`The recipe ${assessment.recipe} is missing. Install Swarmgate again.`);

  const { signals } = assessment.risk;
  const policy = config.persona_router;
  const profile = profileChange(change, signals);
  const overrides = readOverrides(change.labels, roster, policy);
  const memory = knownOutcomes(input);
  const ranking = rank(profile, overrides.allowed, memory);
  const firstCommit = policy.mid_conversation === "explicit_only" ? input.firstCommit : undefined;
  const routedProfile = firstCommit
    ? profileChange(firstCommit, assessRisk(firstCommit, config).risk.signals)
    : profile;
  const route = chooseRoute({
    profile: routedProfile,
    ranking: firstCommit ? rank(routedProfile, overrides.allowed, memory) : ranking,
    overrides,
    policy,
    documents: input.documents ?? (() => new Map()),
  });
  const { members, mandatory } = recommendTeam(profile, ranking, route.persona);
  const override = overrides.labelled.length > 0 || overrides.pinned ? route.persona : null;
  return {
    roles: resolveRoles(
      recipe,
      signals.map(({ id }) => id),
    ),
    route,
    score_export: exportScores({ profile, ranking, override, mandatory, runners: config.run.runner }),
    team: members.map(({ id }) => id),
    objective: profile.objective,
    domains: profile.domains,
    constraints: profile.constraints,
    confidence: ranking.confidence,
    notes: [...overrides.notes, ...(input.outcomesNote ? [input.outcomesNote] : [])],
  };
}

function knownOutcomes({ roster, config, outcomes = [], now }: RoutingInput): Memory {
  const known = (config.memory ? outcomes : []).flatMap((outcome) => {
    const persona = findPersona(roster.personas, outcome.agent);
    return persona ? [{ ...outcome, agent: persona.id }] : [];
  });
  const newest = known.reduce((latest, { date }) => Math.max(latest, date.getTime()), 0);
  return { outcomes: known, now: now ?? new Date(newest) };
}
