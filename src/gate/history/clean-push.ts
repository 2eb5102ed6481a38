import type { Oid } from "../../primitives.ts";
import type { DiffRange, Facts } from "../facts.ts";
import { diffRangesAt } from "./diff-ranges.ts";
import { baseHasContentOf } from "./merged-work.ts";
import type { HeadPush, PushLog } from "./push-log.ts";

/**
 * Whether a push added no work of the pusher's own: an "Update branch", a rebase that keeps the diff, or the creation
 * of a branch that has no commits yet. A reviewer who made only clean pushes stays independent.
 *
 * An unchanged diff is not proof enough. Bob could put a backdoor on a branch `side`, retarget Alice's pull request to
 * `side`, press "Update branch", and retarget it to `main`. His push kept the diff of that moment, yet it brought in the
 * backdoor. So a push is not clean if what was its base then has since become part of the change.
 */
export function isCleanPush(facts: Facts, pushLog: PushLog, push: HeadPush): boolean {
  const { pull, lookup } = facts;
  const { before, after } = push;
  if (before === after) return true;
  if (before === null && lookup.mergeBase(pull.baseTip, after) === after) return true;
  // An ordinary commit on top of the previous head is always work. Most pushes end here, with no trees to compare.
  const parents = pull.commits.find((commit) => commit.oid === after)?.parents;
  if (parents?.length === 1 && parents[0] === before) return false;
  return keepsDiffOfItsTime(facts, pushLog, push) || restacksBeforeRetargeting(facts, pushLog, push);
}

function keepsDiffOfItsTime(facts: Facts, pushLog: PushLog, push: HeadPush): boolean {
  const { lookup } = facts;
  const { before, after, at } = push;
  const rangesAfter = diffRangesAt(facts, after, at);
  if (!rangesAfter) return false;
  const index = pushLog.pushes.indexOf(push);
  const laterForcePushes = pushLog.pushes.slice(index + 1).filter(({ forced }) => forced);
  const baseIsInChange = ({ mergeBase }: DiffRange): boolean => isInChange(facts, mergeBase, laterForcePushes);
  const baseAddsContent = (range: DiffRange): boolean =>
    baseIsInChange(range) && !baseHasContentOf(facts, range.mergeBase);
  if (before === null) return rangesAfter.every((range) => range.mergeBase === after && !baseAddsContent(range));

  const rangesBefore = diffRangesAt(facts, before, at);
  if (!rangesBefore) return false;
  const keepsDiff = (to: DiffRange): boolean =>
    rangesBefore.some((from) => lookup.changedSince(from, to)?.length === 0) ||
    restoresPreviousDiff(facts, pushLog, push, rangesBefore, to);
  // Also check the merge base from before the push. If it held commits of this pull request, the new base could revert
  // them without that showing in the diff.
  return (
    rangesAfter.every(keepsDiff) &&
    !(rangesAfter.some(baseIsInChange) && [...rangesAfter, ...rangesBefore].some(baseAddsContent)) &&
    !rangesAfter.some((range) => bringsInLaterBase(facts, before, range))
  );
}

/**
 * In a stack of pull requests, the parent branch may have been amended since the previous push, which makes its old
 * commits show in this diff. A rebase that drops them restores the diff as of that previous push, so it is clean too.
 *
 * This holds only for dropping commits. If the base has taken some over since, as when a parent is squashed and the pull
 * request is retargeted, the earlier diff was the larger one. Restoring it could bring back what the base has reverted.
 */
function restoresPreviousDiff(
  facts: Facts,
  { pushes }: PushLog,
  push: HeadPush,
  rangesBefore: readonly DiffRange[],
  to: DiffRange,
): boolean {
  const { lookup } = facts;
  const previous = pushes[pushes.indexOf(push) - 1];
  if (previous === undefined || push.before === null) return false;
  const onlyDropsCommits = (from: DiffRange): boolean =>
    rangesBefore.every(({ mergeBase }) => lookup.mergeBase(from.mergeBase, mergeBase) === mergeBase);
  const ranges = diffRangesAt(facts, push.before, previous.at) ?? [];
  return ranges.some((from) => lookup.changedSince(from, to)?.length === 0 && onlyDropsCommits(from));
}

/**
 * Whether the push brought in commits that today's base has, and the base of its time did not. Bob could retarget Alice's
 * pull request to an old branch, merge `main` with `-s ours`, and retarget it back. His push changed no file, yet the
 * pull request now reverts what `main` gained.
 */
function bringsInLaterBase({ pull, lookup }: Facts, before: Oid, { mergeBase, head }: DiffRange): boolean {
  const today = lookup.mergeBase(pull.baseTip, head);
  if (today === null) return true;
  return today !== mergeBase && [mergeBase, before].every((known) => lookup.mergeBase(today, known) !== today);
}

/** Whether a commit, or a rebased copy of it, may be among the pull request's commits. */
function isInChange(facts: Facts, commit: Oid, forcePushes: readonly HeadPush[]): boolean {
  const { pull, lookup } = facts;
  if (pull.commitsHidden || pull.commits.some(({ oid }) => oid === commit)) return true;
  return forcePushes.some(
    (push) => lookup.mergeBase(pull.baseTip, commit) !== commit && mayHaveCopied(facts, push, commit),
  );
}

/**
 * Whether the push moved the same change onto the base that the pull request was given only afterwards, as when a stack's
 * parent is squashed, and the child is restacked and then retargeted. What the old base had must be in the new one.
 */
function restacksBeforeRetargeting(facts: Facts, pushLog: PushLog, push: HeadPush): boolean {
  const { pull, lookup } = facts;
  const { before, after, at } = push;
  if (before === null || !pull.events.some((event) => event.kind === "retargeted" && event.at > at)) return false;
  const mergeBase = lookup.mergeBase(pull.baseTip, after);
  const rangesBefore = diffRangesAt(facts, before, at);
  const rangesAfter = diffRangesAt(facts, after, at);
  if (mergeBase === null || !rangesBefore || !rangesAfter) return false;
  const to = { mergeBase, head: after };
  return (
    (rangesBefore.every((from) => lookup.changedSince(from, to)?.length === 0) ||
      restoresPreviousDiff(facts, pushLog, push, rangesBefore, to)) &&
    // The push may itself have brought in commits of the old base, and undone them so that no diff shows them.
    [...rangesBefore, ...rangesAfter].every((range) => baseHasContentOf(facts, range.mergeBase, mergeBase))
  );
}

/**
 * A rebase gives commits new ids, so a commit can be in the change without being in its list of commits. That is so
 * if the commit was part of the diff before a force push, and the push kept the diff. True also if GitHub does not tell.
 */
function mayHaveCopied(facts: Facts, { before, after, at }: HeadPush, commit: Oid): boolean {
  const { lookup } = facts;
  const rangesBefore = before === null ? null : diffRangesAt(facts, before, at);
  const rangesAfter = diffRangesAt(facts, after, at);
  if (!rangesBefore || !rangesAfter) return true;
  return rangesBefore.some(
    (from) =>
      (lookup.mergeBase(from.head, commit) ?? commit) === commit &&
      lookup.mergeBase(from.mergeBase, commit) !== commit &&
      rangesAfter.some((to) => !lookup.changedSince(from, to)?.length),
  );
}
