import * as z from "zod";
import type { Oid, Time } from "../primitives.ts";
import { type CheckMode, checkedCommitSchema, checkFields, type PostedCheck, postedCheck } from "./check.ts";
import type { Repo } from "./repo.ts";
import { allNodes, type Connection, connection, PAGE_INFO, time } from "./scalars.ts";

// GitHub's look-up from a commit to its pull requests is empty for forks, so these read the list of all open ones.

const RECENT_FIRST = "states: OPEN, after: $after, orderBy: { field: UPDATED_AT, direction: DESC }";
const VARIABLES = "$owner: String!, $name: String!, $after: String";

export interface OpenHead {
  readonly number: number;
  readonly headRefOid: Oid;
}

export const OPEN_HEADS = `pullRequests(first: 100, ${RECENT_FIRST}) { ${PAGE_INFO} nodes { number headRefOid } }`;
export const openHeadsSchema = connection<OpenHead>(z.object({ number: z.number(), headRefOid: z.string() }));

/** The open pull requests whose head is this commit. `first` is the first page, if it is at hand. */
export async function pullsWithHead(repo: Repo, head: Oid, first?: Connection<OpenHead>): Promise<number[]> {
  const query = `query OpenHeads(${VARIABLES}) { repository(owner: $owner, name: $name) { ${OPEN_HEADS} } }`;
  const schema = z.object({ repository: z.object({ pullRequests: openHeadsSchema }) });
  const page = async (after: string | null): Promise<Connection<OpenHead>> =>
    (await repo.graphql(query, { after }, schema)).repository.pullRequests;
  const heads = await allNodes(first ?? (await page(null)), page);
  return [...new Set(heads.filter((pull) => pull.headRefOid === head).map((pull) => pull.number))];
}

/** The open pull requests from a branch, and any closed one that ended at this commit. */
export async function pullsFromBranch(repo: Repo, owner: string, branch: string, head: Oid): Promise<number[]> {
  const schema = z.array(z.object({ number: z.number(), state: z.string(), head: z.object({ sha: z.string() }) }));
  const params = { head: `${owner}:${branch}`, state: "all", sort: "updated", direction: "desc", per_page: 30 };
  const pulls = await repo.rest("GET /repos/{owner}/{repo}/pulls", params, schema);
  const found = pulls.filter((pull) => pull.state === "open" || pull.head.sha === head).map((pull) => pull.number);
  if (pulls.some((pull) => pull.head.sha === head)) return found;
  // GitHub does not promise which repository a review's run names for a fork, and a branch can be renamed.
  return [...new Set([...found, ...(await pullsWithHead(repo, head))])];
}

/** Just enough of an open pull request to tell whether it needs a closer look. */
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
const commitsOf = <T>(commit: z.ZodType<T>): z.ZodType<T | undefined> =>
  z.object({ nodes: z.array(z.object({ commit })) }).transform(({ nodes }) => nodes[0]?.commit);

const glanceSchema = z.object({
  number: z.number(),
  updatedAt: time,
  headRefOid: z.string(),
  isInMergeQueue: z.boolean(),
  reviews: z.object({ totalCount: z.number() }),
  first: commitsOf(oidSchema.extend({ parents: z.object({ nodes: z.array(oidSchema) }) })),
  last: commitsOf(checkedCommitSchema),
});

export async function readOpenPullSummaries(repo: Repo, voice: CheckMode): Promise<PullSummary[]> {
  const query = `query Glance(${VARIABLES}) { viewer { login } repository(owner: $owner, name: $name) {
    pullRequests(first: 50, ${RECENT_FIRST}) { ${PAGE_INFO} nodes {
      number updatedAt headRefOid isInMergeQueue
      reviews(first: 1, states: [APPROVED, CHANGES_REQUESTED]) { totalCount }
      first: commits(first: 1) { nodes { commit { oid parents(first: 2) { nodes { oid } } } } }
      last: commits(last: 1) { nodes { commit { ${checkFields(voice)} } } }
    } } } }`;
  const schema = z.object({
    viewer: z.object({ login: z.string() }),
    repository: z.object({ pullRequests: connection(glanceSchema) }),
  });
  const page = async (after: string | null): Promise<Connection<PullSummary>> => {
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
  return allNodes(await page(null), page);
}

/** By the simplest request, for when nothing else can be read. */
export async function readHeadAndMerged(repo: Repo, number: number): Promise<{ head: Oid; merged: boolean }> {
  const schema = z.object({ head: z.object({ sha: z.string() }), merged: z.boolean().default(false) });
  const pull = await repo.rest("GET /repos/{owner}/{repo}/pulls/{pull_number}", { pull_number: number }, schema);
  return { head: pull.head.sha, merged: pull.merged };
}

export async function headOf(repo: Repo, number: number): Promise<Oid> {
  return (await readHeadAndMerged(repo, number)).head;
}
