import { isPerson } from "../config/accounts.ts";
import { normalizeLabel } from "../config/labels.ts";
import { type RequiredApprovals, requiredApprovals } from "../config/required-approvals.ts";
import type { TimelineEvent } from "./facts.ts";
import { type Case, involvementOf } from "./involvement.ts";
import { named } from "./wording.ts";

interface Requirement extends RequiredApprovals {
  readonly notes: readonly string[];
}

/** What the change's recipe asks for, with the labels that no independent writer took off. */
export function requirementOf(context: Case): Requirement {
  const { pull, lookup } = context.facts;
  const asked = (labels: readonly string[]): string =>
    JSON.stringify(requiredApprovals(context.gate, lookup.recipe(labels)));
  const kept = removedLabels(pull.events, pull.labels)
    .filter(({ label }) => asked([...pull.labels, label]) !== asked(pull.labels))
    .filter(
      ({ by }) => !isPerson(by, context.gate) || !lookup.canWrite(by) || involvementOf(context, by).parts.length > 0,
    )
    .map(({ label }) => label);

  const recipe = lookup.recipe([...pull.labels, ...kept]);
  const { approvals, approvers } = requiredApprovals(context.gate, recipe);
  const notes = [`The recipe is \`${recipe}\`, which needs ${approvals}.`];
  if (kept.length > 0) {
    notes.push(
      `The label ${named(kept)} still counts, as no independent writer removed it. One can set and remove it.`,
    );
  }
  return { approvals, approvers, notes };
}

/** The last removal of each label that is off now. */
function removedLabels(
  events: readonly TimelineEvent[],
  labels: readonly string[],
): { label: string; by: string | null }[] {
  const removals = new Map(
    events.flatMap((event) => (event.kind === "unlabeled" ? [[normalizeLabel(event.label), event] as const] : [])),
  );
  for (const label of labels) removals.delete(normalizeLabel(label));
  return [...removals.values()];
}

/** Why it is unknown who made or ordered part of the change. Any of these costs one more approval. */
export function doubtsOf({ facts, history, orders }: Case): string[] {
  const doubts: string[] = [];
  if (orders.unexplained.length > 0) {
    doubts.push(
      `no event shows who ordered the work of ${named(orders.unexplained)} (a bot that nobody orders belongs in \`gate.trusted_bots\`)`,
    );
  }
  if (facts.pull.commitsHidden) doubts.push("GitHub does not list every commit and author (it stops at 250 commits)");
  else if (!history.complete) doubts.push("GitHub does not show who made every push to the branch");
  return doubts;
}
