import * as z from "zod";
import { isBot } from "../config/accounts.ts";
import type { Oid } from "../primitives.ts";
import { readAllPages, readReply } from "./replies.ts";
import type { Repo } from "./repo.ts";
import { GitHubError, nullOnStatus } from "./retry.ts";
import { user } from "./schemas.ts";

// What Swarmgate writes as an author and as a reviewer. It never approves and never merges.

const pullSchema = z.object({ number: z.number(), node_id: z.string(), draft: z.boolean().default(false), user });

interface NewPull {
  readonly head: string;
  readonly base: string;
  readonly title: string;
  readonly body: string;
  readonly draft: boolean;
  readonly labels: readonly string[];
}

/** Opens the branch's pull request, or updates it. Null if the repository does not let Actions open one. */
export async function upsertPull(repo: Repo, { labels, ...newPull }: NewPull): Promise<number | null> {
  const { octokit, params } = repo;
  const [open] = await readReply(
    octokit.rest.pulls.list,
    { ...params, head: `${repo.owner}:${newPull.head}`, state: "open" },
    z.array(pullSchema),
  );
  // If a person opened the pull request, its description and draft state are theirs, and stay as they are.
  if (open?.user && isBot(open.user)) {
    await octokit.rest.pulls.update({ ...params, pull_number: open.number, body: newPull.body });
    const ready =
      "mutation Ready($id: ID!) { markPullRequestReadyForReview(input: { pullRequestId: $id }) { clientMutationId } }";
    if (open.draft && !newPull.draft) await repo.graphql(ready, { id: open.node_id }, z.unknown());
  }
  const pull =
    open ??
    (await readReply(octokit.rest.pulls.create, { ...params, ...newPull }, pullSchema).catch((error: unknown) => {
      if (error instanceof GitHubError && error.status === 403 && /not permitted to create/i.test(error.message))
        return null;
      throw error;
    }));
  if (pull && labels.length > 0) {
    await octokit.rest.issues.addLabels({ ...params, issue_number: pull.number, labels: [...labels] });
  }
  return pull?.number ?? null;
}

export interface NewReview {
  readonly body: string;
  readonly comments: readonly { readonly path: string; readonly line: number; readonly body: string }[];
}

/** False if GitHub finds a comment's line outside the diff; then nothing is posted. */
export async function postReview(
  { octokit, params }: Repo,
  number: number,
  commit: Oid,
  { body, comments }: NewReview,
): Promise<boolean> {
  const posted = readReply(
    octokit.rest.pulls.createReview,
    {
      ...params,
      pull_number: number,
      commit_id: commit,
      event: "COMMENT",
      body,
      comments: comments.map((comment) => ({ ...comment, side: "RIGHT" })),
    },
    z.object({}),
  );
  return (await nullOnStatus(comments.length > 0 ? [422] : [], posted)) !== null;
}

/** Whether a bot has posted a review that holds this marker. */
export async function hasReview({ octokit, params }: Repo, number: number, marker: string): Promise<boolean> {
  const schema = z.array(z.object({ user, body: z.string().nullable() }));
  const reviews = await readAllPages(
    octokit,
    octokit.rest.pulls.listReviews,
    { ...params, pull_number: number },
    schema,
  );
  return reviews.some(({ user: by, body }) => by !== null && isBot(by) && body?.includes(marker));
}

/** Each changed file's patch, where GitHub gives one. */
export async function readPullPatches({ octokit, params }: Repo, number: number): Promise<Map<string, string>> {
  const schema = z.array(z.object({ filename: z.string(), patch: z.string().default("") }));
  const files = await readAllPages(octokit, octokit.rest.pulls.listFiles, { ...params, pull_number: number }, schema);
  return new Map(files.map(({ filename, patch }) => [filename, patch]));
}

/** Whether any pull request, open or closed, has this branch as its base. */
export async function isBaseBranch({ octokit, params }: Repo, base: string): Promise<boolean> {
  const pulls = await readReply(
    octokit.rest.pulls.list,
    { ...params, base, state: "all", per_page: 1 },
    z.array(z.unknown()),
  );
  return pulls.length > 0;
}
