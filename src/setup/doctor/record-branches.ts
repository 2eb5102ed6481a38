// The two branches on which Swarmgate keeps its records. A ruleset for all branches easily locks them by accident.

import * as z from "zod";
import { configOrDefaults } from "../../config/config.ts";
import { type BranchRule, branchesStartingWith, readBranchRules } from "../../github/branch-rules.ts";
import { OUTCOMES_BRANCH } from "../../github/outcomes-branch.ts";
import { readReply } from "../../github/replies.ts";
import type { Repo } from "../../github/repo.ts";
import { violation } from "../../label-flow/handover/push-rules.ts";
import { outcomeMessage } from "../../project/outcomes/store.ts";
import { SPEND_BRANCH } from "../../project/spend/spend-file.ts";
import { spendMessage } from "../../project/spend/store.ts";
import { ACTIONS_APP_ID } from "../install-mode.ts";
import { isBeyondPlan, Unreadable } from "../settings.ts";
import { type Diagnosis, ok, orOk, unknown, unreadable, wrong } from "./diagnosis.ts";
import type { RecordBranch, RecordRules, SetupFacts } from "./facts.ts";

const ID = "records";
/** Git cannot have a branch of this name beside the record branches. */
const PARENT = "swarmgate";
const SAMPLE_RUN = "f5e4d3c2b1a0";
const SAMPLE_MESSAGES = {
  [SPEND_BRANCH]: spendMessage(SAMPLE_RUN),
  [OUTCOMES_BRANCH]: outcomeMessage(SAMPLE_RUN, "failed"),
};

const rulesetSchema = z.object({
  name: z.string(),
  bypass_actors: z
    .array(z.object({ actor_type: z.string(), actor_id: z.number().nullish(), bypass_mode: z.string().optional() }))
    .optional(),
});

export async function readRecordBranches(repo: Repo): Promise<RecordBranch[]> {
  const existing = await branchesStartingWith(repo, PARENT);
  const readBranch = async ([name, message]: [string, string]): Promise<RecordBranch> => {
    const pushes = existing.includes(name) ? [false] : [true, false];
    const violationOf = (rule: BranchRule): string | undefined =>
      pushes
        .map((creates) => violation(rule, { branch: name, creates, merges: false, messages: [message] }))
        .find(Boolean);
    const broken = (await readBranchRules(repo, name)).filter(violationOf);
    const refusedBy = [...new Set(broken.map(({ ruleset_id }) => ruleset_id))].map(async (id) => ({
      ...(await readRuleset(repo, id)),
      violations: broken.flatMap((rule) => (rule.ruleset_id === id && violationOf(rule)) || []),
    }));
    return { name, clashes: existing.includes(PARENT), refusedBy: await Promise.all(refusedBy) };
  };
  return Promise.all(Object.entries(SAMPLE_MESSAGES).map(readBranch));
}

async function readRuleset(
  { octokit, params }: Repo,
  id: number | undefined,
): Promise<Omit<RecordRules, "violations">> {
  if (id === undefined) return { ruleset: undefined, bypassingApps: [] };
  const request = { ...params, ruleset_id: id };
  const { name, bypass_actors } = await readReply(octokit.rest.repos.getRepoRuleset, request, rulesetSchema);
  const bypassingApps = bypass_actors
    ?.filter(({ actor_type, bypass_mode }) => actor_type === "Integration" && bypass_mode !== "pull_request")
    .flatMap(({ actor_id }) => actor_id ?? []);
  return { ruleset: name, bypassingApps };
}

export function diagnoseRecordBranches(facts: SetupFacts): Diagnosis[] {
  const { mode, recordBranches } = facts;
  const { rulesets } = facts.branch;
  if (!mode.agents) return [];
  const hidden = [recordBranches, !isBeyondPlan(rulesets) && rulesets].find((it) => it instanceof Unreadable);
  if (hidden) return [unreadable(ID, "whether a rule blocks Swarmgate's record branches", hidden)];
  const problems =
    recordBranches instanceof Unreadable ? [] : recordBranches.flatMap((it) => diagnoseBranch(facts, it));
  return orOk(problems, ID, "No rule keeps Swarmgate from recording spend and outcomes.");
}

function diagnoseBranch({ config, mode, appId }: SetupFacts, { name, clashes, refusedBy }: RecordBranch): Diagnosis[] {
  const { memory, run } = configOrDefaults(config);
  if (name === OUTCOMES_BRANCH && !memory) return [];
  const report = (cause: string, fix: string, isCertain = true): Diagnosis => {
    const verdict = isCertain ? wrong : unknown;
    if (name === OUTCOMES_BRANCH) {
      return verdict(
        ID,
        `${cause} While it is blocked, the job that records an outcome fails.`,
        `${fix} Or set \`memory: false\`.`,
      );
    }
    return run.budget.monthly_cost_usd === undefined
      ? ok(ID, `Warning: \`swarmgate spend\` may miss runs. ${cause} ${fix}`)
      : verdict(ID, `${cause} While it is blocked, no spend is recorded, so the monthly cap stops nothing.`, fix);
  };
  if (clashes)
    return [report(`Git cannot create ${name} beside the branch ${PARENT}.`, `Rename the branch ${PARENT}.`)];

  const writer = mode.check === "token" ? ACTIONS_APP_ID : appId;
  return refusedBy.flatMap(({ ruleset, violations, bypassingApps }) => {
    if (writer !== undefined && bypassingApps?.includes(writer)) return [];
    const what = violations.join(", and ");
    if (ruleset === undefined) return report(`On ${name}, branch protection ${what}.`, "Lift that protection.");
    const cause = `On ${name}, the ruleset \`${ruleset}\` ${what}.`;
    const fix = `Exclude \`${PARENT}/**/*\` from that ruleset.`;
    const mayBypass = mode.check !== "token" && (!bypassingApps || (writer === undefined && bypassingApps.length > 0));
    return mayBypass
      ? report(`${cause} Nothing here shows whether your App may bypass it.`, fix, false)
      : report(cause, fix);
  });
}
