import { commitsBetween } from "../git/commits.ts";
import { type FileDiff, threeDotDiff } from "../git/diff.ts";
import type { IssueState, PullState, RepoState } from "./state.ts";

export const MAX_PULL_COMMITS = 250;

export const isPull = (issue: IssueState): issue is PullState => "head" in issue;
export const isOpen = (issue: IssueState): boolean => issue.closedAt === undefined;
export const pullsOf = (repo: RepoState): PullState[] => [...repo.issues.values()].filter(isPull);
export const pullFiles = ({ repo, baseSha, head }: PullState): FileDiff[] => threeDotDiff(repo.git, baseSha, head);
export const pullCommits = ({ repo, baseSha, head }: PullState): string[] => commitsBetween(repo.git, baseSha, head);

export function pullNumbered(repo: RepoState, number: number): PullState | undefined {
  return pullsOf(repo).find((pull) => pull.number === number);
}

/** The merged pull request that brought a commit to the repository, and the open ones that hold it. */
export function pullsWithCommit(repo: RepoState, oid: string): PullState[] {
  return pullsOf(repo).filter(
    (pull) => pull.merge?.sha === oid || ((isOpen(pull) || pull.merge) && pullCommits(pull).includes(oid)),
  );
}

/** Closing keywords act only in a pull request against the default branch. */
export function closedBy(source: IssueState): IssueState[] {
  if (!isPull(source) || source.base !== "main") return [];
  return referenced(source, /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? #(\d+)/gi).filter((it) => !isPull(it));
}

export const mentionedBy = (source: IssueState): IssueState[] => referenced(source, /\B#(\d+)/g);

function referenced(source: IssueState, pattern: RegExp): IssueState[] {
  const numbers = new Set([...source.body.matchAll(pattern)].map((match) => Number(match[1])));
  return [...numbers].flatMap((number) => source.repo.issues.get(number) ?? []).filter((it) => it !== source);
}

/** Later entries of the merge queue were built on this pull request, so they leave the queue too. */
export function dequeue(pull: PullState): void {
  const queue = pull.repo.queues.get(pull.base) ?? [];
  const index = queue.findIndex((entry) => entry.pull === pull);
  if (index >= 0) queue.splice(index, pull.merge ? 1 : queue.length);
}
