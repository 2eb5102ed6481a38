import * as z from "zod";
import type { Oid } from "../primitives.ts";
import { type CheckMode, checkedCommitSchema, checkFields, type PostedCheck, postedCheck } from "./check.ts";
import { readGroupsFromBranches } from "./queue-branches.ts";
import type { Repo } from "./repo.ts";
import { nullOnStatus } from "./retry.ts";
import { allNodes, type Connection, connection, PAGE_INFO } from "./schemas.ts";

export interface MergeGroup {
  readonly commit: Oid;
  /** Its own pull request and all those ahead of it, front first. Null if GitHub does not show them. */
  readonly pulls: readonly number[] | null;
  readonly check: PostedCheck | null;
}

interface QueueEntry {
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

/** The merge groups in a branch's queue, with the pull requests that each holds. The event names none. */
export async function readMergeGroups(repo: Repo, checkMode: CheckMode, branch: string): Promise<MergeGroup[]> {
  // A token that may not read the queue gets an error, or no entries.
  const entries = await nullOnStatus([403, 404], readEntries(repo, checkMode, branch));
  if (!entries?.length) return readGroupsFromBranches(repo, checkMode, branch);
  // Entries at the back of the queue have no merge group yet.
  return entries.flatMap(({ commit, check }, index) =>
    commit === null ? [] : [{ commit, check, pulls: entries.slice(0, index + 1).map(({ number }) => number) }],
  );
}

async function readEntries(repo: Repo, checkMode: CheckMode, branch: string): Promise<QueueEntry[]> {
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
