import type { Change } from "../change/change.ts";
import type { Config } from "../config/schema.ts";
import type { Problem } from "../text/input-error.ts";
import { assessRisk } from "./risk/assess.ts";
import { type Demand, labelDemands, ruleDemands, safeguardDemands } from "./risk/demands.ts";
import type { Assessment } from "./risk/risk.ts";
import type { Roster } from "./roster/roster.ts";
import type { ResolvedRole } from "./routing/resolve-roles.ts";
import { type Routing, type RoutingHints, routeChange } from "./routing/routing.ts";
import { tasksOf } from "./waves/tasks.ts";
import { planWaves, type WavePlan } from "./waves/waves.ts";

/** How risky a change is, who should work on it and in what order. */
export interface Plan extends Assessment, Routing, WavePlan {
  readonly kind: Change["kind"];
  /** What asks for a recipe apart from the signals: safeguards and the repository's rules. */
  readonly ruleDemands: readonly Demand[];
  /** What labels ask for. One that asks for less than the recipe was overruled. */
  readonly labelDemands: readonly (Demand & { readonly label: string })[];
  /** Why some of the repository's personas or recipes were skipped. */
  readonly rosterProblems: readonly Problem[];
}

/** The public form of a plan. Its keys are kept for good, so each is listed by name. */
interface PlanJson extends Assessment, Pick<Routing, "route" | "score_export"> {
  readonly roles: readonly Pick<ResolvedRole, "role" | "persona" | "policy" | "model_profile" | "checklist">[];
  readonly waves: readonly { id: string; tasks: readonly { title: string; files: readonly string[] }[] }[];
}

export function makePlan(change: Change, config: Config, roster: Roster, advice: RoutingHints = {}): Plan {
  return planner(change, config, roster)(advice);
}

/** Does once the work that no advice can alter, for callers that cast again as documents come in. */
export function planner(change: Change, config: Config, roster: Roster): (advice: RoutingHints) => Plan {
  const assessment = assessRisk(change, config);
  const fixed = {
    ...planWaves(tasksOf(change)),
    kind: change.kind,
    ruleDemands: [...safeguardDemands(change, config), ...ruleDemands(change.files, config)],
    labelDemands: labelDemands(change.labels, config),
    rosterProblems: roster.problems,
  };
  return (advice) => ({ ...assessment, ...routeChange({ change, assessment, roster, config, ...advice }), ...fixed });
}

export function planJson({ recipe, reasons, risk, roles, route, score_export, waves }: Plan): PlanJson {
  return {
    recipe,
    reasons,
    risk: {
      score: risk.score,
      level: risk.level,
      signals: risk.signals.map(({ id, files, reason }) => ({ id, files, reason })),
    },
    roles: roles.map(({ role, persona, policy, model_profile, checklist }) => ({
      role,
      persona,
      policy,
      model_profile,
      ...(checklist && { checklist }),
    })),
    route,
    score_export,
    waves: waves.map(({ id, tasks }) => ({ id, tasks: tasks.map(({ title, files }) => ({ title, files })) })),
  };
}
