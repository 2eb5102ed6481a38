import { bodyHtml } from "../http/attachments.ts";
import { commentJson, issueJson, labelJson } from "../json/issue.ts";
import { timelineJson } from "../json/timeline.ts";
import { canPush, requirePermission, roleOf } from "../model/access.ts";
import type { Account } from "../model/accounts.ts";
import { addComment, deleteComment, editComment } from "../model/comments.ts";
import { isPull } from "../model/pulls.ts";
import { found, Refusal } from "../model/refusal.ts";
import type { IssueState } from "../model/state.ts";
import { addLabel, removeLabel } from "../story/threads.ts";
import { listPage, PAGED } from "./paging.ts";
import { ok, type RepoCall, type Route, repoRoute, signedIn } from "./route.ts";

// The permission depends on whether the number is an issue's or a pull request's, so each route asks for it itself.
const needs = undefined;

export const issueRoutes: Route[] = [
  repoRoute("GET /issues/{issue_number}", { needs }, (call) => {
    const issue = issueOf(call);
    return ok({ ...issueJson(issue), closed_by: null, ...htmlIfAsked(call, issue.body) });
  }),
  repoRoute("GET /issues/{issue_number}/timeline", { needs, query: PAGED }, (call) => {
    const issue = issueOf(call);
    return listPage(call, issue.timeline, (item) => timelineJson(issue, item));
  }),
  repoRoute("GET /issues/{issue_number}/comments", { needs, query: PAGED }, (call) => {
    const issue = issueOf(call);
    return listPage(call, issue.comments, (comment) => ({
      ...commentJson(issue, comment),
      ...htmlIfAsked(call, comment.body),
    }));
  }),
  repoRoute("POST /issues/{issue_number}/comments", { needs }, (call) => {
    const issue = issueOf(call);
    const comment = addComment(issue, signedIn(call.token).account, String(call.body.body));
    return { status: 201, body: commentJson(issue, comment) };
  }),
  repoRoute("PATCH /issues/comments/{comment_id}", { needs }, (call) => {
    const { issue, comment, account } = commentToChange(call);
    editComment(issue, comment, account, String(call.body.body));
    return ok(commentJson(issue, comment));
  }),
  repoRoute("DELETE /issues/comments/{comment_id}", { needs }, (call) => {
    const { issue, comment, account } = commentToChange(call);
    deleteComment(issue, comment, account);
    return { status: 204 };
  }),
  repoRoute("POST /issues/{issue_number}/labels", { needs }, (call) => {
    const issue = issueOf(call);
    for (const name of call.body.labels as string[]) addLabel(issue, labeller(call), name);
    return ok(issue.labels.map((name) => labelJson(call.repo, name)));
  }),
  repoRoute("DELETE /issues/{issue_number}/labels/{name}", { needs }, (call) => {
    const issue = issueOf(call);
    const label = issue.labels.find((name) => name.toLowerCase() === call.param("name").toLowerCase());
    if (!label) throw new Refusal(404, "Label does not exist");
    removeLabel(issue, labeller(call), label);
    return ok(issue.labels.map((name) => labelJson(call.repo, name)));
  }),
];

function htmlIfAsked({ headers, repo }: RepoCall, body: string) {
  return headers.accept === "application/vnd.github.full+json" && { body_html: bodyHtml(repo, body) };
}

function allowed({ token, repo, method }: RepoCall, issue: IssueState): IssueState {
  requirePermission(token, repo, isPull(issue) ? "pull_requests" : "issues", method === "GET" ? "read" : "write");
  return issue;
}

function issueOf(call: RepoCall): IssueState {
  return allowed(call, found(call.repo.issues.get(Number(call.param("issue_number")))));
}

function labeller({ token, repo }: RepoCall): Account {
  const { account, app } = signedIn(token);
  if (!app && ["none", "read"].includes(roleOf(repo, account))) throw new Refusal(403, "Forbidden");
  return account;
}

function commentToChange(call: RepoCall) {
  const wanted = ({ id }: { id: number }) => id === Number(call.param("comment_id"));
  const issue = allowed(call, found([...call.repo.issues.values()].find(({ comments }) => comments.some(wanted))));
  const comment = found(issue.comments.find(wanted));
  const { account, app } = signedIn(call.token);
  if (!app && account !== comment.author && !canPush(call.repo, account)) throw new Refusal(403, "Forbidden");
  return { issue, comment, account };
}
