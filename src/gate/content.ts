import type { Oid, Time } from "../primitives.ts";
import type { Facts } from "./facts.ts";
import { type History, headsAt } from "./history.ts";
import { currentView, viewsAt } from "./views.ts";
import { named } from "./wording.ts";

/** Someone's word on the change. A vouch names no commit. */
export interface Word {
  readonly at: Time;
  readonly commit?: Oid | null;
}

/** A head, and the time whose base it was shown against. */
interface Page {
  readonly head: Oid;
  readonly at: Time;
}

const UNSHOWN = "GitHub does not show that it was given for this content";

/** Why a word no longer covers the pull request's content, or null if it does. */
export function whyLapsed(facts: Facts, history: History, word: Word): string | null {
  const now = currentView(facts);
  const pages = pagesSeen(facts, history, word);
  if (!now || pages.length === 0) return UNSHOWN;
  for (const { head, at } of pages) {
    const views = viewsAt(facts, head, at);
    if (!views) return UNSHOWN;
    for (const view of views) {
      if (view.head === now.head && view.mergeBase === now.mergeBase) continue;
      const drift = facts.lookup.changedSince(view, now);
      if (!drift) return UNSHOWN;
      if (drift.length > 0) return `${named(drift)} changed since`;
    }
  }
  return null;
}

/**
 * Every page that the person may have had on screen. A review's commit alone will not do, since GitHub moves it to
 * later heads. Nor will the log alone, since the page may have been older than the branch.
 */
function pagesSeen(facts: Facts, history: History, word: Word): Page[] {
  const { at, commit } = word;
  if (commit === null) return [];
  if (!history.current) return namesSettledHead(facts, word) ? [{ head: facts.pull.head, at }] : [];
  const current = headsAt(history, at).map((head) => ({ head, at }));
  if (commit === undefined || current.length === 0) return current;

  const { pushes } = history;
  const mayHaveMoved = pushes.some((push) => push.after === commit && push.at >= at);
  const arrival = pushes.findLastIndex((push) => push.after === commit && push.at < at);
  if (arrival < 0) return mayHaveMoved ? current : [...current, { head: commit, at }];
  // A page shows a head only until the next push, and so against the base of that time.
  const page = { head: commit, at: Math.min(pushes[arrival + 1]?.at ?? at, at) };
  return mayHaveMoved ? [...current, page] : [page];
}

/** Without the log: the head was there before the word, and no force push can have taken it away in between. */
function namesSettledHead({ pull, lookup }: Facts, { at, commit = pull.head }: Word): boolean {
  const reported = lookup.firstReportedAt();
  if (commit !== pull.head || reported === null || reported >= at) return false;
  return !pull.events.some((event) => event.kind === "force_pushed" && event.at > reported);
}
