// Whether the gate held at a merge, given its verdict and what GitHub no longer shows.

import { isBot } from "../../config/accounts.ts";
import { normalizeLabel } from "../../config/labels.ts";
import type { EvalContext } from "../../gate/context.ts";
import { policyFor, type Requirement } from "../../gate/rules/requirement.ts";
import type { Verdict } from "../../gate/verdict.ts";

export type MergeOutcome = "approved" | "bypassed" | "unknown";

/** The facts about a merge that GitHub does not show: for each, a phrase that names it, and what it can change. */
export type Gaps = Map<string, GapEffect>;

/**
 * - `approvals`: which of the approvals counted.
 * - `rules`: also what was required, and what blocked.
 * - `reviews`: also whether there was an approval at all.
 */
type GapEffect = "approvals" | "rules" | "reviews";

/** A gap never gives `approved`. It gives `bypassed` only if nothing that it may hide would have turned the check green. */
export function outcomeOf(context: EvalContext, verdict: Verdict, gaps: Gaps): MergeOutcome {
  if (gaps.size === 0) return verdict.state === "success" ? "approved" : "bypassed";
  const effects = new Set(gaps.values());
  if (verdict.state === "success" || effects.has("reviews")) return "unknown";

  const mostApprovals = mostApprovalsPossible(context);
  // Every config asks for one approval, and none lets a draft pass.
  if (mostApprovals === 0 || context.facts.pull.draft) return "bypassed";
  if (effects.has("rules")) return "unknown";
  const blockLabels = context.gate.block_labels.map(normalizeLabel);
  const wasBlocked =
    verdict.state === "failure" ||
    context.facts.pull.labels.some((label) => blockLabels.includes(normalizeLabel(label))) ||
    approvalsRequired(context, verdict) > mostApprovals;
  return wasBlocked ? "bypassed" : "unknown";
}

/** The policy's own number. The verdict's includes the extra approval that a gap causes today, and may not have then. */
function approvalsRequired(context: EvalContext, { requirements }: Verdict): number {
  const wasNotWaived = ({ kind, name }: Requirement): boolean =>
    requirements.some((applied) => applied.kind === kind && applied.name === name);
  return Math.max(
    1,
    ...policyFor(context)
      .requirements.filter(wasNotWaived)
      .map(({ approvals }) => approvals),
  );
}

function mostApprovalsPossible({ facts: { pull, lookup } }: EvalContext): number {
  const approvers = pull.reviews.flatMap(({ by, state }) => (state === "approved" ? [by] : []));
  const writers = new Set(approvers.filter((by) => by !== null && !isBot(by) && lookup.canWrite(by)));
  const vouches = pull.labels.filter((label) => normalizeLabel(label) === "swarm:vouch");
  return writers.size + approvers.filter((by) => by === null).length + vouches.length;
}
