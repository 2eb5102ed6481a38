import type { Oid } from "../primitives.ts";
import type { DiffRange, Facts } from "./facts.ts";
import type { HeadPush, History } from "./history.ts";
import { viewsAt } from "./views.ts";

/** Whether a push added nothing of the pusher's own: an "Update branch", a restack, or a branch with no commits yet. */
export function isCleanPush(facts: Facts, history: History, push: HeadPush): boolean {
  const { pull, lookup } = facts;
  const { before, after, at } = push;
  if (before === after) return true;
  if (before === null && lookup.mergeBase(pull.baseTip, after) === after) return true;
  // A plain commit on top of the last head is work; this saves comparing most pushes.
  const parents = pull.commits.find((commit) => commit.oid === after)?.parents;
  if (parents?.length === 1 && parents[0] === before) return false;

  const results = viewsAt(facts, after, at);
  if (!results) return false;
  const index = history.pushes.indexOf(push);
  const rewrites = history.pushes.slice(index + 1).filter(({ forced }) => forced);
  // What was base then may be part of the change now, as after a detour through another base.
  const inChange = ({ mergeBase }: DiffRange): boolean => isInChange(facts, mergeBase, rewrites);
  const exposed = (view: DiffRange): boolean => inChange(view) && !hasLanded(facts, view.mergeBase);
  if (before === null) return results.every((to) => to.mergeBase === after && !exposed(to));

  const starts = viewsAt(facts, before, at);
  if (!starts) return false;
  // A stack's parent may have been rewritten since the last push, so the change as it was then serves as well.
  const last = history.pushes[index - 1];
  const carriesOver = (to: DiffRange): boolean => {
    const gives = (from: DiffRange): boolean => lookup.changedSince(from, to)?.length === 0;
    return starts.some(gives) || (last !== undefined && (viewsAt(facts, before, last.at) ?? []).some(gives));
  };
  // The old base counts too: one that held part of the change lets the new one undo that part unseen.
  return results.every(carriesOver) && !(results.some(inChange) && [...results, ...starts].some(exposed));
}

function isInChange(facts: Facts, commit: Oid, rewrites: readonly HeadPush[]): boolean {
  const { pull, lookup } = facts;
  if (pull.commitsHidden || pull.commits.some(({ oid }) => oid === commit)) return true;
  return rewrites.some(
    (push) => lookup.mergeBase(pull.baseTip, commit) !== commit && mayHaveCopied(facts, push, commit),
  );
}

/** After a squash the base has a commit's content, though not the commit. */
function hasLanded({ pull, lookup }: Facts, commit: Oid): boolean {
  const mergeBase = lookup.mergeBase(pull.baseTip, commit);
  if (mergeBase === null) return false;
  return (
    lookup.changedSince({ mergeBase, head: commit }, { mergeBase: pull.baseTip, head: pull.baseTip })?.length === 0
  );
}

/** A rebase gives commits new ids, so the list of commits no longer tells that this one is in the change. */
function mayHaveCopied(facts: Facts, { before, after, at }: HeadPush, commit: Oid): boolean {
  const { lookup } = facts;
  const starts = before === null ? null : viewsAt(facts, before, at);
  const results = viewsAt(facts, after, at);
  if (!starts || !results) return true;
  return starts.some(
    (from) =>
      (lookup.mergeBase(from.head, commit) ?? commit) === commit &&
      lookup.mergeBase(from.mergeBase, commit) !== commit &&
      results.some((to) => !lookup.changedSince(from, to)?.length),
  );
}
