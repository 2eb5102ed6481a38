import type { Account } from "../model/accounts.ts";
import { isOpen, isPull } from "../model/pulls.ts";
import type { Comment, IssueState, RepoState } from "../model/state.ts";
import { iso, isoOrNull } from "../model/world.ts";
import { apiUrl, repoJson, webUrl } from "./repo.ts";
import { links, nodeId, userJson, userOrNull } from "./user.ts";

export const issueUrl = ({ repo, number }: IssueState): string => `${apiUrl(repo)}/issues/${number}`;
export const pullUrl = ({ repo, number }: IssueState): string => `${apiUrl(repo)}/pulls/${number}`;
export const pageUrl = (it: IssueState): string => `${webUrl(it.repo)}/${isPull(it) ? "pull" : "issues"}/${it.number}`;

/** The association does not show permission: an account with read access is a collaborator too. */
export const association = (repo: RepoState, account: Account): string =>
  repo.roles.has(account) ? "COLLABORATOR" : "NONE";

export function labelJson(repo: RepoState, name: string) {
  return {
    id: Buffer.from(name).reduce((hash, byte) => (hash * 31 + byte) % 2 ** 31, repo.id),
    node_id: nodeId("Label", name),
    url: `${apiUrl(repo)}/labels/${encodeURIComponent(name)}`,
    name,
    description: "",
    color: "ededed",
    default: false,
    archived_at: null,
    archived_by: null,
  };
}

/** What an issue and a pull request have in common. */
export function threadJson(issue: IssueState) {
  return {
    id: issue.id,
    node_id: nodeId(isPull(issue) ? "PullRequest" : "Issue", issue.id),
    number: issue.number,
    title: issue.title,
    body: issue.body || null,
    state: isOpen(issue) ? "open" : "closed",
    locked: false,
    user: userJson(issue.author),
    author_association: association(issue.repo, issue.author),
    labels: issue.labels.map((name) => labelJson(issue.repo, name)),
    assignee: userOrNull(issue.assignees[0]),
    assignees: issue.assignees.map(userJson),
    milestone: null,
    created_at: iso(issue.createdAt),
    updated_at: iso(issue.updatedAt),
    closed_at: isoOrNull(issue.closedAt),
    html_url: pageUrl(issue),
    comments_url: `${issueUrl(issue)}/comments`,
  };
}

export function issueJson(issue: IssueState) {
  const page = pageUrl(issue);
  return {
    ...threadJson(issue),
    comments: issue.comments.length,
    url: issueUrl(issue),
    repository_url: apiUrl(issue.repo),
    ...links(issueUrl(issue), "events labels"),
    ...(isPull(issue) && {
      draft: issue.draft,
      pull_request: { url: pullUrl(issue), html_url: page, diff_url: `${page}.diff`, patch_url: `${page}.patch` },
    }),
  };
}

export const sourceIssueJson = (issue: IssueState) => ({ ...issueJson(issue), repository: repoJson(issue.repo) });

export function commentJson(issue: IssueState, { id, author, body, at, editedAt }: Comment) {
  return {
    id,
    node_id: nodeId("IssueComment", id),
    body,
    user: userJson(author),
    author_association: association(issue.repo, author),
    created_at: iso(at),
    updated_at: iso(editedAt ?? at),
    url: `${apiUrl(issue.repo)}/issues/comments/${id}`,
    html_url: `${pageUrl(issue)}#issuecomment-${id}`,
    issue_url: issueUrl(issue),
  };
}
