import type { Oid, Time } from "../primitives.ts";
import type { Facts, LogPage, Push } from "./facts.ts";

const MAX_LOG_PAGES = 10;

export type HeadPush = Push & { readonly after: Oid };

/** How the pull request's branch came to be, by GitHub's own log. */
export interface History {
  /** Oldest first. */
  readonly pushes: readonly HeadPush[];
  /** The log ends at the head and has no gap, so it tells what the head was at each time that it covers. */
  readonly current: boolean;
  /** It also reaches back past the first commit, and names every pusher. */
  readonly complete: boolean;
}

/** A branch's log, newest first. Pages are looked up only as they are reached. Returns whether it was read to its end. */
export function* walkLog(pageAt: (page: number) => LogPage | null): Generator<Push, boolean> {
  for (let number = 0; number < MAX_LOG_PAGES; number++) {
    const page = pageAt(number);
    if (!page) return false;
    yield* page.pushes;
    if (page.last) return true;
  }
  return false;
}

export function historyOf({ pull, lookup }: Facts): History {
  const own = new Set<Oid | null>(pull.commits.map((commit) => commit.oid));
  const startsOutside = (push: Push): boolean =>
    push.at <= pull.openedAt && !pull.commitsHidden && !own.has(push.before);
  const entries: Push[] = [];
  let rewritten = false;
  let reachesStart = false;

  const log = walkLog((page) => lookup.headLog(page));
  for (let step = log.next(); !reachesStart; step = log.next()) {
    if (step.done) {
      // A fork's own copy of a branch has no creation entry.
      reachesStart = step.value && entries[0] !== undefined && startsOutside(entries[0]);
      break;
    }
    const push = step.value;
    entries.unshift(push);
    rewritten ||= push.forced || push.after === null;
    // Older entries are about an earlier branch of this name, or about commits that the base already has.
    if ((push.before === null && push.at <= pull.openedAt) || (!rewritten && startsOutside(push))) {
      reachesStart = true;
      break;
    }
  }

  const current =
    entries.at(-1)?.after === pull.head &&
    entries.every((push, index) => index === 0 || push.before === entries[index - 1]?.after);
  // Restoring a deleted branch moves it from where it was.
  const pushes = entries.flatMap(({ after, ...push }, index) =>
    after === null ? [] : [{ ...push, after, before: push.before ?? entries[index - 1]?.before ?? null }],
  );
  return { pushes, current, complete: current && reachesStart && pushes.every((push) => push.by !== null) };
}

/** The head at a time. Several if a push fell in the same second; none if the log does not reach back that far. */
export function headsAt({ pushes }: History, time: Time): Oid[] {
  const earlier = pushes.findLast((push) => push.at < time);
  const sameSecond = pushes.filter((push) => push.at === time);
  const first = earlier ?? sameSecond.find((push) => push.before === null);
  return first ? [first, ...sameSecond].map((push) => push.after) : [];
}
