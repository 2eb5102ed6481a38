// Who is independent: a person who did not open, write, push or request any part of the change.

import { isListed, isPerson } from "../../config/accounts.ts";
import type { Login, Oid } from "../../primitives.ts";
import type { EvalContext } from "../context.ts";
import type { Commit, Facts } from "../facts.ts";
import { isCleanPush } from "../history/clean-push.ts";
import { withAncestors } from "../history/merged-work.ts";
import type { HeadPush, PushLog } from "../history/push-log.ts";
import { shortSha } from "../wording.ts";

/** One way in which a person contributed to the change. */
interface Contribution {
  /** Names the piece of work. Alice and Bob have the same id for a commit that they wrote together. */
  readonly workId: string;
  /** For the check, such as "wrote commit `0123456`". */
  readonly reason: string;
}

export interface Involvement {
  /** Empty for an independent person. */
  readonly contributions: readonly Contribution[];
  /** They gave an agent the work, but `requester_may_approve` names them, so that is not held against them. */
  readonly exemptRequester: boolean;
}

export function involvementOf({ facts, gate, pushLog, delegations }: EvalContext, person: Login): Involvement {
  const { pull } = facts;
  const ownDelegations = delegations.all.filter(({ requester }) => requester === person);
  const exemptRequester = ownDelegations.length > 0 && isListed(person, gate.requester_may_approve);
  const pushes = pushLog.pushes.filter((push) => push.by === person);
  const cleanPushes = pushes.filter((push) => isCleanPush(facts, pushLog, push));
  const rebased = commitsRebasedBy(facts, pushLog, cleanPushes);

  const creditIn = (commit: Commit): "wrote" | "committed" | "co-wrote" | null => {
    // The merge commit of a clean "Update branch" names whoever pressed the button, but holds no work of theirs.
    if (commit.parents.length > 1 && cleanPushes.some((push) => push.after === commit.oid)) return null;
    if (commit.author === person) return "wrote";
    if (commit.committer === person && !rebased.has(commit.oid)) return "committed";
    if (!commit.coAuthors.includes(person)) return null;
    // Agents name their requester as a co-author, which would otherwise defeat `requester_may_approve`.
    // The order must have led to work. Otherwise a label or an edit, made afterwards, would clear a co-author.
    const orderedWork = exemptRequester && ownDelegations.some((order) => order.wasActedOn && !order.isLinkedByEdit);
    if (orderedWork && commit.author !== null && !isPerson(commit.author, gate)) return null;
    return isAppliedSuggestion(facts, commit, person) ? null : "co-wrote";
  };

  const contributions: Contribution[] = [];
  if (pull.author === person) contributions.push({ workId: "pull", reason: "opened this pull request" });
  for (const { description } of exemptRequester ? [] : ownDelegations) {
    contributions.push({ workId: `delegation by ${person}`, reason: `ordered this change: ${description}` });
  }
  for (const commit of pushLog.newCommits) {
    const credit = creditIn(commit);
    if (credit) contributions.push({ workId: commit.oid, reason: `${credit} commit ${shortSha(commit.oid)}` });
  }
  // Bob can commit under Alice's email, but GitHub's log still names him as the one who pushed.
  for (const push of pushes.filter((candidate) => !cleanPushes.includes(candidate))) {
    contributions.push({ workId: `push by ${person}`, reason: `pushed ${shortSha(push.after)}` });
  }
  // Where the log is incomplete, the pull request's timeline may show force pushes that are missing from it.
  const forcedInLog = pushes.filter(({ forced, at }) => forced && at >= pull.openedAt);
  const forcedInTimeline = pull.events.filter(({ kind, by }) => kind === "force_pushed" && by === person);
  if (!pushLog.complete && forcedInTimeline.length > forcedInLog.length) {
    contributions.push({ workId: `push by ${person}`, reason: "force-pushed to the branch" });
  }
  return { contributions, exemptRequester };
}

/**
 * The commits that these pushes created by rewriting others. If Bob only rebases Alice's commits, git names him as
 * their committer, and that must not make him a contributor.
 */
function commitsRebasedBy({ pull, lookup }: Facts, pushLog: PushLog, pushes: readonly HeadPush[]): Set<Oid> {
  const createdBy = (push: HeadPush): Oid[] => {
    if (!push.forced || push.before === null) return [];
    // Later pushes may have replaced this push's newest commits, and it may have left the oldest ones as they were.
    const newestRemaining = lookup.mergeBase(push.after, pull.head);
    const newestUntouched = lookup.mergeBase(push.before, push.after);
    if (newestRemaining === null || newestUntouched === null) return [];
    const earlierHeads = pushLog.pushes.slice(0, pushLog.pushes.indexOf(push)).map(({ after }) => after);
    const existedBefore = withAncestors(pull, [newestUntouched, ...earlierHeads]);
    return [...withAncestors(pull, [newestRemaining])].filter((oid) => !existedBefore.has(oid));
  };
  return new Set(pushes.flatMap(createdBy));
}

/**
 * When Alice applies Bob's review suggestion, GitHub makes him a co-author, but he stays independent. Such a commit is
 * known by GitHub's signature or, since a rebase drops the signature, by the headline that GitHub gave it.
 */
function isAppliedSuggestion({ lookup }: Facts, commit: Commit, person: Login): boolean {
  const { oid, parents, signedByGitHub, headline } = commit;
  const suggestions = lookup.suggestions();
  const theirs = suggestions.filter(
    ({ by, path }) =>
      by === person && (signedByGitHub || /^Apply suggestions? from /.test(headline) || headline === `Update ${path}`),
  );
  if (theirs.length === 0 || parents[0] === undefined) return false;
  // GitHub also signs squash merges, so every changed file must have a suggestion. It need not be this person's,
  // because one commit can apply a batch of several people's suggestions.
  const changed = lookup.changedPaths(parents[0], oid) ?? [];
  return (
    theirs.some(({ path }) => changed.includes(path)) &&
    changed.every((file) => suggestions.some(({ path }) => path === file))
  );
}
