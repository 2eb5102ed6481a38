// Who pushed what to the pull request's branch, and when. The source is GitHub's activity log of the branch, which
// unlike a commit's email and date cannot be forged.

import type { Oid, Time } from "../../primitives.ts";
import type { Commit, Facts, LogPage, Push } from "../facts.ts";
import { wasMerged, withAncestors } from "./merged-work.ts";

const MAX_LOG_PAGES = 10;
/** A log with this many pushes from before the opening probably holds those of earlier pull requests. */
const LONG_LOG = 50;

/** A push that left the branch with a head, so any push but a deletion. */
export type HeadPush = Push & { readonly after: Oid };

/** Why a log is not complete. It is `behind` if it does not end at the head, and `partial` for any other hole. */
export type LogFault = "hidden" | "empty" | "behind" | "partial";

export interface PushLog {
  /** Oldest first. */
  readonly pushes: readonly HeadPush[];
  /** The log ends at the current head and has no gap, so it tells what the head was at any time that it covers. */
  readonly upToDate: boolean;
  /** The log is up to date, reaches back to before the pull request's first commit, and names every pusher. */
  readonly complete: boolean;
  /** The pull request's commits, less those that an earlier pull request from the branch merged as a squash. */
  readonly newCommits: readonly Commit[];
}

/** Yields a branch's pushes, newest first, and looks up each page only when it is reached. Returns whether it saw all. */
export function* walkLog(pageAt: (page: number) => LogPage | null): Generator<Push, boolean> {
  for (let number = 0; number < MAX_LOG_PAGES; number++) {
    const page = pageAt(number);
    if (!page) return false;
    yield* page.pushes;
    if (page.last) return true;
  }
  return false;
}

/** Reads the branch's log back to where this pull request's work began. */
export function readPushLog(facts: Facts): PushLog {
  const { pull, lookup } = facts;
  const ownCommits = new Set<Oid | null>(pull.commits.map((commit) => commit.oid));
  const startsBeforeOwnCommits = (push: Push): boolean =>
    push.at <= pull.openedAt && !pull.commitsHidden && !ownCommits.has(push.before);
  const entries: Push[] = [];
  let rewritten = false;
  let reachesStart = false;
  let mergedHead: Oid | null = null;
  // Finding earlier pull requests costs a request. It gains nothing while the pushes before the opening are the author's.
  const earlyPushes: Push[] = [];

  const log = walkLog((page) => lookup.headLog(page));
  for (let step = log.next(); !reachesStart; step = log.next()) {
    if (step.done) {
      // A branch that was copied when the repository was forked has no entry for its creation.
      reachesStart = step.value && entries[0] !== undefined && startsBeforeOwnCommits(entries[0]);
      break;
    }
    const push = step.value;
    if (push.at <= pull.openedAt) earlyPushes.push(push);
    entries.unshift(push);
    // After a rewrite, commit ids do not show where the work began: Alice may have amended a commit that Bob pushed.
    rewritten ||= push.forced || push.after === null;
    // Older entries are about an earlier branch of this name, or about commits that the base already has.
    if ((push.before === null && push.at <= pull.openedAt) || (!rewritten && startsBeforeOwnCommits(push))) {
      reachesStart = true;
      break;
    }
  }

  if (earlyPushes.length > 1 && (earlyPushes.length > LONG_LOG || earlyPushes.some(({ by }) => by !== pull.author))) {
    const lastMerged = earlyPushes.slice(1).find((push) => wasMerged(facts, push));
    if (lastMerged) {
      entries.splice(0, entries.indexOf(lastMerged) + 1);
      mergedHead = lastMerged.after;
      reachesStart = entries[0]?.before === mergedHead;
    }
  }

  const upToDate =
    entries.at(-1)?.after === pull.head &&
    entries.every((push, index) => index === 0 || push.before === entries[index - 1]?.after);
  // Deleting a branch and restoring it counts as one push, from the head that it had before the deletion.
  const pushes = entries.flatMap(({ after, ...push }, index) =>
    after === null ? [] : [{ ...push, after, before: push.before ?? entries[index - 1]?.before ?? null }],
  );
  const merged = withAncestors(pull, mergedHead === null ? [] : [mergedHead]);
  return {
    pushes,
    upToDate,
    complete: upToDate && reachesStart && pushes.every((push) => push.by !== null),
    newCommits: pull.commits.filter(({ oid }) => !merged.has(oid)),
  };
}

/** Null for a complete log. */
export function logFaultOf({ pull, lookup }: Facts, { complete }: PushLog): LogFault | null {
  if (complete) return null;
  const page = lookup.headLog(0);
  if (!page) return "hidden";
  if (!page.pushes[0]) return "empty";
  return page.pushes[0].after === pull.head ? "partial" : "behind";
}

/**
 * The branch's head at a time. GitHub's times are whole seconds, so a push in that same second gives several
 * candidates. Empty if the log does not reach back that far.
 */
export function headsAt({ pushes }: PushLog, time: Time): Oid[] {
  const earlier = pushes.findLast((push) => push.at < time);
  const sameSecond = pushes.filter((push) => push.at === time);
  const first = earlier ?? sameSecond.find((push) => push.before === null);
  return first ? [first, ...sameSecond].map((push) => push.after) : [];
}
