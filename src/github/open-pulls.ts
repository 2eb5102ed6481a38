import * as z from "zod";
import type { Oid, Time } from "../primitives.ts";
import { type CheckMode, checkedCommitSchema, checkFields, type PostedCheck, postedCheck } from "./check.ts";
import { readReply } from "./replies.ts";
import type { Repo } from "./repo.ts";
import { allNodes, type Connection, connection, PAGE_INFO, time } from "./schemas.ts";

// GitHub's endpoint for the pull requests of a commit finds none from forks, so these functions list all open ones.

const RECENT_FIRST = "states: OPEN, after: $after, orderBy: { field: UPDATED_AT, direction: DESC }";
const VARIABLES = "$owner: String!, $name: String!, $after: String";

export interface OpenHead {
  readonly number: number;
  readonly headRefOid: Oid;
}

export const OPEN_HEADS = `pullRequests(first: 100, ${RECENT_FIRST}) { ${PAGE_INFO} nodes { number headRefOid } }`;
export const openHeadsSchema = connection<OpenHead>(z.object({ number: z.number(), headRefOid: z.string() }));

/** The open pull requests whose head is this commit. Pass `first` if the first page has been read already. */
export async function pullsWithHead(repo: Repo, head: Oid, first?: Connection<OpenHead>): Promise<number[]> {
  const query = `query OpenHeads(${VARIABLES}) { repository(owner: $owner, name: $name) { ${OPEN_HEADS} } }`;
  const schema = z.object({ repository: z.object({ pullRequests: openHeadsSchema }) });
  const readPage = async (after: string | null): Promise<Connection<OpenHead>> =>
    (await repo.graphql(query, { after }, schema)).repository.pullRequests;
  const heads = await allNodes(first ?? (await readPage(null)), readPage);
  return [...new Set(heads.filter((pull) => pull.headRefOid === head).map((pull) => pull.number))];
}

/** The open pull requests from a branch, and any closed one that ended at this commit. */
export async function pullsFromBranch(repo: Repo, owner: string, branch: string, head: Oid): Promise<number[]> {
  const schema = z.array(z.object({ number: z.number(), state: z.string(), head: z.object({ sha: z.string() }) }));
  const pulls = await readReply(
    repo.octokit.rest.pulls.list,
    { ...repo.params, head: `${owner}:${branch}`, state: "all", sort: "updated", direction: "desc", per_page: 30 },
    schema,
  );
  const found = pulls.filter((pull) => pull.state === "open" || pull.head.sha === head).map((pull) => pull.number);
  if (pulls.some((pull) => pull.head.sha === head)) return found;
  // The branch may have been renamed, or, after a review of a fork's pull request, the event may name the wrong owner.
  return [...new Set([...found, ...(await pullsWithHead(repo, head))])];
}

/** Just enough of an open pull request to tell whether it must be judged again. */
export interface PullSummary {
  readonly number: number;
  readonly updatedAt: Time;
  readonly reviewed: boolean;
  readonly queued: boolean;
  /** Its first commit and that commit's parents. */
  readonly roots: readonly Oid[];
  readonly check: PostedCheck | null;
}

const oidSchema = z.object({ oid: z.string() });
const singleCommit = <T>(commit: z.ZodType<T>): z.ZodType<T | undefined> =>
  z.object({ nodes: z.array(z.object({ commit })) }).transform(({ nodes }) => nodes[0]?.commit);

const summarySchema = z.object({
  number: z.number(),
  updatedAt: time,
  headRefOid: z.string(),
  isInMergeQueue: z.boolean(),
  reviews: z.object({ totalCount: z.number() }),
  first: singleCommit(oidSchema.extend({ parents: z.object({ nodes: z.array(oidSchema) }) })),
  last: singleCommit(checkedCommitSchema),
});

export async function readOpenPullSummaries(repo: Repo, checkMode: CheckMode): Promise<PullSummary[]> {
  const query = `query OpenPullSummaries(${VARIABLES}) { viewer { login } repository(owner: $owner, name: $name) {
    pullRequests(first: 50, ${RECENT_FIRST}) { ${PAGE_INFO} nodes {
      number updatedAt headRefOid isInMergeQueue
      reviews(first: 1, states: [APPROVED, CHANGES_REQUESTED]) { totalCount }
      first: commits(first: 1) { nodes { commit { oid parents(first: 2) { nodes { oid } } } } }
      last: commits(last: 1) { nodes { commit { ${checkFields(checkMode)} } } }
    } } } }`;
  const schema = z.object({
    viewer: z.object({ login: z.string() }),
    repository: z.object({ pullRequests: connection(summarySchema) }),
  });
  const readPage = async (after: string | null): Promise<Connection<PullSummary>> => {
    const { viewer, repository } = await repo.graphql(query, { after }, schema);
    const nodes = repository.pullRequests.nodes.map(({ number, updatedAt, first, last, ...pull }) => ({
      number,
      updatedAt,
      reviewed: pull.reviews.totalCount > 0,
      queued: pull.isInMergeQueue,
      roots: first ? [first, ...first.parents.nodes].map(({ oid }) => oid) : [],
      check: last?.oid === pull.headRefOid ? postedCheck(last, viewer.login) : null,
    }));
    return { ...repository.pullRequests, nodes };
  };
  return allNodes(await readPage(null), readPage);
}

/** Uses the simplest request there is, so it may still work when reading the whole pull request fails. */
export async function readHeadAndMerged(
  { octokit, params }: Repo,
  number: number,
): Promise<{ head: Oid; merged: boolean }> {
  const schema = z.object({ head: z.object({ sha: z.string() }), merged: z.boolean().default(false) });
  const pull = await readReply(octokit.rest.pulls.get, { ...params, pull_number: number }, schema);
  return { head: pull.head.sha, merged: pull.merged };
}

export async function readHead(repo: Repo, number: number): Promise<Oid> {
  return (await readHeadAndMerged(repo, number)).head;
}
