import { attach } from "../http/attachments.ts";
import { userJson } from "../json/user.ts";
import type { Account } from "../model/accounts.ts";
import { syncPull } from "../model/branches.ts";
import { addComment, deleteComment, editComment } from "../model/comments.ts";
import { addToTimeline, emitThreadEvent } from "../model/events.ts";
import { isOpen, isPull } from "../model/pulls.ts";
import { found } from "../model/refusal.ts";
import type { Comment, IssueState } from "../model/state.ts";
import { addLabel, closeThread, editThread, removeLabel } from "./threads.ts";

/** What people do to an issue. Rights are not checked, because an issue template sets labels in anyone's name. */
export class Issue<State extends IssueState = IssueState> {
  readonly number: number;
  protected readonly state: State;

  constructor(state: State) {
    this.state = state;
    this.number = state.number;
  }

  /** What GitHub shows at the top of its page, such as the title and whether it is open. */
  view() {
    const { title, body, labels, author } = this.state;
    return { title, body, labels, author: author.login, open: isOpen(this.state) };
  }

  label(who: string, name: string): void {
    addLabel(this.state, this.act(who), name);
  }

  unlabel(who: string, name: string): void {
    if (!this.state.labels.includes(name)) throw new Error(`#${this.number} has no label ${name}`);
    removeLabel(this.state, this.act(who), name);
  }

  assign(who: string, login: string): void {
    const actor = this.act(who);
    const assignee = this.state.repo.world.accounts.named(login);
    this.state.assignees.push(assignee);
    addToTimeline(this.state, actor, { type: "AssignedEvent", assignee });
    emitThreadEvent(this.state, "assigned", actor, { assignee: userJson(assignee) });
  }

  comment(who: string, body: string): number {
    return addComment(this.state, this.act(who), body).id;
  }

  /** Uploads a file, as pasting it into the editor does, and returns its address. */
  attach(content: Buffer, { redirectTo }: { redirectTo?: string } = {}): string {
    return attach(this.state.repo, content, redirectTo);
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

  edit(who: string, text: { title?: string; body?: string }): void {
    editThread(this.state, this.act(who), text);
  }

  close(who: string): void {
    closeThread(this.state, this.act(who));
  }

  reopen(who: string): void {
    const actor = this.act(who);
    this.state.closedAt = undefined;
    if (isPull(this.state)) syncPull(this.state);
    addToTimeline(this.state, actor, { type: "ReopenedEvent" });
    emitThreadEvent(this.state, "reopened", actor);
  }

  protected act(who: string): Account {
    return this.state.repo.world.act(who);
  }

  #comment(id: number): Comment {
    return found(this.state.comments.find((comment) => comment.id === id));
  }
}
