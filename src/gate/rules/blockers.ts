// What holds a pull request back, and what the check tells people to do about it.

import type { EvalContext } from "../context.ts";
import { codeList } from "../wording.ts";
import { involvementOf } from "./independence.ts";
import type { Tally } from "./reviews.ts";

interface Blocker {
  readonly state: "pending" | "failure";
  readonly title: string;
  /** What would remove it, for the check's section "To turn it green". */
  readonly next: readonly string[];
}

/** Returns null if it has nothing against the pull request. */
type BlockingRule = (context: EvalContext, tally: Tally) => Blocker | null;

/** The first rule that blocks gives the check its state and title. The check lists the next steps of all that block. */
export const BLOCKING_RULES: readonly BlockingRule[] = [changesRequested, stillADraft, approvalsMissing];

function changesRequested(_context: EvalContext, { changesRequestedBy }: Tally): Blocker | null {
  if (changesRequestedBy.length === 0) return null;
  const names = codeList(changesRequestedBy);
  return {
    state: "failure",
    title: `Changes requested by ${names}`,
    next: [`${names} must approve, or the request for changes be dismissed.`],
  };
}

function stillADraft({ facts }: EvalContext): Blocker | null {
  if (!facts.pull.draft) return null;
  return {
    state: "pending",
    title: "This pull request is a draft",
    next: ["Mark the pull request as ready for review."],
  };
}

function approvalsMissing(context: EvalContext, tally: Tally): Blocker | null {
  const { missing, awaitedGroups } = tally.shortfall;
  if (missing <= 0) return null;
  const what = `${missing}${tally.approvedBy.length > 0 ? " more" : ""} independent approval${missing > 1 ? "s" : ""}`;
  return {
    state: "pending",
    title: `Needs ${what} from ${awaitedGroups[0]?.description}`,
    next: howToGetApprovals(context, tally),
  };
}

/** Who could give the missing approvals, and which settings help a team that has no independent reviewer left. */
function howToGetApprovals(context: EvalContext, { approvals, shortfall }: Tally): string[] {
  const { facts, gate, delegations } = context;
  const condition = gate.mutual_review ? "" : ", if they did not write, push or order this change";
  const steps = shortfall.awaitedGroups.map((group) => `An approval from ${group.description}${condition}.`);

  if (shortfall.contributors.length > 0) {
    const contributors = shortfall.contributors.map(({ login }) => login);
    const vouch =
      facts.pull.author === null || contributors.includes(facts.pull.author)
        ? ""
        : " The author can vouch for it by setting the label `swarm:vouch` anew.";
    steps.push(`The work of ${codeList(contributors)} needs an approval from someone else.${vouch}`);
  }

  const notCounted = approvals.flatMap(({ by, counted }) => (by === null || counted ? [] : [by]));
  const notIndependent = [...new Set(notCounted)].filter(
    (login) => involvementOf(context, login).contributions.length > 0,
  );
  const requesters = new Set(delegations.all.map(({ requester }) => requester));
  if (notIndependent.some((login) => requesters.has(login))) {
    steps.push(
      "If you maintain this repository alone: `gate.requester_may_approve` lets you approve what you ordered.",
    );
  }
  if (notIndependent.length > 0 && !gate.mutual_review) {
    steps.push(
      "If everyone on the team contributed: with `gate.mutual_review`, each approves the others' work, and the author sets the label `swarm:vouch`.",
    );
  }
  steps.push("In an emergency, someone on the ruleset's bypass list can merge. Swarmgate then says so in a comment.");
  return steps;
}
