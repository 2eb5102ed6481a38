// Labels and text that are gone from the pull request, but still count. Otherwise Alice could take `security` off her
// own pull request, or reword `feat!:`, and need one approval instead of two.

import { isPerson } from "../../config/accounts.ts";
import { normalizeLabel } from "../../config/labels.ts";
import type { RiskCause } from "../../plan/risk/risk.ts";
import type { Login } from "../../primitives.ts";
import type { EvalContext } from "../context.ts";
import type { Pull, TextVersion } from "../facts.ts";
import { involvementOf } from "./independence.ts";

/** `removed`: it was taken off, but not by somebody who may clear it. */
export type LabelState = "set" | "removed" | "absent";

/** A label counts until an independent writer removes it. */
export function labelState(context: EvalContext, label: string): LabelState {
  if (isLabelSet(context.facts.pull, label)) return "set";
  return standingSetters(context, label).length > 0 ? "removed" : "absent";
}

export function isLabelSet({ labels }: Pull, label: string): boolean {
  return labels.some((name) => normalizeLabel(name) === normalizeLabel(label));
}

/**
 * Who has set a label since an independent writer last removed it.
 * @param setterMayClear whoever set it may also take it back, but not on behalf of others who set it before.
 */
export function standingSetters(
  context: EvalContext,
  label: string,
  { setterMayClear = false } = {},
): (Login | null)[] {
  const setters = new Set<Login | null>();
  // Going back in time: who has removed it since.
  const removers: (Login | null)[] = [];
  for (const event of context.facts.pull.events.toReversed()) {
    if (!("label" in event) || normalizeLabel(event.label) !== normalizeLabel(label)) continue;
    if (event.kind === "unlabeled") removers.push(event.by);
    else if (!(setterMayClear && event.by !== null && removers.includes(event.by))) {
      if (removers.some((login) => isIndependentWriter(context, login))) break;
      setters.add(event.by);
    }
  }
  return [...setters];
}

/** Every label that the pull request has or once had. */
export function labelsEverSet({ labels, events }: Pull): string[] {
  return [...new Set([...labels, ...events.flatMap((event) => ("label" in event ? [event.label] : []))])];
}

export function titleVersions({ title, author, openedAt, events }: Pull): TextVersion[] {
  const renames = events.flatMap((event) => (event.kind === "renamed" ? [event] : []));
  return [
    { by: author, at: openedAt, text: renames[0]?.from ?? title },
    ...renames.map(({ by, at, to }) => ({ by, at, text: to })),
  ];
}

/**
 * What earlier versions of a title or description raised, and no independent writer has edited out since. Their edit must
 * itself take it out: if Alice rewords `feat!:` and Bob then fixes a typo, Bob has not agreed to anything.
 */
export function earlierTextRisk(
  context: EvalContext,
  versions: readonly TextVersion[],
  riskOf: (text: string | null) => readonly RiskCause[],
): { readonly cause: RiskCause; readonly text: string | null }[] {
  // For each signal, the last edit that took it out.
  const removals = new Map<string, { cause: RiskCause; text: string | null; by: Login | null }>();
  for (const [index, { text }] of versions.entries()) {
    const next = versions[index + 1];
    for (const cause of riskOf(text)) {
      const key = `${cause.signal?.id} ${cause.recipe}`;
      // If Alice deletes the version before Bob's typo fix, nobody can tell any more what his edit took out.
      if (next) removals.set(key, { cause, text, by: text === null ? null : next.by });
      else removals.delete(key);
    }
  }
  return [...removals.values()].filter(({ by }) => !isIndependentWriter(context, by));
}

export function isIndependentWriter(context: EvalContext, login: Login | null): boolean {
  const { gate, facts } = context;
  if (!isPerson(login, gate) || login === facts.pull.author || !facts.lookup.canWrite(login)) return false;
  // `requester_may_approve` lets a requester approve their order, and not lower what it needs.
  const { contributions, exemptRequester } = involvementOf(context, login);
  return contributions.length === 0 && !exemptRequester;
}
