// Which reviews count, and how many approvals are still missing.

import { isBot, isPerson } from "../../config/accounts.ts";
import { normalizeLabel } from "../../config/labels.ts";
import type { Login } from "../../primitives.ts";
import type { EvalContext } from "../context.ts";
import type { Review } from "../facts.ts";
import type { Approval } from "../verdict.ts";
import { type Attestation, lapseReason } from "./approved-content.ts";
import { involvementOf } from "./independence.ts";
import { type PossibleApprovers, possibleApprovers } from "./possible-approvers.ts";
import type { Policy, Requirement } from "./requirement.ts";
import { type Approver, isApproverFor, type Shortfall, shortfallOf } from "./shortfall.ts";

export interface Tally {
  /** Every approval and vouch, counted or not, with the reason. */
  readonly approvals: readonly Approval[];
  readonly approvedBy: readonly Approver[];
  /** Eligible people whose latest review requests changes. */
  readonly changesRequestedBy: readonly Login[];
  readonly progress: readonly Progress[];
}

/** How far one requirement is met. */
export interface Progress {
  readonly requirement: Requirement;
  readonly approvedBy: readonly Approver[];
  readonly shortfall: Shortfall;
  /** Who could meet it. That costs a request, so it is not looked up once it is met, nor for a draft. */
  readonly possible: PossibleApprovers | undefined;
}

/** Checks every review, and the author's `swarm:vouch` label, against the policy. */
export function tallyReviews(context: EvalContext, { requirements, lowerApprovers }: Policy): Tally {
  const { facts, gate, pushLog } = context;
  const { pull, lookup } = facts;
  const approvals: Approval[] = [];
  const approvedBy: Approver[] = [];

  const ineligibleReason = (login: Login, isNamed: (login: Login) => boolean): string | null => {
    if (isBot(login)) return "is a bot";
    if (!isPerson(login, gate)) return "is listed in `machine_users`";
    if (!lookup.canWrite(login)) return "has no write access";
    return isNamed(login) ? null : "is not among the approvers";
  };

  const mayApprove = (login: Login): boolean => requirements.some((requirement) => isApproverFor(requirement, login));
  // Where approvers could not be looked up, any writer could be one of them.
  const mayBlock = (login: Login): boolean =>
    mayApprove(login) || lowerApprovers().some((group) => group.incomplete || group.includes(login));

  /** An approval counts if the person is eligible, is independent, and approved the content that is there now. */
  const checkApproval = (by: Login | null, attestation: Attestation, verb: string): Approval => {
    const refuse = (reason: string): Approval => ({ by, counted: false, reason });
    if (by === null) return refuse("the account was deleted");
    const ineligible = ineligibleReason(by, mayApprove);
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

  const changesRequestedBy = [...latest.values()].flatMap(({ by, state }) =>
    state === "changes_requested" && by !== null && !ineligibleReason(by, mayBlock) ? [by] : [],
  );
  const progress = requirements.map((requirement): Progress => {
    const shortfall = shortfallOf(context, requirement, approvedBy);
    return {
      requirement,
      shortfall,
      approvedBy: approvedBy.filter(({ login }) => isApproverFor(requirement, login)),
      possible: shortfall.missing > 0 && !pull.draft ? possibleApprovers(context, requirement) : undefined,
    };
  });
  return { approvals, approvedBy, changesRequestedBy, progress };
}

function isVouchLabel(label: string): boolean {
  return normalizeLabel(label) === "swarm:vouch";
}
