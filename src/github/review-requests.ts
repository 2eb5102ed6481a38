import * as z from "zod";
import type { Login } from "../primitives.ts";
import type { Repo } from "./repo.ts";
import { ACTOR, actor } from "./schemas.ts";

/** Everything that has happened about reviews of a pull request. Unlike a comment, nobody can edit this record. */
export interface ReviewRequests {
  /** `of` is null for a team. Requests that were answered or removed since are included. */
  readonly requests: readonly { readonly by: Login | null; readonly of: Login | null }[];
  /** Everyone who has reviewed, even if only with a comment. */
  readonly reviewedBy: readonly (Login | null)[];
  /** There are more requests or reviews than were read. */
  readonly cutShort: boolean;
}

const QUERY = `query ReviewRequests($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    timelineItems(first: 100, itemTypes: [REVIEW_REQUESTED_EVENT]) { pageInfo { hasNextPage } nodes {
      ... on ReviewRequestedEvent { actor ${ACTOR} requestedReviewer { ... on User { login } } } } }
    reviews(first: 100) { pageInfo { hasNextPage } nodes { author ${ACTOR} } }
  } } }`;

const pageInfo = z.object({ hasNextPage: z.boolean() });
const request = z.object({ actor, requestedReviewer: z.object({ login: z.string().optional() }).nullable() });
const replySchema = z.object({
  repository: z.object({
    pullRequest: z.object({
      timelineItems: z.object({ pageInfo, nodes: z.array(request) }),
      reviews: z.object({ pageInfo, nodes: z.array(z.object({ author: actor })) }),
    }),
  }),
});

export async function readReviewRequests(repo: Repo, number: number): Promise<ReviewRequests> {
  const { timelineItems, reviews } = (await repo.graphql(QUERY, { number }, replySchema)).repository.pullRequest;
  return {
    requests: timelineItems.nodes.map((event) => ({ by: event.actor, of: event.requestedReviewer?.login ?? null })),
    reviewedBy: reviews.nodes.map(({ author }) => author),
    cutShort: timelineItems.pageInfo.hasNextPage || reviews.pageInfo.hasNextPage,
  };
}

export async function requestReviews(
  { octokit, params }: Repo,
  number: number,
  logins: readonly Login[],
): Promise<void> {
  await octokit.rest.pulls.requestReviewers({ ...params, pull_number: number, reviewers: [...logins] });
}
