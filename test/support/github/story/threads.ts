import { labelJson } from "../json/issue.ts";
import type { Account } from "../model/accounts.ts";
import { syncPull, tipOf } from "../model/branches.ts";
import { addToTimeline, emitThreadEvent } from "../model/events.ts";
import { dequeue, isPull, mentionedBy } from "../model/pulls.ts";
import type { IssueState, PullState, RepoState } from "../model/state.ts";

// Changes to an issue or pull request that several actions share, such as opening and closing it.

export function newThread(repo: RepoState, author: Account, title: string, body: string): IssueState {
  const { world } = repo;
  const lists = { labels: [], assignees: [], comments: [], timeline: [] };
  const times = { createdAt: world.now, updatedAt: world.now };
  return { repo, id: world.nextId(), number: repo.issues.size + 1, author, title, body, ...lists, ...times };
}

export function openThread(issue: IssueState): void {
  issue.repo.issues.set(issue.number, issue);
  crossReference(issue, issue.author);
  emitThreadEvent(issue, "opened", issue.author);
}

type NewPull = Pick<PullState, "remote" | "branch" | "base" | "draft" | "title" | "body">;

export function openPull(repo: RepoState, author: Account, { title, body, ...sides }: NewPull): PullState {
  const tips = { head: tipOf(sides.remote, sides.branch), baseSha: tipOf(repo, sides.base) };
  const pull = {
    ...newThread(repo, author, title, body),
    ...sides,
    ...tips,
    reviews: [],
    suggestions: [],
    threads: [],
  };
  syncPull(pull);
  openThread(pull);
  return pull;
}

export function addLabel(issue: IssueState, actor: Account, name: string): void {
  if (issue.labels.includes(name)) return;
  issue.labels.push(name);
  addToTimeline(issue, actor, { type: "LabeledEvent", label: name });
  emitThreadEvent(issue, "labeled", actor, { label: labelJson(issue.repo, name) });
}

export function removeLabel(issue: IssueState, actor: Account, name: string): void {
  issue.labels = issue.labels.filter((label) => label !== name);
  addToTimeline(issue, actor, { type: "UnlabeledEvent", label: name });
  emitThreadEvent(issue, "unlabeled", actor, { label: labelJson(issue.repo, name) });
}

export function editThread(
  issue: IssueState,
  actor: Account,
  { title, body }: { title?: string; body?: string },
): void {
  const changes: Record<string, { from: string }> = {};
  if (title !== undefined) {
    changes.title = { from: issue.title };
    addToTimeline(issue, actor, { type: "RenamedTitleEvent", from: issue.title, to: title });
    issue.title = title;
  }
  if (body !== undefined) {
    changes.body = { from: issue.body };
    issue.edits ??= [{ editor: issue.author, at: issue.createdAt, body: issue.body }];
    issue.edits.push({ editor: actor, at: issue.repo.world.now, body });
    // GitHub keeps the original and the latest 99 edits.
    if (issue.edits.length > 100) issue.edits.splice(1, 1);
    issue.body = body;
    issue.editedAt = issue.repo.world.now;
    crossReference(issue, actor);
  }
  emitThreadEvent(issue, "edited", actor, { changes });
}

export function setDraft(pull: PullState, actor: Account, draft: boolean): void {
  pull.draft = draft;
  addToTimeline(pull, actor, { type: draft ? "ConvertToDraftEvent" : "ReadyForReviewEvent" });
  emitThreadEvent(pull, draft ? "converted_to_draft" : "ready_for_review", actor);
}

export function closeThread(issue: IssueState, actor: Account): void {
  issue.closedAt = issue.repo.world.now;
  if (isPull(issue)) dequeue(issue);
  addToTimeline(issue, actor, { type: "ClosedEvent" });
  emitThreadEvent(issue, "closed", actor);
}

/** As on GitHub, a cross-reference stays after the text that made it is edited away. */
function crossReference(source: IssueState, actor: Account): void {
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
  emitThreadEvent(pull, "edited", actor, { changes });
}
