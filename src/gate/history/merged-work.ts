// Work that reached the base before this pull request was opened. It has had its own review, and is no part of this one.

import type { Oid } from "../../primitives.ts";
import type { Facts, Pull, Push } from "../facts.ts";

/** Whether the base already has what a commit changed. After a squash merge it has the content, though not the commit. */
export function baseHasContentOf({ pull, lookup }: Facts, commit: Oid, baseTip = pull.baseTip): boolean {
  const mergeBase = lookup.mergeBase(baseTip, commit);
  if (mergeBase === null) return false;
  return lookup.changedSince({ mergeBase, head: commit }, { mergeBase: baseTip, head: baseTip })?.length === 0;
}

/**
 * Whether an earlier pull request from this branch was merged just as this push left it. The merge must be on this pull
 * request's base, or Bob could clear his pushes by merging them into a branch that nobody guards.
 */
export function wasMerged(facts: Facts, { after, at }: Push): boolean {
  const { pull, lookup } = facts;
  return lookup.pullsFromBranch(pull.branch).some(({ head, closedAt, mergeCommit }) => {
    if (head !== after || mergeCommit === null || closedAt === null) return false;
    if (closedAt < at || closedAt > pull.openedAt) return false;
    if (lookup.mergeBase(pull.baseTip, mergeCommit) !== mergeCommit) return false;
    // If the branch still has those commits and the base has reverted them, they are being proposed again.
    const isStillOnBranch = pull.commitsHidden || pull.commits.some(({ oid }) => oid === head);
    return !isStillOnBranch || baseHasContentOf(facts, head);
  });
}

/** These commits, and their ancestors as far as the pull request lists them. */
export function withAncestors({ commits }: Pull, tips: readonly Oid[]): Set<Oid> {
  const parents = new Map(commits.map((commit) => [commit.oid, commit.parents]));
  const found = new Set(tips);
  for (const oid of found) for (const parent of parents.get(oid) ?? []) found.add(parent);
  return found;
}
