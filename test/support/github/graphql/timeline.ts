import { nodeId } from "../json/user.ts";
import { closedBy } from "../model/pulls.ts";
import type { IssueState, TimelineItem } from "../model/state.ts";
import { iso } from "../model/world.ts";
import { actorNode } from "./actor.ts";
import { connection, type Paging } from "./connection.ts";
import { commitNode } from "./git-objects.ts";
import { commentNode, reviewNode, threadNode } from "./threads.ts";
import type { View } from "./view.ts";

export type TimelineArgs = Paging & { itemTypes?: string[] };

const KEPT = `LABELED_EVENT UNLABELED_EVENT ASSIGNED_EVENT ISSUE_COMMENT COMMENT_DELETED_EVENT CROSS_REFERENCED_EVENT
  RENAMED_TITLE_EVENT BASE_REF_CHANGED_EVENT AUTOMATIC_BASE_CHANGE_SUCCEEDED_EVENT HEAD_REF_FORCE_PUSHED_EVENT
  BASE_REF_FORCE_PUSHED_EVENT CLOSED_EVENT REOPENED_EVENT MERGED_EVENT READY_FOR_REVIEW_EVENT
  CONVERT_TO_DRAFT_EVENT REVIEW_DISMISSED_EVENT REVIEW_REQUESTED_EVENT REVIEW_REQUEST_REMOVED_EVENT`.split(/\s+/);

export function timelineItems(view: View, issue: IssueState, args: TimelineArgs): object {
  const { itemTypes } = args;
  if (!itemTypes) throw new Error("timelineItems without itemTypes is not implemented");
  const missing = itemTypes.find((type) => !KEPT.includes(type));
  if (missing) throw new Error(`the timeline item ${missing} is not implemented`);
  const items = issue.timeline.filter(({ type }) => itemTypes.includes(type.replace(/\B[A-Z]/g, "_$&").toUpperCase()));
  const node = (item: TimelineItem) => ({
    __typename: item.type,
    id: nodeId(item.type, item.id),
    actor: actorNode(item.actor),
    createdAt: iso(item.at),
    ...details(view, issue, item),
  });
  // On this connection `totalCount` ignores `itemTypes`.
  return { ...connection(args, items, node, issue.timeline.length), filteredCount: items.length };
}

function details(view: View, issue: IssueState, item: TimelineItem): object {
  switch (item.type) {
    case "LabeledEvent":
    case "UnlabeledEvent":
      return { label: { name: item.label } };
    case "AssignedEvent":
      return { assignee: actorNode(item.assignee) };
    case "ReviewRequestedEvent":
    case "ReviewRequestRemovedEvent":
      return { requestedReviewer: actorNode(item.reviewer) };
    case "IssueComment":
      return commentNode(view, issue, item.comment);
    case "CommentDeletedEvent":
      return { deletedCommentAuthor: actorNode(item.author) };
    case "CrossReferencedEvent":
      return {
        source: () => threadNode(view, item.source),
        target: () => threadNode(view, issue),
        referencedAt: iso(item.at),
        isCrossRepository: false,
        willCloseTarget: closedBy(item.source).includes(issue),
      };
    case "ReviewDismissedEvent":
      return { previousReviewState: item.previous, review: () => reviewNode(view, item.review) };
    case "RenamedTitleEvent":
      return { previousTitle: item.from, currentTitle: item.to };
    case "BaseRefChangedEvent":
      return { previousRefName: item.from, currentRefName: item.to };
    case "AutomaticBaseChangeSucceededEvent":
      return { oldBase: item.from, newBase: item.to };
    case "HeadRefForcePushedEvent":
    case "BaseRefForcePushedEvent":
      return { beforeCommit: () => commitNode(view, item.before), afterCommit: () => commitNode(view, item.after) };
    default:
      return {};
  }
}
