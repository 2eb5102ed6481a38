import * as z from "zod";
import type { Change, ChangedFile } from "../change/change.ts";
import { parseHunks } from "../change/hunks.ts";
import type { PushedCommit } from "../gate/facts.ts";
import type { Oid } from "../primitives.ts";
import { readHead } from "./open-pulls.ts";
import { readAllPages, readReply } from "./replies.ts";
import type { Repo } from "./repo.ts";
import { GitHubError, nullOnStatus } from "./retry.ts";
import { time } from "./schemas.ts";
import type { PullState } from "./snapshot.ts";

// GitHub lists at most this many files for a comparison, and for a pull request.
const MAX_COMPARED_FILES = 300;
const MAX_PULL_FILES = 3000;

const STATUSES: Readonly<Record<string, ChangedFile["status"]>> = {
  added: "added",
  copied: "added",
  removed: "removed",
  renamed: "renamed",
};

const fileSchema = z
  .object({
    filename: z.string(),
    previous_filename: z.string().optional(),
    status: z.string(),
    additions: z.number(),
    deletions: z.number(),
    patch: z.string().optional(),
  })
  .transform(({ filename, previous_filename, status, additions, deletions, patch }): ChangedFile => {
    const renamed = status === "renamed";
    const onlyMoved = renamed && additions + deletions === 0;
    return {
      path: filename,
      ...(renamed ? { previousPath: previous_filename } : {}),
      status: STATUSES[status] ?? "modified",
      additions,
      deletions,
      hunks: patch === undefined ? (onlyMoved ? [] : null) : parseHunks(patch),
    };
  });

const mergeBaseSchema = z.object({ merge_base_commit: z.object({ sha: z.string() }) });

/** Somebody pushed while the pull request's files were being listed, so the list may mix two versions. */
export class HeadMoved extends GitHubError {}

/** The files changed since the merge base. Null if the commits are gone or unrelated, or there are too many to list. */
export async function compare(
  { octokit, params }: Repo,
  base: Oid,
  head: Oid,
): Promise<{ mergeBase: Oid; files: ChangedFile[] } | null> {
  const schema = mergeBaseSchema.extend({ files: z.array(fileSchema) });
  const found = await nullOnStatus(
    [404, 422],
    readReply(
      octokit.rest.repos.compareCommitsWithBasehead,
      { ...params, basehead: `${base}...${head}`, per_page: 1 },
      schema,
    ),
  );
  return found && found.files.length < MAX_COMPARED_FILES
    ? { mergeBase: found.merge_base_commit.sha, files: found.files }
    : null;
}

/** Null if the commits are gone or unrelated. */
export async function readMergeBase({ octokit, params }: Repo, base: Oid, head: Oid): Promise<Oid | null> {
  // Asks for page 2, because only page 1 carries the files, which are not needed here.
  const secondPage = { ...params, basehead: `${base}...${head}`, per_page: 1, page: 2 };
  const found = await nullOnStatus(
    [404, 422],
    readReply(octokit.rest.repos.compareCommitsWithBasehead, secondPage, mergeBaseSchema),
  );
  return found?.merge_base_commit.sha ?? null;
}

/** The first 100 commits that `head` has and `base` lacks. Empty if the commits are gone or unrelated. */
export async function readCommitsBetween({ octokit, params }: Repo, base: Oid, head: Oid): Promise<PushedCommit[]> {
  const commit = z.object({ message: z.string(), author: z.object({ date: time }).nullable() });
  const schema = z.object({ commits: z.array(z.object({ sha: z.string(), commit })) });
  const firstPage = { ...params, basehead: `${base}...${head}`, per_page: 100 };
  const found = await nullOnStatus(
    [404, 422],
    readReply(octokit.rest.repos.compareCommitsWithBasehead, firstPage, schema),
  );
  return (found?.commits ?? []).map(({ sha, commit }) => ({
    oid: sha,
    message: commit.message,
    authoredAt: commit.author?.date ?? 0,
  }));
}

/** The name of the branch that a pull request merges into. */
export async function readBaseName(repo: Repo, number: number): Promise<string> {
  const query = `query BaseName($owner: String!, $name: String!, $number: Int!) {
    repository(owner: $owner, name: $name) { pullRequest(number: $number) { baseRefName } } }`;
  const schema = z.object({ repository: z.object({ pullRequest: z.object({ baseRefName: z.string() }) }) });
  return (await repo.graphql(query, { number }, schema)).repository.pullRequest.baseRefName;
}

/** The pull request's change, at exactly the head commit in `pullState`. @throws HeadMoved */
export async function readPullChange(repo: Repo, pullState: PullState): Promise<{ change: Change; mergeBase?: Oid }> {
  const { pull, changedFiles } = pullState;
  const text = { kind: "diff", title: pull.title, body: pull.description, labels: pull.labels } as const;
  const canCompare = pullState.state === "OPEN" && changedFiles < MAX_COMPARED_FILES;
  const compared = canCompare ? await compare(repo, pull.baseTip, pull.head) : null;
  if (compared) return { change: { ...text, files: compared.files, truncated: false }, mergeBase: compared.mergeBase };

  const { octokit, params } = repo;
  const files = await readAllPages(
    octokit,
    octokit.rest.pulls.listFiles,
    { ...params, pull_number: pull.number },
    z.array(fileSchema),
  );
  if ((await readHead(repo, pull.number)) !== pull.head) throw new HeadMoved("The pull request keeps changing.");
  return { change: { ...text, files, truncated: files.length < changedFiles || files.length >= MAX_PULL_FILES } };
}
