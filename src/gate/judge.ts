// The gate's entry point. It is pure: facts in, verdict out.
//
//   history/   works out what happened: who pushed, what each diff looked like, who gave an agent work.
//   rules/     decides what that means: how many approvals, from whom, which of them count, and what blocks.
//
// A new reason to hold a pull request back goes into `BLOCKING_RULES` in rules/blockers.ts.

import { CODEOWNERS_PATHS, CONFIG_PATHS } from "../config/config.ts";
import { createContext, type EvalContext } from "./context.ts";
import type { Facts } from "./facts.ts";
import { BLOCKING_RULES } from "./rules/blockers.ts";
import { doubtsOf } from "./rules/doubts.ts";
import { allowRepair } from "./rules/repair.ts";
import { type Policy, policyFor } from "./rules/requirement.ts";
import { type Progress, tallyReviews } from "./rules/reviews.ts";
import { approvalsNeeded, needsExtraApproval } from "./rules/shortfall.ts";
import { HOW_TO_REPAIR } from "./rules/ways-out.ts";
import { type RequirementResult, type Verdict, verdict } from "./verdict.ts";
import { codeList, describeApprovers } from "./wording.ts";

/** The gate's verdict on one pull request. */
export function judge(facts: Facts): Verdict {
  const { config, paths, pathsHidden, lookup } = facts;
  const changesOnly = (files: readonly string[]): boolean =>
    paths.length > 0 && !pathsHidden && paths.every((path) => files.includes(path));

  if (!config.ok && !changesOnly(CONFIG_PATHS)) {
    const next = [
      "Repair the config in a pull request that changes nothing else. An independent admin can approve that one.",
    ];
    return verdict("failure", "The config on the default branch is broken", { problems: config.problems, next });
  }
  const problems =
    pathsHidden || paths.some((path) => CONFIG_PATHS.includes(path)) ? lookup.proposedConfigProblems() : [];
  if (problems.length > 0) {
    const next = ["Fix the config in this pull request. `swarmgate validate` checks it locally."];
    return verdict("failure", "This pull request leaves the config broken", { problems, next });
  }

  const context = createContext(facts);
  const policy = changesOnly([...CONFIG_PATHS, ...CODEOWNERS_PATHS])
    ? allowRepair(context, policyFor(context, { keepCovered: true }))
    : policyFor(context);
  const unresolved = [...new Set(policy.requirements.flatMap((requirement) => requirement.unresolved))];
  if (unresolved.length > 0) {
    return verdict("failure", `The approvers cannot be resolved. ${unresolved[0]}`, {
      next: [...unresolved, HOW_TO_REPAIR],
    });
  }
  return applyPolicy(context, policy);
}

/** Counts the reviews against the policy, then asks each blocking rule. The check is green if none of them blocks. */
function applyPolicy(context: EvalContext, policy: Policy): Verdict {
  const tally = tallyReviews(context, policy);
  const { approvals, approvedBy, progress } = tally;
  const blockers = BLOCKING_RULES.flatMap((rule) => rule(context, tally) ?? []);

  const doubts = doubtsOf(context).map(({ reason }) => reason);
  const needsExtra = progress.map((one) => needsExtraApproval(context, one.approvedBy));
  const isDoubtExcused = doubts.length > 0 && needsExtra.includes(false);
  const exceptions = [
    ...(isDoubtExcused || approvedBy.some(({ exemptRequester }) => exemptRequester) ? ["requester_may_approve"] : []),
    ...(approvedBy.some(({ contributions }) => contributions.length > 0) ? ["mutual_review"] : []),
  ];
  const details = {
    approvals,
    requirements: progress.map((one) => resultOf(context, one)),
    next: blockers.flatMap(({ next }) => next),
    notes: [
      ...policy.notes,
      ...(needsExtra.includes(true) ? [`One more approval is needed, because ${doubts.join(", and ")}.`] : []),
      ...exceptions.map((key) => `An approval counts only because of \`gate.${key}\`.`),
    ],
  };

  const [blocker] = blockers;
  if (blocker) return verdict(blocker.state, blocker.title, details);
  const under = exceptions.length > 0 ? ` under ${codeList(exceptions)}` : "";
  return verdict("success", `Approved by ${codeList(approvedBy.map(({ login }) => login))}${under}`, details);
}

function resultOf(context: EvalContext, { requirement, approvedBy, shortfall, possible }: Progress): RequirementResult {
  const { kind, name, why, groups } = requirement;
  const approvals = approvalsNeeded(context, requirement, approvedBy);
  const approved_by = approvedBy.map(({ login }) => login);
  const could_approve = (possible?.approvers ?? [])
    .map(({ login }) => login)
    .filter((login) => !approved_by.includes(login));
  const approvers = describeApprovers(groups);
  return { kind, name, why, approvals, met: shortfall.missing === 0, approved_by, approvers, could_approve };
}
