// The pull requests that a pull request's work may have come from.
import * as z from "zod";
import type { OtherPull } from "../gate/facts.ts";
import type { Oid } from "../primitives.ts";
import type { Repo } from "./repo.ts";
import { ACTOR, actor, time } from "./schemas.ts";

const NODES = `nodes { number author ${ACTOR} createdAt closedAt headRefName headRefOid isCrossRepository mergeCommit { oid }
  repository { nameWithOwner } closingIssuesReferences(first: 20) { nodes { number repository { nameWithOwner } } } }`;

const numbered = z.object({ number: z.number(), repository: z.object({ nameWithOwner: z.string() }) });

const node = numbered.extend({
  author: actor,
  createdAt: time,
  closedAt: time.nullable(),
  headRefName: z.string(),
  headRefOid: z.string(),
  isCrossRepository: z.boolean(),
  mergeCommit: z.object({ oid: z.string() }).nullable(),
  closingIssuesReferences: z.object({ nodes: z.array(numbered.nullable()) }),
});
const list = z.object({ nodes: z.array(node) });

function isIn(repo: Repo, { repository }: z.output<typeof numbered>): boolean {
  return repository.nameWithOwner.toLowerCase() === repo.fullName.toLowerCase();
}

function toOtherPull(repo: Repo, pull: z.output<typeof node>): OtherPull {
  return {
    number: pull.number,
    author: pull.author,
    openedAt: pull.createdAt,
    closedAt: pull.closedAt,
    branch: pull.headRefName,
    head: pull.headRefOid,
    mergeCommit: pull.mergeCommit?.oid ?? null,
    issues: pull.closingIssuesReferences.nodes.flatMap((issue) => (issue && isIn(repo, issue) ? [issue.number] : [])),
  };
}

/** The latest pull requests from a branch of this repository, oldest first. A fork's branch of that name is another. */
export async function readPullsFromBranch(repo: Repo, branch: string): Promise<OtherPull[]> {
  const query = `query PullsFromBranch($owner: String!, $name: String!, $branch: String!) {
    repository(owner: $owner, name: $name) {
      pullRequests(headRefName: $branch, first: 100, orderBy: { field: CREATED_AT, direction: DESC }) { ${NODES} } } }`;
  const { repository } = await repo.graphql(
    query,
    { branch },
    z.object({ repository: z.object({ pullRequests: list }) }),
  );
  return repository.pullRequests.nodes
    .filter(({ isCrossRepository }) => !isCrossRepository)
    .map((pull) => toOtherPull(repo, pull))
    .reverse();
}

/** GitHub names open and merged pull requests here, and not those that were closed unmerged. */
export async function readPullsWithCommit(repo: Repo, oid: Oid): Promise<OtherPull[]> {
  const query = `query PullsWithCommit($owner: String!, $name: String!, $oid: GitObjectID!) {
    repository(owner: $owner, name: $name) {
      object(oid: $oid) { ... on Commit { associatedPullRequests(first: 10) { ${NODES} } } } } }`;
  const commit = z.object({ associatedPullRequests: list.nullable() }).nullable();
  const { repository } = await repo.graphql(query, { oid }, z.object({ repository: z.object({ object: commit }) }));
  const pulls = repository.object?.associatedPullRequests?.nodes ?? [];
  return pulls.filter((pull) => isIn(repo, pull)).map((pull) => toOtherPull(repo, pull));
}
