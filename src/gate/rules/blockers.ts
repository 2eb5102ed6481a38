// What holds a pull request back, and what the check tells people to do about it.

import type { EvalContext } from "../context.ts";
import { codeList, requirementName } from "../wording.ts";
import { ANY_WRITER } from "./approvers.ts";
import type { Progress, Tally } from "./reviews.ts";
import { isLabelSet, standingSetters } from "./still-counting.ts";
import { howToGetApprovals, howToLiftHold } from "./ways-out.ts";

interface Blocker {
  readonly state: "pending" | "failure";
  readonly title: string;
  /** What would remove it, for the check's section "To turn it green". */
  readonly next: readonly string[];
}

/** Returns null if it has nothing against the pull request. */
type BlockingRule = (context: EvalContext, tally: Tally) => Blocker | null;

/** The first rule that blocks gives the check its state and title. The check lists the next steps of all that block. */
export const BLOCKING_RULES: readonly BlockingRule[] = [changesRequested, stillADraft, blockingLabel, approvalsMissing];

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

function blockingLabel(context: EvalContext): Blocker | null {
  const holds = context.gate.block_labels
    .map((label) => ({
      label,
      isSet: isLabelSet(context.facts.pull, label),
      setters: standingSetters(context, label, { setterMayClear: true }),
    }))
    .filter(({ isSet, setters }) => isSet || setters.length > 0);
  if (holds.length === 0) return null;
  return {
    state: "pending",
    title: `Held back by the label ${codeList(holds.map(({ label }) => label))}`,
    next: holds.flatMap((hold) => howToLiftHold(context, hold)),
  };
}

function approvalsMissing(context: EvalContext, tally: Tally): Blocker | null {
  const unmet = tally.progress.filter(({ shortfall }) => shortfall.missing > 0);
  const first = unmet.find(({ possible }) => possible?.tooFew) ?? unmet.toSorted(hardestFirst)[0];
  if (!first) return null;
  const { requirement, shortfall, approvedBy, possible } = first;
  const { missing, awaitedGroups } = shortfall;
  const count = `${missing}${approvedBy.length > 0 ? " more" : ""} independent approval${missing > 1 ? "s" : ""}`;
  const rule = requirement.kind === "rule" ? `, for ${requirementName(requirement)}` : "";
  const what = `${count} from ${awaitedGroups[0]?.description}${rule}`;
  return {
    state: "pending",
    title: possible?.tooFew ? `Cannot be met: too few people can approve. Needs ${what}` : `Needs ${what}`,
    next: howToGetApprovals(context, tally, unmet),
  };
}

/** The title names one requirement: the one that lacks most approvals, and of equals one that not just any writer meets. */
function hardestFirst(a: Progress, b: Progress): number {
  const isOpen = ({ requirement }: Progress): number => Number(requirement.groups.includes(ANY_WRITER));
  return b.shortfall.missing - a.shortfall.missing || isOpen(a) - isOpen(b);
}
