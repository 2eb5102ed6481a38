import type { Account } from "../model/accounts.ts";
import { syncPull } from "../model/branches.ts";
import { addToTimeline, announce } from "../model/events.ts";
import { dequeue, isPull, mentionedBy } from "../model/pulls.ts";
import type { IssueState, PullState, RepoState } from "../model/state.ts";

// Steps in the life of an issue or pull request that more than one action takes.

export function newThread(repo: RepoState, author: Account, title: string, body: string): IssueState {
  const { world } = repo;
  const lists = { labels: [], assignees: [], comments: [], timeline: [] };
  const times = { createdAt: world.now, updatedAt: world.now };
  return { repo, id: world.nextId(), number: repo.issues.size + 1, author, title, body, ...lists, ...times };
}

export function openThread(issue: IssueState): void {
  issue.repo.issues.set(issue.number, issue);
  crossReference(issue, issue.author);
  announce(issue, "opened", issue.author);
}

export function closeThread(issue: IssueState, actor: Account): void {
  issue.closedAt = issue.repo.world.now;
  if (isPull(issue)) dequeue(issue);
  addToTimeline(issue, actor, { type: "ClosedEvent" });
  announce(issue, "closed", actor);
}

/** A cross-reference outlives the text that made it. */
export function crossReference(source: IssueState, actor: Account): void {
  for (const target of mentionedBy(source)) {
    const known = target.timeline.some((item) => item.type === "CrossReferencedEvent" && item.source === source);
    if (!known) addToTimeline(target, actor, { type: "CrossReferencedEvent", source });
  }
}

type BaseChange = "BaseRefChangedEvent" | "AutomaticBaseChangeSucceededEvent";

export function changeBase(pull: PullState, actor: Account, base: string, type: BaseChange): void {
  const changes = { base: { ref: { from: pull.base }, sha: { from: pull.baseSha } } };
  addToTimeline(pull, actor, { type, from: pull.base, to: base });
  dequeue(pull);
  pull.base = base;
  syncPull(pull);
  announce(pull, "edited", actor, { changes });
}
