// Which diff the pull request showed at a given time. The head alone does not say: Alice can hide a commit by putting
// it on the base branch while Bob reviews, and then retarget the pull request or rewind that branch.

import type { Oid, Time } from "../../primitives.ts";
import type { DiffRange, Facts, Push } from "../facts.ts";
import { walkLog } from "./push-log.ts";

export function currentDiffRange({ pull, lookup }: Facts): DiffRange | null {
  const mergeBase = lookup.mergeBase(pull.baseTip, pull.head);
  return mergeBase === null ? null : { mergeBase, head: pull.head };
}

/**
 * The diff of `head` against the base as it was at a time. Several candidates if the base changed in that same second;
 * null if GitHub does not tell enough.
 */
export function diffRangesAt(facts: Facts, head: Oid, time: Time): DiffRange[] | null {
  const ranges: DiffRange[] = [];
  for (const branch of baseBranchesAt(facts, time)) {
    const tips = tipsAt(facts, branch, time);
    if (tips.length === 0) return null;
    for (const tip of tips) {
      const mergeBase = tip === null ? null : mergeBaseWith(facts, branch, tip, head);
      if (mergeBase === null) return null;
      ranges.push({ mergeBase, head });
    }
  }
  return ranges;
}

/** The branch that the pull request targeted at a time, and any that it was retargeted from in that same second. */
function baseBranchesAt({ pull }: Facts, time: Time): string[] {
  const retargets = pull.events.flatMap((event) => (event.kind === "retargeted" && event.at >= time ? [event] : []));
  const afterThatSecond = retargets.find((event) => event.at > time)?.from ?? pull.base;
  return [...retargets.filter((event) => event.at === time).map((event) => event.from), afterThatSecond];
}

/** The commits that a base branch may have pointed to at a time. Null stands for a deleted branch; empty for unknown. */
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
  const sawWholeLog = step.value;
  if (!sawWholeLog) return [];
  if (oldest) return oldest.before === null ? sameSecond : [oldest.before, ...sameSecond];
  // The log is empty, so the branch has never moved.
  return branch === pull.base ? [pull.baseTip] : [];
}

/**
 * The merge base of `head` and an earlier `tip` of a base branch. Usually `tip` already contained the current merge
 * base and the branch has only moved forward since. Then the merge base is the same, which saves a request.
 */
function mergeBaseWith(facts: Facts, branch: string, tip: Oid, head: Oid): Oid | null {
  const { pull, lookup } = facts;
  const current = head === pull.head && branch === pull.base ? currentDiffRange(facts) : null;
  const log = current ? (lookup.baseLog(branch, 0)?.pushes ?? []) : [];
  const mergeBaseIndex = log.findIndex((push) => push.after === current?.mergeBase);
  const since = log.slice(0, mergeBaseIndex + 1);
  const onlyMovedForward = since.slice(0, -1).every((push) => !push.forced && push.before !== null);
  const unchanged = onlyMovedForward && since[0]?.after === pull.baseTip && since.some((push) => push.after === tip);
  return current && unchanged ? current.mergeBase : lookup.mergeBase(tip, head);
}
