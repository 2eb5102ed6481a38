import * as z from "zod";
import { ORGANISATION_REPOSITORY } from "../config/config.ts";
import type { Review } from "../gate/facts.ts";
import type { Login, Oid, Time } from "../primitives.ts";
import type { Repo } from "./repo.ts";
import { ACTOR, actor, allNodes, type Connection, connection, PAGE_INFO, time } from "./schemas.ts";

export interface MergedPull {
  readonly number: number;
  readonly title: string;
  readonly url: string;
  readonly author: Login | null;
  readonly baseRefName: string;
  readonly headRefOid: Oid;
  readonly updatedAt: Time;
  readonly mergedAt: Time;
  readonly mergedBy: Login | null;
  readonly mergeCommit: { readonly oid: Oid } | null;
}

const mergedPull = z.object({
  number: z.number(),
  title: z.string(),
  url: z.string(),
  author: actor,
  baseRefName: z.string(),
  headRefOid: z.string(),
  updatedAt: time,
  mergedAt: time,
  mergedBy: actor,
  mergeCommit: z.object({ oid: z.string() }).nullable(),
});

/**
 * One page of the merged pull requests, most recently updated first. GitHub cannot sort them by the time of the merge,
 * and its search stops at 1,000 results.
 */
export async function readMergedPulls(repo: Repo, after: string | null): Promise<Connection<MergedPull>> {
  const query = `query MergedPulls($owner: String!, $name: String!, $after: String) { repository(owner: $owner, name: $name) {
    pullRequests(first: 100, after: $after, states: MERGED, orderBy: { field: UPDATED_AT, direction: DESC }) { ${PAGE_INFO}
      nodes { number title url author ${ACTOR} baseRefName headRefOid updatedAt mergedAt mergedBy ${ACTOR} mergeCommit { oid } }
    } } }`;
  const schema = z.object({ repository: z.object({ pullRequests: connection(mergedPull) }) });
  return (await repo.graphql(query, { after }, schema)).repository.pullRequests;
}

export interface Dismissal {
  readonly at: Time;
  /** The review as it was before. Null if GitHub no longer has it, or if it only commented. */
  readonly review: Pick<Review, "by" | "at" | "state"> | null;
}

const dismissal = z
  .object({
    createdAt: time,
    previousReviewState: z.string(),
    review: z.object({ author: actor, submittedAt: time }).nullable(),
  })
  .transform(({ createdAt: at, previousReviewState, review }): Dismissal => {
    const state = previousReviewState.toLowerCase();
    const decides = state === "approved" || state === "changes_requested";
    return { at, review: review && decides ? { by: review.author, at: review.submittedAt, state } : null };
  });

/** A dismissed review shows neither what it said nor when it was dismissed. The timeline does. */
export async function readDismissals(repo: Repo, number: number): Promise<Dismissal[]> {
  const query = `query Dismissals($owner: String!, $name: String!, $number: Int!, $after: String) {
    repository(owner: $owner, name: $name) { pullRequest(number: $number) {
      timelineItems(first: 100, after: $after, itemTypes: [REVIEW_DISMISSED_EVENT]) { ${PAGE_INFO} nodes {
        ... on ReviewDismissedEvent { createdAt previousReviewState review { submittedAt author ${ACTOR} } } } } } } }`;
  const schema = z.object({
    repository: z.object({ pullRequest: z.object({ timelineItems: connection(dismissal) }) }),
  });
  const readPage = async (after: string | null): Promise<Connection<Dismissal>> =>
    (await repo.graphql(query, { number, after }, schema)).repository.pullRequest.timelineItems;
  return allNodes(await readPage(null), readPage);
}

export interface Branch {
  readonly name: string;
  readonly tip: Oid;
}

/** The default branch of the owner's `.github` repository. Null if there is none that the token may see. */
export async function readOrganisationBranch(repo: Repo): Promise<Branch | null> {
  const query = `query OrganisationBranch($owner: String!, $name: String!) {
    optional: repository(owner: $owner, name: $name) { defaultBranchRef { name target { oid } } } }`;
  const ref = z.object({ name: z.string(), target: z.object({ oid: z.string() }) });
  const schema = z.object({ optional: z.object({ defaultBranchRef: ref.nullable() }).nullable() });
  const branch = (await repo.graphql(query, { name: ORGANISATION_REPOSITORY }, schema)).optional?.defaultBranchRef;
  return branch ? { name: branch.name, tip: branch.target.oid } : null;
}
