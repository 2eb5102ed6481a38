import { configOrDefaults } from "../config/config.ts";
import type { Config } from "../config/schema.ts";
import type { Repo } from "../github/repo.ts";
import { assessRisk } from "../plan/risk/assess.ts";
import type { Roster } from "../plan/roster/roster.ts";
import type { Project } from "../project/project.ts";
import { formatUsd, pathOf, SPEND_BRANCH, type SpendEntry } from "../project/spend/spend-file.ts";
import { recordSpend } from "../project/spend/store.ts";
import { splitRequest } from "../run/rules/fix-request.ts";
import { code, prose } from "../text/markdown.ts";
import { causeOf } from "./handover/advice.ts";
import { readSpendReport, type SpendReport } from "./handover/spend-report.ts";
import type { RunRequest } from "./rules/run-request.ts";

/** A promotion or a costly last turn takes a run past its first budget, but not this far. */
const MAX_OVERSHOOT_USD = 1000;
/** The three jobs run on three machines. */
const CLOCK_SKEW_MS = 5 * 60_000;

interface RunJobResult {
  readonly folder: string;
  /** The job said why it started no agent. */
  readonly couldNotStart: boolean;
}

interface Recorded {
  /** Markdown for the run's comment. Empty if there is nothing to say. */
  readonly note: string;
  /** Set if a cap depends on an entry that could not be written. The job must then fail, so that it can be re-run. */
  readonly error?: unknown;
}

/** Adds what the `run` job spent to the record. It never throws, so that the work is published in any case. */
export async function recordRunSpend(
  repo: Repo,
  runRequest: RunRequest,
  project: Project,
  { folder, couldNotStart }: RunJobResult,
  now: Date,
): Promise<Recorded> {
  const config = configOrDefaults(project.config);
  const hasCap = config.run.budget.monthly_cost_usd !== undefined;
  const report = await readSpendReport(folder);
  const entry = entryFor(runRequest, { report, couldNotStart, config, roster: project.roster, now });
  try {
    await recordSpend(repo, entry);
  } catch (error) {
    const cause = prose(causeOf(error));
    if (!hasCap) return { note: `The spend was not recorded. ${cause}` };
    return { note: `**The monthly cap does not count this run yet.** ${cause} Then re-run the failed job.`, error };
  }
  if (!hasCap || entry.assumed_usd === undefined) return { note: "" };
  return {
    note: `The job gave no credible figure for its spend, so the monthly cap counts the run's whole budget of ${formatUsd(entry.assumed_usd)}. If it spent less, correct ${code("assumed_usd")} in ${code(pathOf(entry))} on the branch ${code(SPEND_BRANCH)}.`,
  };
}

interface EntryFacts {
  readonly report: SpendReport | undefined;
  readonly couldNotStart: boolean;
  readonly config: Config;
  readonly roster: Roster;
  readonly now: Date;
}

/**
 * The report comes from the job that ran agents. So whose run it was is taken from the request, and none of the
 * report's own text is stored. The same request and report always give the same `id` and day.
 */
function entryFor(request: RunRequest, { report, couldNotStart, config, roster, now }: EntryFacts): SpendEntry {
  const { eventKey, runKey: run, kind, number, requester, authorisedAt = now.toISOString() } = request;
  const recipe = report && roster.recipes.has(report.recipe) ? report.recipe : firstRecipe(request, config);
  const budget = config.run.budget.max_cost_usd ?? roster.recipes.get(recipe)?.budget.max_cost_usd ?? 0;
  const part = (time: string, status: string): SpendEntry => {
    const at = new Date(time).toISOString();
    const id = `${eventKey}-${Date.parse(at)}-${status}`;
    return { id, run, at, kind, number, requester, recipe, status, tokens: 0, cost_usd: 0 };
  };

  if (report && report.cost_usd <= budget + MAX_OVERSHOOT_USD) {
    const { began, status, tokens, cost_usd, unpriced } = report;
    // With a false date, the spend would land in a month whose cap it does not count towards.
    const time = Date.parse(began);
    const isPossible = time >= Date.parse(authorisedAt) - CLOCK_SKEW_MS && time <= now.getTime() + CLOCK_SKEW_MS;
    return { ...part(isPossible ? began : authorisedAt, status), tokens, cost_usd, ...(unpriced && { unpriced }) };
  }
  if (couldNotStart && !report) return part(authorisedAt, "not_started");
  return { ...part(authorisedAt, "unreported"), assumed_usd: budget };
}

/** The recipe with which a run for this request begins. */
function firstRecipe({ recipe, kind, request, issueBody }: RunRequest, config: Config): string {
  const purpose = kind === "review" || kind === "fix" ? kind : "build";
  const { asked } = splitRequest({ purpose, request: { ...request, body: issueBody ?? request.body } });
  return recipe ?? assessRisk({ ...request, body: asked, kind: "issue", files: [], truncated: false }, config).recipe;
}
