import type { Comment, PullState, Review, ReviewThread, Suggestion } from "../model/state.ts";
import { iso } from "../model/world.ts";
import { association, pageUrl, pullUrl } from "./issue.ts";
import { nodeId, userOrNull } from "./user.ts";

export function reviewJson(pull: PullState, { id, author, state, commit, body, at }: Review) {
  const page = `${pageUrl(pull)}#pullrequestreview-${id}`;
  return {
    id,
    node_id: nodeId("PullRequestReview", id),
    user: userOrNull(author),
    author_association: association(pull.repo, author),
    body,
    state,
    commit_id: commit,
    submitted_at: iso(at),
    html_url: page,
    pull_request_url: pullUrl(pull),
    _links: { html: { href: page }, pull_request: { href: pullUrl(pull) } },
  };
}

/** A suggestion spans the whole file. */
export function suggestionJson(pull: PullState, { id, review, commit, path, old, content }: Suggestion) {
  const { user, author_association, html_url, pull_request_url, _links } = reviewJson(pull, review);
  const lines = old.replace(/\n$/, "").split("\n");
  const start = lines.length > 1 ? 1 : null;
  const url = `${pull_request_url}/comments/${id}`;
  return {
    id,
    node_id: nodeId("PullRequestReviewComment", id),
    pull_request_review_id: review.id,
    user,
    author_association,
    body: ["```suggestion", content.replace(/\n$/, ""), "```"].join("\n"),
    path,
    diff_hunk: [`@@ -0,0 +1,${lines.length} @@`, ...lines.map((line) => `+${line}`)].join("\n"),
    commit_id: commit,
    original_commit_id: commit,
    side: "RIGHT",
    start_line: start,
    original_start_line: start,
    line: lines.length,
    original_line: lines.length,
    created_at: iso(review.at),
    updated_at: iso(review.at),
    url,
    html_url,
    pull_request_url,
    _links: { ..._links, self: { href: url } },
  };
}

export function inlineCommentJson(pull: PullState, thread: ReviewThread, { id, author, body }: Comment) {
  const { review, path, line, comments } = thread;
  const first = comments[0]?.id;
  const whole = suggestionJson(pull, { id, review, commit: review.commit, path, old: "", content: "" });
  const by = { user: userOrNull(author), author_association: association(pull.repo, author) };
  return { ...whole, ...by, body, line, original_line: line, ...(id !== first && { in_reply_to_id: first }) };
}
