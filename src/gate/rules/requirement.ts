// How many approvals a pull request needs.

import { isPerson } from "../../config/accounts.ts";
import { normalizeLabel } from "../../config/labels.ts";
import { type RequiredApprovals, requiredApprovals } from "../../config/required-approvals.ts";
import type { Login } from "../../primitives.ts";
import type { EvalContext } from "../context.ts";
import type { TimelineEvent } from "../facts.ts";
import { codeList } from "../wording.ts";
import { involvementOf } from "./independence.ts";

interface Requirement extends RequiredApprovals {
  readonly notes: readonly string[];
}

/**
 * What the config requires for the pull request's recipe. A removed label keeps counting unless an independent writer
 * removed it. Otherwise Alice could take `security` off her own pull request and need one approval instead of two.
 */
export function recipeRequirement(context: EvalContext): Requirement {
  const { facts, gate } = context;
  const { pull, lookup } = facts;
  const requiredWith = (labels: readonly string[]): string =>
    JSON.stringify(requiredApprovals(gate, lookup.recipe(labels)));
  const isIndependentWriter = (login: Login | null): boolean =>
    isPerson(login, gate) && lookup.canWrite(login) && involvementOf(context, login).contributions.length === 0;
  const stillCounting = labelRemovals(pull.events, pull.labels)
    .filter(({ label }) => requiredWith([...pull.labels, label]) !== requiredWith(pull.labels))
    .filter(({ by }) => !isIndependentWriter(by))
    .map(({ label }) => label);

  const recipe = lookup.recipe([...pull.labels, ...stillCounting]);
  const { approvals, approvers } = requiredApprovals(gate, recipe);
  const notes = [`The recipe is \`${recipe}\`, which needs ${approvals}.`];
  if (stillCounting.length > 0) {
    notes.push(
      `The label ${codeList(stillCounting)} still counts, as no independent writer removed it. To clear it, an independent writer can set it and remove it again.`,
    );
  }
  return { approvals, approvers, notes };
}

/** The last removal of each label that the pull request does not have now. */
function labelRemovals(
  events: readonly TimelineEvent[],
  labels: readonly string[],
): { label: string; by: Login | null }[] {
  const removals = new Map(
    events.flatMap((event) => (event.kind === "unlabeled" ? [[normalizeLabel(event.label), event] as const] : [])),
  );
  for (const label of labels) removals.delete(normalizeLabel(label));
  return [...removals.values()];
}

/**
 * Why the gate cannot tell who wrote or requested part of the change. That unknown person could be one of the
 * approvers, so one more approval is needed.
 */
export function extraApprovalReasons({ facts, pushLog, delegations }: EvalContext): string[] {
  const reasons: string[] = [];
  if (delegations.unexplainedBots.length > 0) {
    reasons.push(
      `no event shows who ordered the work of ${codeList(delegations.unexplainedBots)} (a bot that acts on its own belongs in \`gate.trusted_bots\`)`,
    );
  }
  if (facts.pull.commitsHidden) reasons.push("GitHub does not list every commit and author (it stops at 250 commits)");
  else if (!pushLog.complete) reasons.push("GitHub does not show who made every push to the branch");
  return reasons;
}
