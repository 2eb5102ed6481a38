import { type Verdict, verdict } from "./verdict.ts";

export interface Judged {
  readonly number: number;
  readonly verdict: Verdict;
}

/**
 * A check belongs to a commit, so open pull requests with one head get one verdict: green only if all pass. It is the
 * same whichever of them an event names.
 */
export function sharedHeadVerdict(first: Judged, others: readonly Judged[]): Verdict {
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

/** A merge group's commit holds its own pull request and all those ahead of it. Waiting would stall the queue. */
export function mergeGroupVerdict(pulls: readonly Judged[]): Verdict {
  const blocked = pulls.find((pull) => pull.verdict.state !== "success");
  if (blocked) return verdict("failure", `Pull request ${blocked.number}: ${blocked.verdict.title}`, blocked.verdict);
  return verdict("success", "Every pull request in this merge group is approved");
}
