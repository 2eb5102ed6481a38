import * as z from "zod";
import type { Oid } from "../primitives.ts";
import { readReply } from "./replies.ts";
import type { Repo } from "./repo.ts";
import { nullOnStatus } from "./retry.ts";

export const OUTCOMES_BRANCH = "swarmgate/outcomes";

/** The GraphQL field for the branch's tip. Other queries include it, which saves a request. */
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
  { octokit, params }: Repo,
  tip: Oid | null,
  path: string,
  content: string,
  message: string,
): Promise<boolean> {
  const { git } = octokit.rest;
  const shaSchema = z.object({ sha: z.string() });
  const tree = await readReply(
    git.createTree,
    { ...params, tree: [{ path, mode: "100644", type: "blob", content }] },
    shaSchema,
  );
  const { sha } = await readReply(
    git.createCommit,
    { ...params, message, tree: tree.sha, parents: tip ? [tip] : [] },
    shaSchema,
  );
  const moved = tip
    ? readReply(git.updateRef, { ...params, ref: `heads/${OUTCOMES_BRANCH}`, sha, force: false }, z.object({}))
    : readReply(git.createRef, { ...params, ref: `refs/heads/${OUTCOMES_BRANCH}`, sha }, z.object({}));
  return (await nullOnStatus([409, 422], moved)) !== null;
}
