import * as z from "zod";
import type { Oid } from "../primitives.ts";
import { nullOnStatus, type Repo } from "./repo.ts";

export const OUTCOMES_BRANCH = "swarmgate/outcomes";

/** A field of a repository, to ride along with another query. */
export const OUTCOMES_TIP = `outcomes: object(expression: "refs/heads/${OUTCOMES_BRANCH}") { oid }`;
export const outcomesTipSchema = z
  .object({ oid: z.string() })
  .nullable()
  .transform((commit) => commit?.oid ?? null);

export async function readOutcomesTip(repo: Repo): Promise<Oid | null> {
  const query = `query Outcomes($owner: String!, $name: String!) { repository(owner: $owner, name: $name) { ${OUTCOMES_TIP} } }`;
  return (await repo.graphql(query, {}, z.object({ repository: z.object({ outcomes: outcomesTipSchema }) }))).repository
    .outcomes;
}

/** Commits one file on top of `tip`. False if somebody else moved the branch first. */
export async function commitOutcomes(
  repo: Repo,
  tip: Oid | null,
  path: string,
  content: string,
  message: string,
): Promise<boolean> {
  const made = z.object({ sha: z.string() });
  const entries = [{ path, mode: "100644", type: "blob", content }];
  const tree = await repo.rest("POST /repos/{owner}/{repo}/git/trees", { tree: entries }, made);
  const { sha } = await repo.rest(
    "POST /repos/{owner}/{repo}/git/commits",
    { message, tree: tree.sha, parents: tip ? [tip] : [] },
    made,
  );
  const moved = tip
    ? repo.rest(
        "PATCH /repos/{owner}/{repo}/git/refs/{ref}",
        { ref: `heads/${OUTCOMES_BRANCH}`, sha, force: false },
        z.object({}),
      )
    : repo.rest("POST /repos/{owner}/{repo}/git/refs", { ref: `refs/heads/${OUTCOMES_BRANCH}`, sha }, z.object({}));
  return (await nullOnStatus([409, 422], moved)) !== null;
}
