import { simplePullJson } from "../json/pull.ts";
import { reviewJson } from "../json/review.ts";
import { userJson } from "../json/user.ts";
import type { Account } from "../model/accounts.ts";
import { addToTimeline, emit, emitThreadEvent } from "../model/events.ts";
import type { Comment, PullState, Review, ReviewThread } from "../model/state.ts";

export type ReviewText = { commit?: string; body?: string; comments?: { path: string; line: number; body: string }[] };

export function submitReview(pull: PullState, author: Account, state: Review["state"], text: ReviewText = {}): Review {
  const { commit = pull.head, body = "", comments = [] } = text;
  if (author === pull.author && state !== "COMMENTED") {
    throw new Error(`${author.login} cannot approve or request changes on their own pull request`);
  }
  const { world } = pull.repo;
  const review = { id: world.nextId(), author, state, commit, body, at: world.now };
  pull.reviews.push(review);
  for (const { path, line, body } of comments) {
    const comment = { id: world.nextId(), author, body, at: world.now };
    pull.threads.push({ review, path, line, resolved: false, comments: [comment] });
  }
  announceReview(pull, review, author, "submitted");
  return review;
}

/** As on GitHub, a reply also makes a review with no text. */
export function replyInThread(pull: PullState, thread: ReviewThread, author: Account, body: string): Comment {
  const { world } = pull.repo;
  const comment = { id: world.nextId(), author, body, at: world.now };
  thread.comments.push(comment);
  submitReview(pull, author, "COMMENTED");
  return comment;
}

export function dismissReview(pull: PullState, review: Review, actor: Account): void {
  if (review.state === "COMMENTED") throw new Error("A review that only comments cannot be dismissed");
  addToTimeline(pull, actor, { type: "ReviewDismissedEvent", review, previous: review.state });
  review.state = "DISMISSED";
  announceReview(pull, review, actor, "dismissed");
}

/** Those whose review is awaited. A request ends when it is removed, or when its person submits a review. */
export function requestedReviewers({ timeline, reviews }: PullState): Account[] {
  const awaited = new Set<Account>();
  for (const item of timeline) {
    if (item.type === "ReviewRequestRemovedEvent") awaited.delete(item.reviewer);
    if (item.type !== "ReviewRequestedEvent") continue;
    if (reviews.some(({ author, id }) => author === item.reviewer && id > item.id)) awaited.delete(item.reviewer);
    else awaited.add(item.reviewer);
  }
  return [...awaited];
}

export function setReviewRequest(pull: PullState, actor: Account, reviewer: Account, requested: boolean): void {
  if (requestedReviewers(pull).includes(reviewer) === requested) return;
  addToTimeline(pull, actor, { type: requested ? "ReviewRequestedEvent" : "ReviewRequestRemovedEvent", reviewer });
  const action = requested ? "review_requested" : "review_request_removed";
  emitThreadEvent(pull, action, actor, { requested_reviewer: userJson(reviewer) });
}

function announceReview(pull: PullState, review: Review, sender: Account, action: string): void {
  pull.updatedAt = pull.repo.world.now;
  emit(pull.repo, "pull_request_review", sender, {
    action,
    // Webhooks spell the state in lower case; the APIs do not.
    review: { ...reviewJson(pull, review), state: review.state.toLowerCase() },
    pull_request: simplePullJson(pull),
  });
}
