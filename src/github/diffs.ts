import * as z from "zod";
import type { Change, ChangedFile } from "../change/change.ts";
import { parseHunks } from "../change/hunks.ts";
import type { Oid } from "../primitives.ts";
import { headOf } from "./open-pulls.ts";
import { nullOnStatus, type Repo } from "./repo.ts";
import { GitHubError } from "./retry.ts";
import type { PullState } from "./snapshot.ts";

const MAX_COMPARED_FILES = 300;
const MAX_PULL_FILES = 3000;
const COMPARE = "GET /repos/{owner}/{repo}/compare/{basehead}";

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

/** The head moved while a list that is not tied to a commit was being read. */
export class HeadMoved extends GitHubError {}

/** The files changed since the merge base. Null if the commits are gone or unrelated, or there are too many to list. */
export async function compare(
  repo: Repo,
  base: Oid,
  head: Oid,
): Promise<{ mergeBase: Oid; files: ChangedFile[] } | null> {
  const schema = mergeBaseSchema.extend({ files: z.array(fileSchema) });
  const found = await nullOnStatus(
    [404, 422],
    repo.rest(COMPARE, { basehead: `${base}...${head}`, per_page: 1 }, schema),
  );
  return found && found.files.length < MAX_COMPARED_FILES
    ? { mergeBase: found.merge_base_commit.sha, files: found.files }
    : null;
}

export async function mergeBaseOf(repo: Repo, base: Oid, head: Oid): Promise<Oid | null> {
  // Only the first page carries the files.
  const params = { basehead: `${base}...${head}`, per_page: 1, page: 2 };
  return (await nullOnStatus([404, 422], repo.rest(COMPARE, params, mergeBaseSchema)))?.merge_base_commit.sha ?? null;
}

/** The pull request's change, at exactly the subject's head. @throws HeadMoved */
export async function readPullChange(repo: Repo, subject: PullState): Promise<{ change: Change; mergeBase?: Oid }> {
  const { pull, title, body, changedFiles } = subject;
  const text = { kind: "diff", title, body, labels: pull.labels } as const;
  const byCommits = subject.state === "OPEN" && changedFiles < MAX_COMPARED_FILES;
  const compared = byCommits ? await compare(repo, pull.baseTip, pull.head) : null;
  if (compared) return { change: { ...text, files: compared.files, truncated: false }, mergeBase: compared.mergeBase };

  const params = { pull_number: pull.number };
  const files = await repo.all("GET /repos/{owner}/{repo}/pulls/{pull_number}/files", params, z.array(fileSchema));
  if ((await headOf(repo, pull.number)) !== pull.head) throw new HeadMoved("The pull request keeps changing.");
  return { change: { ...text, files, truncated: files.length < changedFiles || files.length >= MAX_PULL_FILES } };
}
