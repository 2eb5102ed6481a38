// A config that is broken, or that the people who exist cannot meet, would block its own repair.

import type { EvalContext } from "../context.ts";
import { requirementName } from "../wording.ts";
import { ANY_WRITER, adminGroup } from "./approvers.ts";
import { isOutOfAuthorsReach, namesWithoutAccess } from "./possible-approvers.ts";
import type { Policy, Requirement } from "./requirement.ts";
import { type Progress, tallyReviews } from "./reviews.ts";

/**
 * The policy for a pull request that changes only the config or CODEOWNERS. An independent admin's approval stands in
 * for each requirement that is at fault. The others still hold.
 */
export function allowRepair(context: EvalContext, policy: Policy): Policy {
  const faulty = tallyReviews(context, policy)
    .progress.map((progress) => ({ ...progress, faults: faultsOf(context, progress) }))
    .filter(({ faults }) => faults.length > 0);
  if (faulty.length === 0) return policy;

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
    requirements: [repair, ...policy.requirements.filter((requirement) => !waived.includes(requirement))],
    lowerApprovers: () => [
      ...policy.lowerApprovers(),
      ...waived.flatMap(({ groups, unresolved }) => (unresolved.length > 0 ? [ANY_WRITER] : groups)),
    ],
    notes: [
      ...new Set(faulty.flatMap(({ faults }) => faults)),
      "Until that is repaired, a change to the config or CODEOWNERS alone passes with an independent admin's approval.",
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
