import type { Oid, Time } from "../primitives.ts";
import type { DiffRange, Facts, Push } from "./facts.ts";
import { walkLog } from "./history.ts";

/** The diff as it is now. */
export function currentView({ pull, lookup }: Facts): DiffRange | null {
  const mergeBase = lookup.mergeBase(pull.baseTip, pull.head);
  return mergeBase === null ? null : { mergeBase, head: pull.head };
}

/**
 * The diff that `head` showed at a time, against the base as it was then. Several if the base changed in that same
 * second; null if it cannot be told.
 */
export function viewsAt(facts: Facts, head: Oid, time: Time): DiffRange[] | null {
  const views: DiffRange[] = [];
  for (const branch of basesAt(facts, time)) {
    const tips = tipsAt(facts, branch, time);
    if (tips.length === 0) return null;
    for (const tip of tips) {
      const mergeBase = tip === null ? null : mergeBaseWith(facts, branch, tip, head);
      if (mergeBase === null) return null;
      views.push({ mergeBase, head });
    }
  }
  return views;
}

function basesAt({ pull }: Facts, time: Time): string[] {
  const later = pull.events.flatMap((event) => (event.kind === "retargeted" && event.at >= time ? [event] : []));
  const settled = later.find((event) => event.at > time)?.from ?? pull.base;
  return [...later.filter((event) => event.at === time).map((event) => event.from), settled];
}

function tipsAt({ pull, lookup }: Facts, branch: string, time: Time): (Oid | null)[] {
  const sameSecond: (Oid | null)[] = [];
  let oldest: Push | undefined;
  const log = walkLog((page) => lookup.baseLog(branch, page));
  let step = log.next();
  for (; !step.done; step = log.next()) {
    oldest = step.value;
    if (oldest.at < time) return [oldest.after, ...sameSecond];
    if (oldest.at === time && oldest.after !== null) sameSecond.push(oldest.after);
  }
  if (!step.value) return [];
  if (oldest) return oldest.before === null ? sameSecond : [oldest.before, ...sameSecond];
  return branch === pull.base ? [pull.baseTip] : [];
}

/** Saves a lookup in the usual case: the base had today's merge base by then, and has only moved forward since. */
function mergeBaseWith(facts: Facts, branch: string, tip: Oid, head: Oid): Oid | null {
  const { pull, lookup } = facts;
  const now = head === pull.head && branch === pull.base ? currentView(facts) : null;
  const log = now ? (lookup.baseLog(branch, 0)?.pushes ?? []) : [];
  const arrival = log.findIndex((push) => push.after === now?.mergeBase);
  const since = log.slice(0, arrival + 1);
  const forward = since.slice(0, -1).every((push) => !push.forced && push.before !== null);
  const unchanged = forward && since[0]?.after === pull.baseTip && since.some((push) => push.after === tip);
  return now && unchanged ? now.mergeBase : lookup.mergeBase(tip, head);
}
