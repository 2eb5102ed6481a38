// A config that is broken, or that the people who exist cannot meet, would block its own repair.

import type { EvalContext } from "../context.ts";
import { requirementName } from "../wording.ts";
import { ANY_WRITER, adminGroup } from "./approvers.ts";
import { doubtsOf } from "./doubts.ts";
import { isOutOfAuthorsReach, namesWithoutAccess } from "./possible-approvers.ts";
import type { Policy, Requirement } from "./requirement.ts";
import { type Progress, tallyReviews } from "./reviews.ts";

const UNTIL_REPAIRED =
  "Until that is repaired, a change to the config or CODEOWNERS alone passes with an independent admin's approval.";

/**
 * The policy for a pull request that changes only the config or CODEOWNERS. An independent admin's approval stands in
 * for each requirement that is at fault. The others still hold.
 */
export function allowRepair(context: EvalContext, policy: Policy): Policy {
  const all = tallyReviews(context, policy).progress.map((one) => ({ ...one, faults: faultsOf(context, one) }));
  const faulty = all.filter(({ faults }) => faults.length > 0);
  const oneShort = all
    .filter((one) => one.faults.length === 0 && hasNobodyForExtraApproval(context, one))
    .map(({ requirement }) => requirement);
  if (faulty.length === 0 && oneShort.length === 0) return policy;

  const waived = faulty.map(({ requirement }) => requirement);
  const repair: Requirement = {
    kind: "repair",
    name: "repair",
    why: "it changes only the config or CODEOWNERS, and their approvers are at fault",
    approvals: 1,
    groups: [adminGroup(context.facts, "an admin")],
    unresolved: [],
    inherited: false,
  };
  return {
    requirements: [
      repair,
      ...policy.requirements
        .filter((requirement) => !waived.includes(requirement))
        .map((requirement) => ({ ...requirement, extraApprovalWaived: oneShort.includes(requirement) })),
    ],
    lowerApprovers: () => [
      ...policy.lowerApprovers(),
      ...waived.flatMap(({ groups, unresolved }) => (unresolved.length > 0 ? [ANY_WRITER] : groups)),
    ],
    notes: [
      ...new Set(faulty.flatMap(({ faults }) => faults)),
      ...oneShort.map(
        (one) => `Too few people can give ${requirementName(one)} an extra approval, so admins stand in for that one.`,
      ),
      ...(faulty.length > 0 ? [UNTIL_REPAIRED] : []),
    ],
  };
}

function faultsOf(context: EvalContext, { requirement, shortfall }: Progress): readonly string[] {
  // No change to this repository repairs an organisation's rule.
  if (requirement.inherited) return [];
  if (!context.facts.config.ok) return ["The config on the default branch is broken."];
  if (requirement.unresolved.length > 0) return requirement.unresolved;
  if (shortfall.missing === 0) return [];
  const withoutAccess = namesWithoutAccess(context, requirement);
  if (withoutAccess.length > 0 || !isOutOfAuthorsReach(context, requirement)) return withoutAccess;
  return [`Apart from the author, too few people with write access can approve for ${requirementName(requirement)}.`];
}

/**
 * If Dave is the only approver and GitHub hides who pushed, every pull request needs two Daves, the one that adds an
 * approver too. Dave must still approve it: an author can cause such doubt, and must not get round him that way.
 */
function hasNobodyForExtraApproval(context: EvalContext, { requirement, shortfall }: Progress): boolean {
  if (requirement.inherited || shortfall.missing === 0 || doubtsOf(context).length === 0) return false;
  return isOutOfAuthorsReach(context, { ...requirement, approvals: requirement.approvals + 1 });
}
