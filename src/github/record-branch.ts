import * as z from "zod";
import type { Oid } from "../primitives.ts";
import type { FileText } from "../text/files.ts";
import { filesAt } from "./files.ts";
import { explainRefusal, RULE_REFUSAL } from "./refusals.ts";
import { readReply } from "./replies.ts";
import type { Repo } from "./repo.ts";
import { GitHubError } from "./retry.ts";

// A branch that holds one of Swarmgate's records, and none of the project's history.

/** Each round has one winner, so this many jobs can write at the same moment. */
const MAX_TRIES = 10;

const tipSchema = z.object({
  oid: z.string(),
  tree: z.object({ oid: z.string(), entries: z.array(z.object({ name: z.string() })) }),
});

type RecordTip = z.output<typeof tipSchema>;

/** The branch's last commit, with the names at its root. Null if there is no such branch. */
export async function readRecordTip(repo: Repo, branch: string): Promise<RecordTip | null> {
  const query = `query RecordTip($owner: String!, $name: String!, $ref: String!) { repository(owner: $owner, name: $name) {
    object(expression: $ref) { oid ... on Commit { tree { oid entries { name } } } } } }`;
  const schema = z.object({ repository: z.object({ object: tipSchema.nullable() }) });
  return (await repo.graphql(query, { ref: `refs/heads/${branch}` }, schema)).repository.object;
}

export async function readRecordFile(repo: Repo, tip: Oid | null, path: string): Promise<FileText | undefined> {
  return tip === null ? undefined : (await filesAt(repo, tip)([path])).get(path);
}

interface RecordUpdate {
  readonly branch: string;
  readonly path: string;
  readonly message: string;
  /** The file's new text, or undefined to leave it. Called again whenever somebody else wrote first. */
  edit(content: FileText | undefined): string | undefined;
}

/**
 * Changes one file, and creates the branch if need be. Concurrent updates are safe: the branch is only ever
 * fast-forwarded.
 * @throws GitHubError, with the cause and what to do.
 */
export async function updateRecordFile(repo: Repo, update: RecordUpdate): Promise<void> {
  for (let count = 1; ; count++) {
    try {
      const tip = await readRecordTip(repo, update.branch);
      const text = update.edit(await readRecordFile(repo, tip?.oid ?? null, update.path));
      if (text !== undefined) await commitFile(repo, tip, update, text);
      return;
    } catch (error) {
      if (!(error instanceof GitHubError) || error.status === undefined) throw error;
      const explained = (advice: string): GitHubError => new GitHubError(explainRefusal(error, advice));
      if (RULE_REFUSAL.test(error.message)) {
        throw explained(`A rule protects \`${update.branch}\`. Exclude \`swarmgate/**/*\` from it.`);
      }
      if (error.status === 403) throw explained("Give the job or the App `contents: write`.");
      if (error.status !== 409 && error.status !== 422) throw error;
      if (count === MAX_TRIES) {
        throw explained(`Either \`${update.branch}\` keeps moving, or a branch named \`swarmgate\` is in its way.`);
      }
    }
  }
}

/** Commits one file on top of `tip`. GitHub refuses with 409 or 422 if somebody else moved the branch first. */
async function commitFile(
  { octokit, params }: Repo,
  tip: RecordTip | null,
  { branch, path, message }: RecordUpdate,
  content: string,
): Promise<void> {
  const { git } = octokit.rest;
  const shaSchema = z.object({ sha: z.string() });
  const tree = await readReply(
    git.createTree,
    { ...params, ...(tip && { base_tree: tip.tree.oid }), tree: [{ path, mode: "100644", type: "blob", content }] },
    shaSchema,
  );
  const { sha } = await readReply(
    git.createCommit,
    { ...params, message, tree: tree.sha, parents: tip ? [tip.oid] : [] },
    shaSchema,
  );
  if (tip) await readReply(git.updateRef, { ...params, ref: `heads/${branch}`, sha, force: false }, z.object({}));
  else await readReply(git.createRef, { ...params, ref: `refs/heads/${branch}`, sha }, z.object({}));
}
