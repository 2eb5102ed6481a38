import { labelJson } from "../json/issue.ts";
import { userJson } from "../json/user.ts";
import type { Account } from "../model/accounts.ts";
import { syncPull } from "../model/branches.ts";
import { addComment, deleteComment, editComment } from "../model/comments.ts";
import { addToTimeline, announce } from "../model/events.ts";
import { isPull } from "../model/pulls.ts";
import { found } from "../model/refusal.ts";
import type { Comment, IssueState } from "../model/state.ts";
import { closeThread, crossReference } from "./threads.ts";

/** What people do to an issue. Their rights are not checked: a template can label as anyone, and roles change. */
export class Issue<State extends IssueState = IssueState> {
  readonly number: number;
  protected readonly state: State;

  constructor(state: State) {
    this.state = state;
    this.number = state.number;
  }

  label(who: string, name: string): void {
    const actor = this.act(who);
    if (this.state.labels.includes(name)) return;
    this.state.labels.push(name);
    addToTimeline(this.state, actor, { type: "LabeledEvent", label: name });
    announce(this.state, "labeled", actor, { label: labelJson(this.state.repo, name) });
  }

  unlabel(who: string, name: string): void {
    const actor = this.act(who);
    if (!this.state.labels.includes(name)) throw new Error(`#${this.number} has no label ${name}`);
    this.state.labels = this.state.labels.filter((label) => label !== name);
    addToTimeline(this.state, actor, { type: "UnlabeledEvent", label: name });
    announce(this.state, "unlabeled", actor, { label: labelJson(this.state.repo, name) });
  }

  assign(who: string, login: string): void {
    const actor = this.act(who);
    const assignee = this.state.repo.world.accounts.named(login);
    this.state.assignees.push(assignee);
    addToTimeline(this.state, actor, { type: "AssignedEvent", assignee });
    announce(this.state, "assigned", actor, { assignee: userJson(assignee) });
  }

  comment(who: string, body: string): number {
    return addComment(this.state, this.act(who), body).id;
  }

  editComment(who: string, id: number, body: string): void {
    editComment(this.state, this.#comment(id), this.act(who), body);
  }

  deleteComment(who: string, id: number): void {
    deleteComment(this.state, this.#comment(id), this.act(who));
  }

  comments(): { id: number; author: string; body: string }[] {
    return this.state.comments.map(({ id, author, body }) => ({ id, author: author.login, body }));
  }

  edit(who: string, { title, body }: { title?: string; body?: string }): void {
    const { state } = this;
    const actor = this.act(who);
    const changes: Record<string, { from: string }> = {};
    if (title !== undefined) {
      changes.title = { from: state.title };
      addToTimeline(state, actor, { type: "RenamedTitleEvent", from: state.title, to: title });
      state.title = title;
    }
    if (body !== undefined) {
      changes.body = { from: state.body };
      state.body = body;
      state.editedAt = state.repo.world.now;
      crossReference(state, actor);
    }
    announce(state, "edited", actor, { changes });
  }

  close(who: string): void {
    closeThread(this.state, this.act(who));
  }

  reopen(who: string): void {
    const actor = this.act(who);
    this.state.closedAt = undefined;
    if (isPull(this.state)) syncPull(this.state);
    addToTimeline(this.state, actor, { type: "ReopenedEvent" });
    announce(this.state, "reopened", actor);
  }

  protected act(who: string): Account {
    return this.state.repo.world.act(who);
  }

  #comment(id: number): Comment {
    return found(this.state.comments.find((comment) => comment.id === id));
  }
}
