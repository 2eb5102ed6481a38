import type { Change } from "../change/change.ts";
import type { Config } from "../config/schema.ts";
import type { Problem } from "../text/input-error.ts";
import type { HistoryFinding } from "./review/history.ts";
import { reviewOrder } from "./review/order.ts";
import type { Reviewer } from "./review/reviewers.ts";
import { assessRisk } from "./risk/assess.ts";
import { labelMinimums, type MinimumRecipe, ruleMinimums, safeguardMinimums } from "./risk/minimum-recipes.ts";
import type { Assessment, Risk, RiskCause } from "./risk/risk.ts";
import type { EvidenceLine } from "./risk/signal-rule.ts";
import type { Roster } from "./roster/roster.ts";
import type { ResolvedRole } from "./routing/resolve-roles.ts";
import { type Routing, type RoutingHints, routeChange } from "./routing/routing.ts";
import { tasksFromChange } from "./waves/tasks-from-change.ts";
import { planWaves, type WavePlan } from "./waves/waves.ts";

/** How risky a change is, who should work on it and in what order. */
export interface Plan extends Assessment, Routing, WavePlan {
  readonly kind: Change["kind"];
  /** Every changed file, in the order in which to read them. */
  readonly reviewOrder: readonly string[];
  /** What the files' past says. Empty where no history was read. */
  readonly history: readonly HistoryFinding[];
  /** Up to three people to ask, the best first. */
  readonly reviewers: readonly Reviewer[];
  /** The recipes that safeguards and the repository's rules ask for. */
  readonly ruleMinimums: readonly MinimumRecipe[];
  /** The recipes that labels ask for. A label that asks for less than `recipe` was overruled. */
  readonly labelMinimums: readonly (RiskCause & { readonly label: string })[];
  /** Why some of the repository's personas or recipes were skipped. */
  readonly rosterProblems: readonly Problem[];
}

/** A plan as public JSON. Its keys are a stable API, so each is listed by name. */
interface PlanJson extends Omit<Assessment, "risk">, Pick<Routing, "route" | "score_export"> {
  readonly risk: Omit<Risk, "signals"> & { readonly signals: readonly SignalJson[] };
  readonly review_order: readonly string[];
  readonly reviewers: readonly Reviewer[];
  readonly roles: readonly Pick<ResolvedRole, "role" | "persona" | "policy" | "model_profile" | "checklist">[];
  readonly waves: readonly { id: string; tasks: readonly { title: string; files: readonly string[] }[] }[];
}

interface SignalJson {
  readonly id: string;
  readonly files: readonly string[];
  readonly reason: string;
  readonly evidence: readonly (EvidenceLine & Partial<Pick<HistoryFinding, "kind" | "commit">>)[];
}

export function makePlan(change: Change, config: Config, roster: Roster, hints: RoutingHints = {}): Plan {
  return planner(change, config, roster)(hints);
}

/**
 * Assesses risk and plans the waves once, and returns a function that adds the routing. A caller can then route again
 * cheaply after it has fetched more documents.
 */
export function planner(change: Change, config: Config, roster: Roster): (hints: RoutingHints) => Plan {
  const assessment = assessRisk(change, config);
  const withoutRouting = {
    ...planWaves(tasksFromChange(change)),
    kind: change.kind,
    reviewOrder: reviewOrder(change, config, assessment.risk),
    history: [],
    reviewers: [],
    ruleMinimums: [...safeguardMinimums(change, config), ...ruleMinimums(change.files, config)],
    labelMinimums: labelMinimums(change.labels, config),
    rosterProblems: roster.problems,
  };
  return (hints) => ({
    ...assessment,
    ...routeChange({ change, assessment, roster, config, ...hints }),
    ...withoutRouting,
  });
}

export function planJson(plan: Plan): PlanJson {
  const { recipe, reasons, risk, roles, route, score_export, waves, reviewOrder, history, reviewers } = plan;
  return {
    recipe,
    reasons,
    risk: {
      score: risk.score,
      level: risk.level,
      signals: [
        ...risk.signals.map(({ id, files, reason, lines }) => ({ id, files, reason, evidence: lines })),
        ...historyJson(history),
      ],
    },
    review_order: reviewOrder,
    reviewers: reviewers.map(({ login, name, reason }) => ({ login, name, reason })),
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

function historyJson(history: readonly HistoryFinding[]): SignalJson[] {
  const [first] = history;
  if (!first) return [];
  const evidence = history.map(({ file, line, kind, commit, subject }) => ({
    file,
    line,
    text: `${commit.slice(0, 7)} ${subject}`,
    kind,
    commit,
  }));
  return [{ id: "history", files: history.map(({ file }) => file), reason: first.reason, evidence }];
}
