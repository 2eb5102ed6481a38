import type { Facts, Oid, Time } from "./facts.ts";
import { type History, headsAt } from "./history.ts";
import { currentView, viewsAt } from "./views.ts";
import { named } from "./wording.ts";

/** Someone's word on the change. A vouch names no commit. */
export interface Word {
  readonly at: Time;
  readonly commit?: Oid | null;
}

const UNSHOWN = "GitHub does not show that it was given for this content";

/** Why a word no longer covers the pull request's content, or null if it does. */
export function whyLapsed(facts: Facts, history: History, word: Word): string | null {
  const now = currentView(facts);
  const heads = headsSeen(facts, history, word);
  if (!now || heads.length === 0) return UNSHOWN;
  for (const head of new Set(heads)) {
    const views = viewsAt(facts, head, word.at);
    if (!views) return UNSHOWN;
    for (const view of views) {
      if (view.head === now.head && view.mergeBase === now.mergeBase) continue;
      const drift = facts.lookup.drift(view, now);
      if (!drift) return UNSHOWN;
      if (drift.length > 0) return `${named(drift)} changed since`;
    }
  }
  return null;
}

/**
 * Every head that the person may have had on screen. A review's commit alone will not do, since GitHub moves it to
 * later heads. Nor will the log alone, since the page may have been older than the branch.
 */
function headsSeen({ pull, lookup }: Facts, history: History, { at, commit }: Word): Oid[] {
  if (commit === null) return [];
  if (!history.current) {
    const reported = lookup.firstReportedAt();
    const rewritten = pull.events.some((event) => event.kind === "force_pushed" && event.at >= at);
    return (commit ?? pull.head) === pull.head && reported !== null && reported < at && !rewritten ? [pull.head] : [];
  }
  const heads = headsAt(history, at);
  const arrival = history.pushes.find((push) => push.after === commit);
  const moved = arrival !== undefined && arrival.at > at;
  return commit === undefined || moved || heads.length === 0 ? heads : [...heads, commit];
}
