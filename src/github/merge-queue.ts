import * as z from "zod";
import type { Oid } from "../primitives.ts";
import { type CheckMode, checkedCommitSchema, checkFields, type PostedCheck, postedCheck } from "./check.ts";
import type { Repo } from "./repo.ts";
import { allNodes, type Connection, connection, PAGE_INFO } from "./schemas.ts";

export interface QueueEntry {
  readonly position: number;
  readonly number: number;
  /** The merge group's commit, once GitHub has built it. */
  readonly commit: Oid | null;
  readonly check: PostedCheck | null;
}

const entrySchema = z.object({
  position: z.number(),
  pullRequest: z.object({ number: z.number() }),
  headCommit: checkedCommitSchema.nullable(),
});

const queueSchema = z.object({
  viewer: z.object({ login: z.string() }),
  repository: z.object({ mergeQueue: z.object({ entries: connection(entrySchema) }).nullable() }),
});

/** A branch's merge queue, front first. It tells which pull requests a merge group holds, which the event does not. */
export async function readMergeQueue(repo: Repo, checkMode: CheckMode, branch: string): Promise<QueueEntry[]> {
  const query = `query Queue($owner: String!, $name: String!, $branch: String!, $after: String) { viewer { login }
    repository(owner: $owner, name: $name) { mergeQueue(branch: $branch) { entries(first: 50, after: $after) {
      ${PAGE_INFO} nodes { position pullRequest { number } headCommit { ${checkFields(checkMode)} } } } } } }`;
  const readPage = async (after: string | null): Promise<Connection<QueueEntry>> => {
    const { viewer, repository } = await repo.graphql(query, { branch, after }, queueSchema);
    const entries = repository.mergeQueue?.entries;
    return {
      pageInfo: entries?.pageInfo ?? { hasNextPage: false, endCursor: null },
      nodes: (entries?.nodes ?? []).map(({ position, pullRequest, headCommit }) => ({
        position,
        number: pullRequest.number,
        commit: headCommit?.oid ?? null,
        check: headCommit && postedCheck(headCommit, viewer.login),
      })),
    };
  };
  return (await allNodes(await readPage(null), readPage)).toSorted((a, b) => a.position - b.position);
}
