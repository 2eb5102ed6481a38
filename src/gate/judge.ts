// The gate's entry point. It is pure: facts in, verdict out.
//
//   history/   works out what happened: who pushed, what each diff looked like, who gave an agent work.
//   rules/     decides what that means: how many approvals, from whom, which of them count, and what blocks.
//
// A new reason to hold a pull request back goes into `BLOCKING_RULES` in rules/blockers.ts.

import { CONFIG_PATHS, defaultConfig } from "../config/config.ts";
import type { EvalContext } from "./context.ts";
import type { Facts } from "./facts.ts";
import { findDelegations } from "./history/delegations.ts";
import { readPushLog } from "./history/push-log.ts";
import {
  ANY_WRITER,
  type ApproverGroup,
  adminGroup,
  resolveApprovers,
  writeAccessProblems,
} from "./rules/approvers.ts";
import { BLOCKING_RULES } from "./rules/blockers.ts";
import { extraApprovalReasons, recipeRequirement } from "./rules/requirement.ts";
import { type ApprovalPolicy, tallyReviews } from "./rules/reviews.ts";
import { type Verdict, verdict } from "./verdict.ts";
import { codeList } from "./wording.ts";

const HOW_TO_REPAIR =
  "Repair the config in a pull request that changes nothing else. An independent admin can approve that one.";

/** The gate's verdict on one pull request. */
export function judge(facts: Facts): Verdict {
  const { config, paths, pathsHidden, lookup } = facts;
  const configPaths = paths.filter((path) => CONFIG_PATHS.includes(path));
  const changesOnlyConfig = configPaths.length > 0 && configPaths.length === paths.length && !pathsHidden;

  if (!config.ok && !changesOnlyConfig) {
    return verdict("failure", "The config on the default branch is broken", {
      problems: config.problems,
      next: [HOW_TO_REPAIR],
    });
  }
  const problems = configPaths.length > 0 || pathsHidden ? lookup.proposedConfigProblems() : [];
  if (problems.length > 0) {
    const next = ["Fix the config in this pull request. `swarmgate validate` checks it locally."];
    return verdict("failure", "This pull request leaves the config broken", { problems, next });
  }

  const gate = config.ok
    ? config.value.gate
    : { ...defaultConfig().gate, machine_users: [...facts.inheritedMachineUsers] };
  const pushLog = readPushLog(facts);
  const context: EvalContext = { facts, gate, pushLog, delegations: findDelegations(facts, gate, pushLog) };
  if (!config.ok) return judgeConfigRepair(context, ["The config on the default branch is broken."]);

  const { approvals, approvers, notes } = recipeRequirement(context);
  const { groups, unresolved } = resolveApprovers(facts, approvers);
  if (unresolved.length > 0) {
    if (changesOnlyConfig) return judgeConfigRepair(context, unresolved);
    return verdict("failure", `The approvers cannot be resolved. ${unresolved[0]}`, {
      next: [...unresolved, HOW_TO_REPAIR],
    });
  }
  const result = applyRules(context, { approvals, groups, mayBlock: groups }, notes);
  const accessProblems =
    result.state === "pending" && changesOnlyConfig ? writeAccessProblems(facts, approvers, groups) : [];
  return accessProblems.length > 0 ? judgeConfigRepair(context, accessProblems, groups) : result;
}

/**
 * A config that is broken, or whose approvers cannot approve, would block its own repair. So a pull request that
 * changes only the config then passes with an independent admin's approval.
 * @param mayBlock the people whose request for changes still blocks. If the approvers are unknown, any writer could be one.
 */
function judgeConfigRepair(
  context: EvalContext,
  configProblems: readonly string[],
  mayBlock: readonly ApproverGroup[] = [ANY_WRITER],
): Verdict {
  return applyRules(context, { approvals: 1, groups: [adminGroup(context.facts, "an admin")], mayBlock }, [
    ...configProblems,
    "Until that is repaired, a change to the config alone passes with an independent admin's approval.",
  ]);
}

/** Counts the reviews against the policy, then asks each blocking rule. The check is green if none of them blocks. */
function applyRules(context: EvalContext, policy: ApprovalPolicy, policyNotes: readonly string[]): Verdict {
  const extraReasons = extraApprovalReasons(context);
  // At most one extra approval is needed, however many reasons apply.
  const tally = tallyReviews(context, { ...policy, approvals: policy.approvals + Math.min(extraReasons.length, 1) });
  const { approvals, approvedBy } = tally;
  const blockers = BLOCKING_RULES.flatMap((rule) => rule(context, tally) ?? []);

  const exceptions = [
    ...(approvedBy.some(({ exemptRequester }) => exemptRequester) ? ["requester_may_approve"] : []),
    ...(approvedBy.some(({ contributions }) => contributions.length > 0) ? ["mutual_review"] : []),
  ];
  const notes = [
    ...policyNotes,
    ...(extraReasons.length > 0 ? [`One more approval is needed, because ${extraReasons.join(", and ")}.`] : []),
    ...exceptions.map((key) => `An approval counts only because of \`gate.${key}\`.`),
  ];
  const details = { approvals, notes, next: blockers.flatMap(({ next }) => next) };

  const [blocker] = blockers;
  if (blocker) return verdict(blocker.state, blocker.title, details);
  const under = exceptions.length > 0 ? ` under ${codeList(exceptions)}` : "";
  return verdict("success", `Approved by ${codeList(approvedBy.map(({ login }) => login))}${under}`, details);
}
