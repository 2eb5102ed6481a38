import type { Change } from "../../change/change.ts";
import type { Config } from "../../config/schema.ts";
import { assessRisk } from "../risk/assess.ts";
import type { Assessment } from "../risk/risk.ts";
import { findPersona } from "../roster/find-persona.ts";
import type { Roster } from "../roster/roster.ts";
import type { Documents } from "./documents.ts";
import type { Outcome } from "./memory.ts";
import { readOverrides } from "./overrides.ts";
import { type Confidence, rank } from "./ranking.ts";
import { type ResolvedRole, resolveRoles } from "./resolve-roles.ts";
import { type Route, routeOf } from "./route.ts";
import { exportScores, type ScoreExport } from "./score-export.ts";
import { type Domain, type Objective, readTask } from "./task.ts";
import { teamFor } from "./team.ts";

/** What bears on casting apart from the change itself. None of it touches risk or the gate. */
export interface RoutingHints {
  readonly outcomes?: readonly Outcome[];
  /** What outcomes age against. Without it the newest one stands in, so that the result never depends on the clock. */
  readonly now?: Date;
  /** Asked only while the route is undecided. */
  readonly documents?: Documents;
  /** What `mid_conversation: explicit_only` derives the route from. */
  readonly firstCommit?: Change;
}

interface CastInput extends RoutingHints {
  readonly change: Change;
  readonly assessment: Assessment;
  readonly roster: Roster;
  readonly config: Config;
}

export interface Routing {
  readonly roles: readonly ResolvedRole[];
  readonly route: Route;
  readonly score_export: ScoreExport;
  /** The recommended team: candidates for one task, not the recipe's seats. */
  readonly team: readonly string[];
  readonly objective: Objective;
  readonly domains: readonly Domain[];
  /** Quoted from the change's text, so untrusted. */
  readonly constraints: readonly string[];
  /** How well the best-scoring persona fits, whoever was chosen. */
  readonly confidence: Confidence;
  /** Labels and settings that could not be followed, as sentences. */
  readonly notes: readonly string[];
}

/** Decides who should work on a change. */
export function routeChange(input: CastInput): Routing {
  const { change, assessment, roster, config } = input;
  const recipe = roster.recipes.get(assessment.recipe);
  if (!recipe) throw new Error(`The recipe ${assessment.recipe} is missing. Install Swarmgate again.`);

  const { signals } = assessment.risk;
  const policy = config.persona_router;
  const task = readTask(change, signals);
  const choices = readOverrides(change.labels, roster, policy);
  const history = historyOf(input);
  const ranking = rank(task, choices.allowed, history);
  const first = policy.mid_conversation === "explicit_only" ? input.firstCommit : undefined;
  const routed = first ? readTask(first, assessRisk(first, config).risk.signals) : task;
  const route = routeOf({
    task: routed,
    ranking: first ? rank(routed, choices.allowed, history) : ranking,
    choices,
    policy,
    documents: input.documents ?? (() => new Map()),
  });
  const { members, mandatory } = teamFor(task, ranking, route.persona);
  const override = choices.labelled.length > 0 || choices.pinned ? route.persona : null;
  return {
    roles: resolveRoles(
      recipe,
      signals.map(({ id }) => id),
    ),
    route,
    score_export: exportScores({ task, ranking, override, mandatory, runners: config.run.runner }),
    team: members.map(({ id }) => id),
    objective: task.objective,
    domains: task.domains,
    constraints: task.constraints,
    confidence: ranking.confidence,
    notes: choices.notes,
  };
}

function historyOf({ roster, config, outcomes = [], now }: CastInput): { outcomes: Outcome[]; now: Date } {
  const known = (config.memory ? outcomes : []).flatMap((outcome) => {
    const persona = findPersona(roster.personas, outcome.agent);
    return persona ? [{ ...outcome, agent: persona.id }] : [];
  });
  const newest = known.reduce((latest, { date }) => Math.max(latest, date.getTime()), 0);
  return { outcomes: known, now: now ?? new Date(newest) };
}
