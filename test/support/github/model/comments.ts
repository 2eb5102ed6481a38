import { commentJson, issueJson } from "../json/issue.ts";
import type { Account } from "./accounts.ts";
import { addToTimeline, emit } from "./events.ts";
import { Refusal } from "./refusal.ts";
import type { Comment, IssueState } from "./state.ts";

const MAX_BODY = 65_536;

export function addComment(issue: IssueState, author: Account, body: string): Comment {
  const { world } = issue.repo;
  const comment = { id: world.nextId(), author, body: checked(body), at: world.now };
  issue.comments.push(comment);
  addToTimeline(issue, author, { type: "IssueComment", comment });
  announceComment(issue, comment, author, { action: "created" });
  return comment;
}

export function editComment(issue: IssueState, comment: Comment, editor: Account, body: string): void {
  const changes = { body: { from: comment.body } };
  Object.assign(comment, { body: checked(body), editor, editedAt: issue.repo.world.now });
  announceComment(issue, comment, editor, { action: "edited", changes });
}

export function deleteComment(issue: IssueState, comment: Comment, actor: Account): void {
  issue.comments = issue.comments.filter((other) => other !== comment);
  issue.timeline = issue.timeline.filter((item) => item.type !== "IssueComment" || item.comment !== comment);
  // Deleting one's own comment leaves no trace.
  if (actor !== comment.author) addToTimeline(issue, actor, { type: "CommentDeletedEvent", author: comment.author });
  announceComment(issue, comment, actor, { action: "deleted" });
}

export function checked(body: string): string {
  if (body.trim() === "") throw new Refusal(422, "Validation Failed: body cannot be blank");
  if ([...body].length > MAX_BODY) {
    throw new Refusal(422, `Validation Failed: body is too long (maximum is ${MAX_BODY} characters)`);
  }
  return body;
}

function announceComment(issue: IssueState, comment: Comment, sender: Account, fields: object): void {
  issue.updatedAt = issue.repo.world.now;
  emit(issue.repo, "issue_comment", sender, {
    ...fields,
    issue: issueJson(issue),
    comment: commentJson(issue, comment),
  });
}
