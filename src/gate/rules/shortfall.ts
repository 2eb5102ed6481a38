// How far some approvers are from meeting a requirement.

import { isListed } from "../../config/accounts.ts";
import type { Login } from "../../primitives.ts";
import type { EvalContext } from "../context.ts";
import type { ApproverGroup } from "./approvers.ts";
import { doubtsOf } from "./doubts.ts";
import type { Involvement } from "./independence.ts";
import type { Requirement } from "./requirement.ts";

/** A person whose approval or vouch counts. Under `mutual_review` they may have contributions, which it does not cover. */
export interface Approver extends Involvement {
  readonly login: Login;
}

export interface Shortfall {
  /** How many further approvals are needed. Zero if the requirement is met. */
  readonly missing: number;
  /** The groups that have given no approval yet, or all groups if each has given one. */
  readonly awaitedGroups: readonly ApproverGroup[];
  /** Approvers who do not count here, because the work that lacks approvals is their own. */
  readonly contributors: readonly Approver[];
  /** That piece of work, if there are such approvers. */
  readonly workId: string | undefined;
}

export function isApproverFor({ groups }: Requirement, login: Login): boolean {
  return groups.some((group) => group.includes(login));
}

/**
 * Each piece of work needs its approvals from people who did not contribute to that piece. If Alice and Bob both
 * pushed, Bob approves Alice's commits and Alice approves Bob's. Returns the shortfall of the piece that lacks most.
 */
export function shortfallOf(context: EvalContext, requirement: Requirement, approvers: readonly Approver[]): Shortfall {
  const { groups } = requirement;
  const eligible = approvers.filter(({ login }) => isApproverFor(requirement, login));
  const shortfallWithout = (workId?: string): Shortfall => {
    const contributors = eligible.filter(({ contributions }) => contributions.some((work) => work.workId === workId));
    const others = eligible.filter((approver) => !contributors.includes(approver));
    const withoutApproval = groups.filter((group) => !others.some(({ login }) => group.includes(login)));
    const needed = approvalsNeeded(context, requirement, others);
    return {
      missing: Math.max(needed - others.length, withoutApproval.length > 0 ? 1 : 0),
      awaitedGroups: withoutApproval.length > 0 ? withoutApproval : groups,
      contributors,
      workId,
    };
  };

  const workIds = new Set(eligible.flatMap(({ contributions }) => contributions.map(({ workId }) => workId)));
  return [...workIds]
    .map((id) => shortfallWithout(id))
    .reduce((largest, next) => (next.missing > largest.missing ? next : largest), shortfallWithout());
}

export function approvalsNeeded(
  context: EvalContext,
  requirement: Requirement,
  approvers: readonly Approver[],
): number {
  return requirement.approvals + (!requirement.extraApprovalWaived && needsExtraApproval(context, approvers) ? 1 : 0);
}

/**
 * At most one extra approval is needed, however many doubts there are. Not knowing who ordered the work costs nothing
 * if every approver may approve their own orders.
 */
export function needsExtraApproval(context: EvalContext, approvers: readonly Approver[]): boolean {
  const allExempt =
    approvers.length > 0 && approvers.every(({ login }) => isListed(login, context.gate.requester_may_approve));
  return doubtsOf(context).some(({ about }) => about === "contributor" || !allExempt);
}
