import type { Oid } from "../primitives.ts";
import type { Facts } from "./facts.ts";
import type { HeadPush, History } from "./history.ts";

/** The commits that these pushes made by rewriting others. A rebase makes whoever ran it their committer. */
export function restackedBy({ pull, lookup }: Facts, history: History, pushes: readonly HeadPush[]): Set<Oid> {
  const parents = new Map(pull.commits.map((commit) => [commit.oid, commit.parents]));
  const withAncestors = (tips: readonly Oid[]): Set<Oid> => {
    const found = new Set(tips);
    for (const oid of found) for (const parent of parents.get(oid) ?? []) found.add(parent);
    return found;
  };

  const madeBy = (push: HeadPush): Oid[] => {
    if (!push.forced || push.before === null) return [];
    // Later pushes may have replaced some of its commits, and it may itself have left some in place.
    const remaining = lookup.mergeBase(push.after, pull.head);
    const untouched = lookup.mergeBase(push.before, push.after);
    if (remaining === null || untouched === null) return [];
    const earlier = history.pushes.slice(0, history.pushes.indexOf(push)).map(({ after }) => after);
    const older = withAncestors([untouched, ...earlier]);
    return [...withAncestors([remaining])].filter((oid) => !older.has(oid));
  };
  return new Set(pushes.flatMap(madeBy));
}
