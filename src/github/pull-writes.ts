import * as z from "zod";
import { isBot } from "../config/accounts.ts";
import type { Oid } from "../primitives.ts";
import { nullOnStatus, type Repo } from "./repo.ts";
import { GitHubError } from "./retry.ts";
import { user } from "./scalars.ts";

// What Swarmgate writes as an author and as a reviewer. It never approves and never merges.

const PULLS = "/repos/{owner}/{repo}/pulls";
const pullSchema = z.object({ number: z.number(), node_id: z.string(), draft: z.boolean().default(false), user });

interface Proposal {
  readonly head: string;
  readonly base: string;
  readonly title: string;
  readonly body: string;
  readonly draft: boolean;
  readonly labels: readonly string[];
}

/** Opens the branch's pull request, or updates it. Null if the repository does not let Actions open one. */
export async function upsertPull(repo: Repo, { labels, ...proposal }: Proposal): Promise<number | null> {
  const [open] = await repo.rest(
    `GET ${PULLS}`,
    { head: `${repo.owner}:${proposal.head}`, state: "open" },
    z.array(pullSchema),
  );
  // One that a person opened keeps their text, and stays a draft for as long as they like.
  if (open?.user && isBot(open.user)) {
    await repo.rest(`PATCH ${PULLS}/{pull_number}`, { pull_number: open.number, body: proposal.body }, z.unknown());
    const ready =
      "mutation Ready($id: ID!) { markPullRequestReadyForReview(input: { pullRequestId: $id }) { clientMutationId } }";
    if (open.draft && !proposal.draft) await repo.graphql(ready, { id: open.node_id }, z.unknown());
  }
  const pull =
    open ??
    (await repo.rest(`POST ${PULLS}`, proposal, pullSchema).catch((error: unknown) => {
      if (error instanceof GitHubError && error.status === 403 && /not permitted to create/i.test(error.message))
        return null;
      throw error;
    }));
  if (pull && labels.length > 0) {
    await repo.rest(
      "POST /repos/{owner}/{repo}/issues/{issue_number}/labels",
      { issue_number: pull.number, labels },
      z.unknown(),
    );
  }
  return pull?.number ?? null;
}

export interface NewReview {
  readonly body: string;
  readonly comments: readonly { readonly path: string; readonly line: number; readonly body: string }[];
}

/** False if GitHub finds a comment's line outside the diff; then nothing is posted. */
export async function postReview(
  repo: Repo,
  number: number,
  commit: Oid,
  { body, comments }: NewReview,
): Promise<boolean> {
  const review = {
    commit_id: commit,
    event: "COMMENT",
    body,
    comments: comments.map((one) => ({ ...one, side: "RIGHT" })),
  };
  const posted = repo.rest(`POST ${PULLS}/{pull_number}/reviews`, { pull_number: number, ...review }, z.object({}));
  return (await nullOnStatus(comments.length > 0 ? [422] : [], posted)) !== null;
}

/** Whether a bot has posted a review that holds this marker. */
export async function hasReview(repo: Repo, number: number, marker: string): Promise<boolean> {
  const schema = z.array(z.object({ user, body: z.string().nullable() }));
  const reviews = await repo.all(`GET ${PULLS}/{pull_number}/reviews`, { pull_number: number }, schema);
  return reviews.some(({ user: by, body }) => by !== null && isBot(by) && body?.includes(marker));
}

/** Each changed file's patch, where GitHub gives one. */
export async function readPullPatches(repo: Repo, number: number): Promise<Map<string, string>> {
  const schema = z.array(z.object({ filename: z.string(), patch: z.string().default("") }));
  const files = await repo.all(`GET ${PULLS}/{pull_number}/files`, { pull_number: number }, schema);
  return new Map(files.map(({ filename, patch }) => [filename, patch]));
}

/** Whether any pull request, open or ended, has this branch as its base. */
export async function isBaseBranch(repo: Repo, base: string): Promise<boolean> {
  return (await repo.rest(`GET ${PULLS}`, { base, state: "all", per_page: 1 }, z.array(z.unknown()))).length > 0;
}
