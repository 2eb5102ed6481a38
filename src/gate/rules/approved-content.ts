// When an approval lapses: it covers the diff that the person saw, and no other.

import type { Oid, Time } from "../../primitives.ts";
import type { Facts } from "../facts.ts";
import { currentDiffRange, diffRangesAt } from "../history/diff-ranges.ts";
import { headsAt, type PushLog } from "../history/push-log.ts";
import { codeList } from "../wording.ts";

/** An approving review, or the author's `swarm:vouch` label. */
export interface Attestation {
  readonly at: Time;
  /** Undefined for a label, which has no commit SHA. Null for a review whose commit GitHub does not name. */
  readonly commit?: Oid | null;
}

/** A head that a reviewer may have had on screen, shown against the base as it was at the time `at`. */
interface SeenHead {
  readonly head: Oid;
  readonly at: Time;
}

export const UNVERIFIABLE = "GitHub does not show that it was given for this content";

/**
 * Why an attestation does not cover the pull request's current content, or null if it does. Where the person may have
 * seen one of several diffs, each of them must match.
 */
export function lapseReason(facts: Facts, pushLog: PushLog, attestation: Attestation): string | null {
  const current = currentDiffRange(facts);
  const seenHeads = headsPossiblySeen(facts, pushLog, attestation);
  if (!current || seenHeads.length === 0) return UNVERIFIABLE;
  for (const { head, at } of seenHeads) {
    const seenRanges = diffRangesAt(facts, head, at);
    if (!seenRanges) return UNVERIFIABLE;
    for (const seen of seenRanges) {
      if (seen.head === current.head && seen.mergeBase === current.mergeBase) continue;
      const changed = facts.lookup.changedSince(seen, current);
      if (!changed) return UNVERIFIABLE;
      if (changed.length > 0) return `${codeList(changed)} changed since`;
    }
  }
  return null;
}

/**
 * Every head that the person may have had on screen. Neither source is enough alone:
 * - The review's commit: if Alice pushes after Bob approves, GitHub may point his review at her new commit.
 * - The push log: if Alice pushes while Bob is reading, he approves from a page that still shows the old head.
 */
function headsPossiblySeen(facts: Facts, pushLog: PushLog, attestation: Attestation): SeenHead[] {
  const { at, commit } = attestation;
  if (commit === null) return [];
  if (!pushLog.upToDate) return coversHeadWithoutLog(facts, attestation) ? [{ head: facts.pull.head, at }] : [];
  const fromLog = headsAt(pushLog, at).map((head) => ({ head, at }));
  if (commit === undefined || fromLog.length === 0) return fromLog;

  const { pushes } = pushLog;
  const reviewMayHaveMoved = pushes.some((push) => push.after === commit && push.at >= at);
  const pushedIndex = pushes.findLastIndex((push) => push.after === commit && push.at < at);
  if (pushedIndex < 0) return reviewMayHaveMoved ? fromLog : [...fromLog, { head: commit, at }];
  // A page that shows this commit was loaded before the next push, so it shows the base as it was by then.
  const fromReview = { head: commit, at: Math.min(pushes[pushedIndex + 1]?.at ?? at, at) };
  return reviewMayHaveMoved ? [...fromLog, fromReview] : [fromReview];
}

/**
 * Without the push log, Swarmgate's own first check on the head proves that the head existed before the attestation.
 * There must be no force push since that check: Alice could have shown Bob another head, and then restored this one.
 */
function coversHeadWithoutLog({ pull, lookup }: Facts, { at, commit = pull.head }: Attestation): boolean {
  const checkPostedAt = lookup.firstCheckPostedAt();
  if (commit !== pull.head || checkPostedAt === null || checkPostedAt >= at) return false;
  return !pull.events.some((event) => event.kind === "force_pushed" && event.at > checkPostedAt);
}
