import type { Facts, Oid, View } from "./facts.ts";
import type { HeadPush, History } from "./history.ts";
import { viewsAt } from "./views.ts";

/** Whether a push added nothing of the pusher's own: an "Update branch", a restack, or a branch with no commits yet. */
export function isCleanPush(facts: Facts, history: History, push: HeadPush): boolean {
  const { pull, lookup } = facts;
  if (push.before === null) return lookup.mergeBase(pull.baseTip, push.after) === push.after;
  if (push.before === push.after) return true;
  // A plain commit on top of the last head is work; this saves comparing most pushes.
  const parents = pull.commits.find((commit) => commit.oid === push.after)?.parents;
  if (parents?.length === 1 && parents[0] === push.before) return false;

  const results = viewsAt(facts, push.after, push.at);
  if (!results) return false;
  const { before } = push;
  // A stack's parent may have been rewritten since the last push, so the change as it was then serves as well.
  const times = [push.at, history.pushes[history.pushes.indexOf(push) - 1]?.at].filter((time) => time !== undefined);
  const carriesOver = (to: View): boolean =>
    times.some((time) => viewsAt(facts, before, time)?.some((from) => lookup.drift(from, to)?.length === 0));
  return results.every((to) => carriesOver(to) && !isExposed(facts, to.mergeBase));
}

/** Whether a commit that once was base has become part of the change, as after a detour through another base. */
function isExposed({ pull, lookup }: Facts, commit: Oid): boolean {
  if (!pull.commitsHidden && !pull.commits.some(({ oid }) => oid === commit)) return false;
  const mergeBase = lookup.mergeBase(pull.baseTip, commit);
  if (mergeBase === null) return true;
  return lookup.drift({ mergeBase, head: commit }, { mergeBase: pull.baseTip, head: pull.baseTip })?.length !== 0;
}
