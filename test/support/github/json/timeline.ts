import { COPILOT_APP } from "../model/apps.ts";
import type { IssueState, TimelineItem } from "../model/state.ts";
import { iso } from "../model/world.ts";
import { appJson } from "./app.ts";
import { commentJson, sourceIssueJson } from "./issue.ts";
import { apiUrl } from "./repo.ts";
import { nodeId, userJson } from "./user.ts";

export function timelineJson(issue: IssueState, item: TimelineItem): object {
  const core = { actor: userJson(item.actor), created_at: iso(item.at) };
  const event = {
    ...core,
    id: item.id,
    node_id: nodeId(item.type, item.id),
    url: `${apiUrl(issue.repo)}/issues/events/${item.id}`,
    event: item.type
      .replace(/Event$/, "")
      .replace(/\B[A-Z]/g, "_$&")
      .toLowerCase(),
    commit_id: null,
    commit_url: null,
    performed_via_github_app: null,
  };
  switch (item.type) {
    case "IssueComment":
      return { ...core, ...commentJson(issue, item.comment), event: "commented" };
    case "CrossReferencedEvent": {
      const source = { type: "issue", issue: sourceIssueJson(item.source) };
      return { ...core, event: "cross-referenced", updated_at: core.created_at, source };
    }
    case "LabeledEvent":
    case "UnlabeledEvent":
      return { ...event, label: { name: item.label, color: "ededed" } };
    case "AssignedEvent":
      return { ...event, assignee: userJson(item.assignee) };
    case "ReviewRequestedEvent":
    case "ReviewRequestRemovedEvent":
      return { ...event, review_requester: core.actor, requested_reviewer: userJson(item.reviewer) };
    case "ReviewDismissedEvent": {
      const dismissed_review = {
        state: item.previous.toLowerCase(),
        review_id: item.review.id,
        dismissal_message: null,
      };
      return { ...event, dismissed_review };
    }
    case "RenamedTitleEvent":
      return { ...event, event: "renamed", rename: { from: item.from, to: item.to } };
    case "HeadRefForcePushedEvent":
    case "BaseRefForcePushedEvent":
      return { ...event, commit_id: item.after };
    case "CopilotWorkStarted":
      return { ...event, performed_via_github_app: appJson(COPILOT_APP) };
    default:
      return event;
  }
}
