// Which reviews count, and how many approvals are still missing.

import { isBot, isPerson } from "../../config/accounts.ts";
import { normalizeLabel } from "../../config/labels.ts";
import type { Login } from "../../primitives.ts";
import type { EvalContext } from "../context.ts";
import type { Review } from "../facts.ts";
import type { Approval } from "../verdict.ts";
import { type Attestation, lapseReason } from "./approved-content.ts";
import type { ApproverGroup } from "./approvers.ts";
import { type Involvement, involvementOf } from "./independence.ts";

export interface ApprovalPolicy {
  /** How many approvals are needed in all. */
  readonly approvals: number;
  /** Each group must give at least one of them. */
  readonly groups: readonly ApproverGroup[];
  /** People whose request for changes blocks, even if they are in none of `groups` and so cannot approve. */
  readonly mayBlock: readonly ApproverGroup[];
}

export interface Tally {
  /** Every approval and vouch, counted or not, with the reason. */
  readonly approvals: readonly Approval[];
  readonly approvedBy: readonly CountedApprover[];
  /** Eligible people whose latest review requests changes. */
  readonly changesRequestedBy: readonly Login[];
  readonly shortfall: Shortfall;
}

/** A person whose approval or vouch counts. Under `mutual_review` they may have contributions, which it does not cover. */
interface CountedApprover extends Involvement {
  readonly login: Login;
}

interface Shortfall {
  /** The least number of further approvals that could turn the check green. */
  readonly missing: number;
  /** The groups that have given no approval yet, or all groups if each has given one. */
  readonly awaitedGroups: readonly ApproverGroup[];
  /** Approvers who do not count here, because the work that lacks approvals is their own. */
  readonly contributors: readonly CountedApprover[];
}

/** Checks every review, and the author's `swarm:vouch` label, against the policy. */
export function tallyReviews(context: EvalContext, policy: ApprovalPolicy): Tally {
  const { facts, gate, pushLog } = context;
  const { pull, lookup } = facts;
  const approvals: Approval[] = [];
  const approvedBy: CountedApprover[] = [];

  const ineligibleReason = (login: Login, groups: readonly ApproverGroup[]): string | null => {
    if (isBot(login)) return "is a bot";
    if (!isPerson(login, gate)) return "is listed in `machine_users`";
    if (!lookup.canWrite(login)) return "has no write access";
    return groups.some((group) => group.includes(login)) ? null : "is not among the approvers";
  };

  /** An approval counts if the person is eligible, is independent, and approved the content that is there now. */
  const checkApproval = (by: Login | null, attestation: Attestation, verb: string): Approval => {
    const refuse = (reason: string): Approval => ({ by, counted: false, reason });
    if (by === null) return refuse("the account was deleted");
    const ineligible = ineligibleReason(by, policy.groups);
    if (ineligible) return refuse(ineligible);
    const involvement = involvementOf(context, by);
    const [contribution] = involvement.contributions;
    if (contribution && !gate.mutual_review) return refuse(contribution.reason);
    const lapsed = lapseReason(facts, pushLog, attestation);
    if (lapsed) return refuse(`${verb}, but ${lapsed}`);
    approvedBy.push({ login: by, ...involvement });
    if (contribution) {
      return { by, counted: true, reason: `${verb}; ${contribution.reason}, so it covers only the others' work` };
    }
    return {
      by,
      counted: true,
      reason: involvement.exemptRequester ? `${verb} what they ordered` : `${verb} this content, and is independent`,
    };
  };

  // Only a person's latest review counts. If Bob approves and then requests changes, dismissing that request does not
  // bring his approval back.
  const latest = new Map(pull.reviews.map((review) => [review.by, review]));
  const isLatest = (review: Review): boolean => review.by === null || latest.get(review.by) === review;
  for (const review of pull.reviews) {
    const { by, state } = review;
    if (state === "dismissed") approvals.push({ by, counted: false, reason: "the review was dismissed" });
    if (state !== "approved") continue;
    approvals.push(
      isLatest(review)
        ? checkApproval(by, review, "approved")
        : { by, counted: false, reason: "replaced by their later review" },
    );
  }

  // GitHub lets no author review their own pull request, so they approve the others' work with a label.
  const vouch = pull.events.findLast((event) => event.kind === "labeled" && isVouchLabel(event.label));
  if (vouch && pull.labels.some(isVouchLabel)) {
    const { by, at } = vouch;
    if (!gate.mutual_review) approvals.push({ by, counted: false, reason: "`swarm:vouch` needs `gate.mutual_review`" });
    else if (by !== pull.author)
      approvals.push({ by, counted: false, reason: "only the author can set `swarm:vouch`" });
    else approvals.push(checkApproval(by, { at }, "vouched"));
  }

  const mayBlock = [...policy.groups, ...policy.mayBlock];
  const changesRequestedBy = [...latest.values()].flatMap(({ by, state }) =>
    state === "changes_requested" && by !== null && !ineligibleReason(by, mayBlock) ? [by] : [],
  );
  return { approvals, approvedBy, changesRequestedBy, shortfall: largestShortfall(approvedBy, policy) };
}

function isVouchLabel(label: string): boolean {
  return normalizeLabel(label) === "swarm:vouch";
}

/**
 * Each piece of work needs its approvals from people who did not contribute to that piece. If Alice and Bob both
 * pushed, Bob approves Alice's commits and Alice approves Bob's. Returns the shortfall of the piece that lacks most.
 */
function largestShortfall(approvedBy: readonly CountedApprover[], { approvals, groups }: ApprovalPolicy): Shortfall {
  const shortfallWithout = (contributors: readonly CountedApprover[]): Shortfall => {
    const others = approvedBy.filter((approver) => !contributors.includes(approver));
    const withoutApproval = groups.filter((group) => !others.some(({ login }) => group.includes(login)));
    return {
      missing: Math.max(approvals - others.length, withoutApproval.length > 0 ? 1 : 0),
      awaitedGroups: withoutApproval.length > 0 ? withoutApproval : groups,
      contributors,
    };
  };
  const contributorsTo = (id: string): CountedApprover[] =>
    approvedBy.filter(({ contributions }) => contributions.some(({ workId }) => workId === id));

  const workIds = new Set(approvedBy.flatMap(({ contributions }) => contributions.map(({ workId }) => workId)));
  return [...workIds]
    .map((id) => shortfallWithout(contributorsTo(id)))
    .reduce((largest, next) => (next.missing > largest.missing ? next : largest), shortfallWithout([]));
}
