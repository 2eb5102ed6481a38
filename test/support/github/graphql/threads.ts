import { association, pageUrl } from "../json/issue.ts";
import { nodeId } from "../json/user.ts";
import { canPush } from "../model/access.ts";
import { mergeState, reviewDecision } from "../model/merge-state.ts";
import { closedBy, isOpen, isPull, MAX_PULL_COMMITS, pullCommits, pullFiles } from "../model/pulls.ts";
import type { Comment, IssueState, PullState, Review } from "../model/state.ts";
import { iso, isoOrNull } from "../model/world.ts";
import { actorNode } from "./actor.ts";
import { connection, type Paging } from "./connection.ts";
import { commitNode } from "./git-objects.ts";
import { refNode, repositoryNode } from "./repository.ts";
import { type TimelineArgs, timelineItems } from "./timeline.ts";
import { mustRead, type View } from "./view.ts";

export const stateOf = (it: IssueState): string => (isOpen(it) ? "OPEN" : isPull(it) && it.merge ? "MERGED" : "CLOSED");

/** An `Issue` or a `PullRequest`. */
export function threadNode(view: View, issue: IssueState): object {
  mustRead(view, isPull(issue) ? "pull_requests" : "issues");
  const __typename = isPull(issue) ? "PullRequest" : "Issue";
  return {
    __typename,
    ...ids(__typename, issue.id),
    number: issue.number,
    url: pageUrl(issue),
    title: issue.title,
    body: issue.body,
    state: stateOf(issue),
    closed: !isOpen(issue),
    author: actorNode(issue.author),
    createdAt: iso(issue.createdAt),
    updatedAt: iso(issue.updatedAt),
    closedAt: isoOrNull(issue.closedAt),
    lastEditedAt: isoOrNull(issue.editedAt),
    userContentEdits: (paging: Paging) =>
      connection(paging, issue.edits?.toReversed() ?? [], ({ editor, at, body, deletedAt }) => ({
        editor: actorNode(editor),
        editedAt: iso(at),
        deletedAt: isoOrNull(deletedAt),
        diff: deletedAt === undefined ? body : null,
      })),
    repository: () => repositoryNode(view, view.repo),
    labels: (paging: Paging) => connection(paging, issue.labels, (name) => ({ name })),
    comments: (paging: Paging) => connection(paging, issue.comments, (comment) => commentNode(view, issue, comment)),
    timelineItems: (args: TimelineArgs) => timelineItems(view, issue, args),
    ...(isPull(issue) && pullFields(view, issue)),
  };
}

export function commentNode(
  view: View,
  issue: IssueState,
  { id, author, body, at, editedAt, editor }: Comment,
): object {
  return {
    __typename: "IssueComment",
    ...ids("IssueComment", id),
    url: `${pageUrl(issue)}#issuecomment-${id}`,
    body,
    author: actorNode(author),
    editor: actorNode(editor),
    viewerDidAuthor: author === view.token.account,
    createdAt: iso(at),
    publishedAt: iso(at),
    updatedAt: iso(editedAt ?? at),
    lastEditedAt: isoOrNull(editedAt),
  };
}

function pullFields(view: View, pull: PullState): object {
  const { repo, remote, merge } = pull;
  return {
    isDraft: pull.draft,
    mergeStateStatus: () => mergeState(pull),
    reviewDecision: () => reviewDecision(pull),
    merged: Boolean(merge),
    mergedAt: merge ? isoOrNull(pull.closedAt) : null,
    mergedBy: actorNode(merge?.by),
    mergeCommit: () => (merge ? commitNode(view, merge.sha) : null),
    changedFiles: () => pullFiles(pull).length,
    additions: () => pullFiles(pull).reduce((sum, file) => sum + file.additions, 0),
    deletions: () => pullFiles(pull).reduce((sum, file) => sum + file.deletions, 0),
    headRefName: pull.branch,
    headRefOid: pull.head,
    headRef: () => refNode(view, remote, pull.branch),
    headRepository: () => (remote.owner.deleted ? null : repositoryNode(view, remote)),
    headRepositoryOwner: actorNode(remote.owner),
    isCrossRepository: remote !== repo,
    baseRefName: pull.base,
    baseRefOid: pull.baseSha,
    baseRef: () => refNode(view, repo, pull.base),
    isInMergeQueue: repo.queues.get(pull.base)?.some((entry) => entry.pull === pull) ?? false,
    reviews(args: Paging & { states?: string[] }) {
      const { states } = args;
      const reviews = pull.reviews.filter(({ state }) => states?.includes(state) ?? true);
      return connection(args, reviews, (review) => reviewNode(view, review));
    },
    reviewThreads: (paging: Paging) =>
      connection(paging, pull.threads, ({ review, path, line, resolved, comments }) => ({
        isResolved: resolved,
        path,
        line,
        originalLine: line,
        comments: (inner: Paging) =>
          connection(inner, comments, (comment) => ({
            ...commentNode(view, pull, comment),
            __typename: "PullRequestReviewComment",
            pullRequestReview: () => reviewNode(view, review),
          })),
      })),
    commits(paging: Paging) {
      const all = pullCommits(pull);
      const node = (oid: string) => ({ commit: () => commitNode(view, oid) });
      return connection(paging, all.slice(0, MAX_PULL_COMMITS), node, all.length);
    },
    closingIssuesReferences: (paging: Paging) => connection(paging, closedBy(pull), (issue) => threadNode(view, issue)),
  };
}

export function reviewNode(view: View, { id, author, state, commit, body, at, editedAt }: Review): object {
  return {
    ...ids("PullRequestReview", id),
    state,
    body,
    lastEditedAt: isoOrNull(editedAt),
    createdAt: iso(at),
    submittedAt: iso(at),
    publishedAt: iso(at),
    author: actorNode(author),
    authorAssociation: association(view.repo, author),
    authorCanPushToRepository: canPush(view.repo, author),
    commit: () => commitNode(view, commit),
  };
}

function ids(type: string, id: number): object {
  return { id: nodeId(type, id), databaseId: id, fullDatabaseId: String(id) };
}
