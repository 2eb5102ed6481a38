import { randomBytes } from "node:crypto";
import type { Config } from "../config/schema.ts";
import { assessRisk } from "../plan/risk/assess.ts";
import type { Recipe } from "../plan/roster/recipe.ts";
import type { Roster } from "../plan/roster/roster.ts";
import type { ReadDocuments } from "../plan/routing/documents.ts";
import type { Outcome } from "../plan/routing/memory.ts";
import { routeChange } from "../plan/routing/routing.ts";
import { InputError } from "../text/input-error.ts";
import { suggestion } from "../text/suggestion.ts";
import { NO_SPEND } from "./rules/budget.ts";
import { isConventional } from "./rules/commit-message.ts";
import { isOpen } from "./rules/due-tests.ts";
import { hasBaseMoved, splitRequest } from "./rules/fix-request.ts";
import type { RunState, RunTask } from "./state.ts";

// How a run's state begins, and what a resume changes in it.

export interface NewRunOptions extends Pick<RunState, "purpose" | "request" | "base" | "start" | "author"> {
  /** For a fix: the tip of the branch that the pull request merges into. */
  readonly baseTip?: string | undefined;
  /** For a fix: the review threads that it is to answer. */
  readonly threads?: readonly { readonly name: string }[] | undefined;
  /** Left out, risk chooses. */
  readonly recipe?: string | undefined;
  readonly branch?: string;
  /** Of recent commits, to learn the repository's convention from. */
  readonly subjects: readonly string[];
  readonly outcomes?: readonly Outcome[];
  readonly documents?: ReadDocuments;
  readonly planApproved: boolean;
}

/** The recipe with the config's overrides. @throws InputError if there is none of that name. */
export function recipeNamed(name: string, { recipes }: Roster, { run }: Config): Recipe {
  const recipe = recipes.get(name);
  if (!recipe) {
    const names = [...recipes.keys()];
    throw new InputError(`There is no recipe \`${name.slice(0, 60)}\`. ${suggestion(name, names)}`);
  }
  const budget = Object.fromEntries(Object.entries(run.budget).filter(([, limit]) => limit !== undefined));
  return {
    ...recipe,
    max_concurrency: run.max_concurrency ?? recipe.max_concurrency,
    require_plan_approval: run.require_plan_approval ?? recipe.require_plan_approval,
    budget: { ...recipe.budget, ...budget },
  };
}

export function newState(options: NewRunOptions, config: Config, roster: Roster, now: Date): RunState {
  const { purpose, request, base, start, author, baseTip, threads } = options;
  // A log is full of words such as "token" and "deploy" that say nothing about the work.
  const change = { ...request, body: splitRequest(options).asked, kind: "issue", files: [], truncated: false } as const;
  const assessment = assessRisk(change, config);
  const { route, constraints, score_export } = routeChange({
    change,
    assessment,
    roster,
    config,
    outcomes: options.outcomes ?? [],
    documents: options.documents,
    now,
  });
  const recipe = recipeNamed(options.recipe?.trim().toLowerCase() ?? assessment.recipe, roster, config);
  if (purpose !== "review" && !recipe.roles.some(({ duty, when }) => duty === "build" && when.length === 0)) {
    throw new InputError(
      `The recipe \`${recipe.name}\` has no role that always builds. Give one \`duty: build\` and no \`when\`.`,
    );
  }
  const suffix = randomBytes(3).toString("hex");
  const slug = (
    request.title
      .toLowerCase()
      .normalize("NFKD")
      .replace(/\p{M}/gu, "")
      .match(/[a-z\d]{1,20}/g) ?? []
  ).slice(0, 5);
  return {
    version: 2,
    id: `${now.toISOString().slice(0, 10).replaceAll("-", "")}-${suffix}`,
    purpose,
    request,
    status: "running",
    base,
    start,
    head: start,
    ...(baseTip !== undefined && hasBaseMoved(base, start, baseTip) && { merge: { tip: baseTip } }),
    ...(threads && { threads: threads.map(({ name }) => ({ name, replies: [] })) }),
    branch: options.branch ?? `swarm/${[...slug, suffix].join("-")}`,
    author,
    conventionalCommits: isConventional(options.subjects),
    recipe: recipe.name,
    promotions: [],
    signals: assessment.risk.signals.map(({ id }) => id),
    routing: { persona: route.persona, lens: route.lens, constraints: [...constraints], score_export },
    done: [],
    documents: {},
    stories: [],
    tasks: [],
    waves: [],
    planApproved: options.planApproved,
    declaredKinds: {},
    redRuns: {},
    testerFiles: [],
    obsoleteTests: [],
    complaints: [],
    notes: [],
    leftOut: [],
    drafts: {},
    findings: [],
    roundTrips: {},
    changedTests: [],
    remarks: [],
    spent: { total: NO_SPEND, roles: {} },
    spentBefore: { total: NO_SPEND, roles: {} },
  };
}

/** @param resume.notes people's words since the stop. They correct a plan that awaits approval, and join every prompt. */
export function resumed(stopped: RunState, resume: { notes: readonly string[]; approve: boolean }): RunState {
  if (stopped.status === "completed" || (stopped.status === "no_change" && resume.notes.length === 0)) return stopped;
  const { reason, ...state } = structuredClone(stopped);
  const question = stopped.status === "blocked" && resume.notes.length > 0 ? [`The run had stopped: ${reason}`] : [];
  const next: RunState = {
    ...state,
    status: "running",
    request: { ...state.request, notes: [...state.request.notes, ...question, ...resume.notes] },
    planApproved: state.planApproved || resume.approve,
    complaints: [],
  };
  if (resume.notes.length > 0) {
    // A finished draft would only be verified again, and no agent would read what the person wrote.
    for (const draft of Object.values(next.drafts)) delete draft.answer;
    // The answer may be "yes, change that file too", or "skip those tests".
    const isAnswer = stopped.status === "blocked" || stopped.status === "failed";
    for (const task of next.tasks) if (isAnswer && atWork(state, task)) task.widened = true;
  }
  switch (stopped.status) {
    case "awaiting_plan_approval":
      // The old tasks stay, for the planner to see what was wrong, unless they belong to stories that will be rewritten.
      return resume.notes.length === 0
        ? next
        : { ...next, ...nothingPlanned(), tasks: state.tasks.filter(({ story }) => !story) };
    case "no_change":
      return { ...next, ...nothingPlanned(), roundTrips: {} };
    case "budget_exhausted":
      return { ...next, spentBefore: structuredClone(state.spent) };
    case "blocked":
      return {
        ...next,
        red: state.red === "asked" ? (resume.notes.length === 0 ? "waived" : undefined) : state.red,
        roundTrips: {},
        // An answer may overrule a finding, so the checker looks again before anybody is sent back to work.
        findings:
          resume.notes.length === 0
            ? state.findings
            : state.findings.filter(({ blocking, addressed }) => !blocking || addressed),
      };
    default:
      return next;
  }
}

/** Whether a task is unfinished, and in the wave at which the run stopped. */
function atWork({ waves }: RunState, task: RunTask): boolean {
  const wave = waves.find(({ status }) => status === "pending" || status === "failed");
  return isOpen(task) && (wave?.tasks.includes(task.id) ?? false);
}

/** The part of a state that is reset when a run with no edits yet starts again from its plan. */
export function nothingPlanned(): Partial<RunState> {
  return {
    done: [],
    tasks: [],
    waves: [],
    documents: {},
    stories: [],
    declaredKinds: {},
    kind: undefined,
    fallbackReason: undefined,
  };
}
