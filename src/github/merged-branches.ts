import * as z from "zod";
import type { Time } from "../primitives.ts";
import type { Repo } from "./repo.ts";
import { allNodes, type Connection, connection, PAGE_INFO, time } from "./schemas.ts";

const mergedBranch = z.object({
  number: z.number(),
  headRefName: z.string(),
  isCrossRepository: z.boolean(),
  updatedAt: time,
  mergedAt: time,
});

export type MergedBranch = z.output<typeof mergedBranch>;

/** The pull requests from this repository's own branches that were merged since a time. */
export async function readMergedBranches(repo: Repo, since: Time): Promise<MergedBranch[]> {
  const query = `query MergedBranches($owner: String!, $name: String!, $after: String) { repository(owner: $owner, name: $name) {
    pullRequests(first: 100, after: $after, states: MERGED, orderBy: { field: UPDATED_AT, direction: DESC }) { ${PAGE_INFO}
      nodes { number headRefName isCrossRepository updatedAt mergedAt } } } }`;
  const schema = z.object({ repository: z.object({ pullRequests: connection(mergedBranch) }) });
  const readPage = async (after: string | null): Promise<Connection<MergedBranch>> => {
    const page = (await repo.graphql(query, { after }, schema)).repository.pullRequests;
    // A merge updates its pull request, so no later page can hold one that was merged in time.
    const isPastSince = page.nodes.some(({ updatedAt }) => updatedAt < since);
    return isPastSince ? { ...page, pageInfo: { ...page.pageInfo, hasNextPage: false } } : page;
  };
  const pulls = await allNodes(await readPage(null), readPage);
  return pulls.filter(({ isCrossRepository, mergedAt }) => !isCrossRepository && mergedAt >= since);
}
