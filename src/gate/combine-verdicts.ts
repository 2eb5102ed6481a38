import { type Verdict, verdict } from "./verdict.ts";

// One check for several pull requests: those that share a head commit, and those in a merge group.

export interface PullVerdict {
  readonly number: number;
  readonly verdict: Verdict;
}

/**
 * GitHub attaches a check to a commit, not to a pull request. Alice could open a second pull request from an approved
 * commit, against another base, and inherit its green. So open pull requests with the same head are green only if all
 * of them pass. The result is the same whichever of them is `first`.
 */
export function sharedHeadVerdict(first: PullVerdict, others: readonly PullVerdict[]): Verdict {
  if (others.length === 0) return first.verdict;
  const all = [first, ...others].toSorted((a, b) => a.number - b.number);
  const deciding = all.find((pull) => pull.verdict.state !== "success") ?? all[0] ?? first;
  const { state, title, notes, next } = deciding.verdict;
  const numbers = all.map((pull) => pull.number).join(", ");
  return verdict(state, `Pull request ${deciding.number}, which has this head: ${title}`, {
    ...deciding.verdict,
    notes: [
      `Pull requests ${numbers} share this commit and its check. These details are for ${deciding.number}.`,
      ...notes,
    ],
    next: state === "success" ? next : [...next, `Or close pull request ${deciding.number}.`],
  });
}

/**
 * A merge group's commit contains its own pull request and all those ahead of it in the queue, so all must pass. If one
 * does not, the check fails, because a pending check would stall the queue.
 */
export function mergeGroupVerdict(pulls: readonly PullVerdict[]): Verdict {
  const blocked = pulls.find((pull) => pull.verdict.state !== "success");
  if (blocked) return verdict("failure", `Pull request ${blocked.number}: ${blocked.verdict.title}`, blocked.verdict);
  return verdict("success", "Every pull request in this merge group is approved");
}
