import { isUtf8 } from "node:buffer";
import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { readReply } from "../../github/replies.ts";
import type { Repo } from "../../github/repo.ts";
import { GitHubError } from "../../github/retry.ts";
import { isolatedGit } from "../../run/workspace/isolated-git.ts";
import type { Entry, RunRepository } from "../../run/workspace/run-repository.ts";
import { PUSH_BY_HAND, PublishError } from "./advice.ts";
import { hasSignOff, withoutSignOff } from "./push-rules.ts";

/** GitHub allows 80 requests that create content in a minute, and 500 in an hour. Some are left for the pull request. */
const WRITES = { unpaced: 15, pauseMs: 1000, most: 450 };
/** How much goes into one request for a tree. Text travels inside it, which saves a request for each file. */
const TREE_REQUEST = { entries: 200, bytes: 1_000_000 };
const ABSENT = "000000";
const SUBMODULE = "160000";

const shaSchema = z.object({ sha: z.string() });
const commitSchema = shaSchema.extend({
  author: z.object({ name: z.string(), email: z.string() }),
  message: z.string(),
  verification: z.object({ verified: z.boolean(), reason: z.string() }),
});

type TreeEntry = NonNullable<Parameters<Repo["octokit"]["rest"]["git"]["createTree"]>[0]>["tree"][number];

function isWorkflow({ path = "" }: { path?: string }): boolean {
  return path.startsWith(".github/workflows/");
}

export function messageOf(repository: RunRepository, commit: string): Promise<string> {
  return repository.git(["rev-list", "--max-count=1", "--no-commit-header", "--format=%B", commit, "--"]);
}

/** Makes commits again through GitHub's API. GitHub signs a bot's commit if the request names no author or committer. */
export class ApiCommits {
  readonly #repo: Repo;
  readonly #repository: RunRepository;
  /** Trees and blobs that GitHub is known to have. */
  readonly #sent = new Set<string>();
  #writes = 0;
  /** Whom GitHub names as the author. It is learnt from the first commit. */
  #author = "";
  /** Set once GitHub has left a commit unsigned, as it does for a person's token. `reason` is GitHub's own word. */
  unsigned: { readonly author: string; readonly reason: string } | undefined;
  /** Whether GitHub stored another message than it was sent. The copy can then not be recognised later. */
  changedMessage = false;

  constructor(repo: Repo, repository: RunRepository) {
    this.#repo = repo;
    this.#repository = repository;
  }

  /**
   * Returns the id of the last copy. No branch moves.
   * @param commits oldest first, each as `[commit, ...parents]`.
   * @param published the ids on GitHub of parents that were copied earlier.
   */
  async copy(commits: readonly string[][], published: ReadonlyMap<string, string>, signOff: boolean): Promise<string> {
    const ids = new Map(published);
    let last = "";
    for (const [commit = "", ...parents] of commits) {
      const tree = await this.#sendTree(commit, parents);
      const message = (await messageOf(this.#repository, commit)).trimEnd();
      const copiedParents = parents.map((parent) => ids.get(parent) ?? parent);
      last = await this.#sendCommit(message, tree, copiedParents, signOff || hasSignOff(message));
      ids.set(commit, last);
    }
    return last;
  }

  /** Never forced: GitHub refuses if the branch has commits that `sha` lacks. */
  async moveBranch(branch: string, sha: string, exists: boolean): Promise<void> {
    const { octokit, params } = this.#repo;
    if (exists) await octokit.rest.git.updateRef({ ...params, ref: `heads/${branch}`, sha, force: false });
    else await octokit.rest.git.createRef({ ...params, ref: `refs/heads/${branch}`, sha });
  }

  async #sendCommit(text: string, tree: string, parents: string[], signOff: boolean): Promise<string> {
    const { octokit, params } = this.#repo;
    const send = async (): Promise<string> => {
      const message = signOff && this.#author ? `${withoutSignOff(text)}\n\nSigned-off-by: ${this.#author}` : text;
      await this.#pace();
      const made = await readReply(octokit.rest.git.createCommit, { ...params, message, tree, parents }, commitSchema);
      this.#author = `${made.author.name} <${made.author.email}>`;
      if (!made.verification.verified) this.unsigned = { author: made.author.name, reason: made.verification.reason };
      this.changedMessage ||= made.message.trimEnd() !== message;
      return made.sha;
    };
    // A sign-off must name the commit's author. This first commit only shows who that is, and no branch gets it.
    if (signOff && !this.#author) await send();
    return send();
  }

  async #sendTree(commit: string, parents: readonly string[]): Promise<string> {
    const { octokit, params } = this.#repo;
    const wanted = await this.#repository.treeOf(commit);
    if (this.#sent.has(wanted)) return wanted;
    const { from, entries } = await this.#nearestParent(commit, parents);
    let tree = await this.#repository.treeOf(from);

    let batch: TreeEntry[] = [];
    let bytes = 0;
    const flush = async (): Promise<void> => {
      if (batch.length === 0) return;
      await this.#pace();
      const made = readReply(octokit.rest.git.createTree, { ...params, base_tree: tree, tree: batch }, shaSchema);
      ({ sha: tree } = await made.catch((error: unknown) => {
        if (!(error instanceof GitHubError && error.status === 403 && batch.some(isWorkflow))) throw error;
        const advice =
          "The merge changes a workflow, and this job may not write workflows. Merge the base branch yourself, then set the label again.";
        throw new PublishError(advice, error.message);
      }));
      [batch, bytes] = [[], 0];
    };
    const add = async (entry: Entry): Promise<void> => {
      const described = await this.#describe(entry);
      batch.push(described);
      bytes += described.content?.length ?? 0;
      if (batch.length >= TREE_REQUEST.entries || bytes >= TREE_REQUEST.bytes) await flush();
    };
    const removed = entries.filter(({ after }) => after.mode === ABSENT);
    const written = entries.filter(({ after }) => after.mode !== ABSENT);
    for (const entry of removed) await add(entry);
    // GitHub does not say in which order it applies entries, which matters where a file and a folder swap places.
    if (
      removed.some((old) =>
        written.some(({ path }) => path.startsWith(`${old.path}/`) || old.path.startsWith(`${path}/`)),
      )
    )
      await flush();
    for (const entry of written) await add(entry);
    await flush();
    // Equal ids prove that GitHub has exactly the files that were verified and inspected.
    if (tree !== wanted) throw new PublishError(`GitHub's API did not reproduce the work's files. ${PUSH_BY_HAND}`);
    this.#sent.add(wanted);
    for (const { after } of written) this.#sent.add(after.oid);
    return wanted;
  }

  /** The parent to build a commit's tree on: one whose workflows need no writing, and then the one that differs least. */
  async #nearestParent(commit: string, parents: readonly string[]): Promise<{ from: string; entries: Entry[] }> {
    const diffs = await Promise.all(
      parents.map(async (from) => ({ from, entries: await this.#repository.entries({ from, commit }) })),
    );
    // GitHub has every file of either parent, so a file that moved or was merged in is not sent again.
    for (const { entries } of diffs) for (const { before } of entries) this.#sent.add(before.oid);
    const changes = diffs.map(({ entries }) => new Set(entries.map(({ path }) => path)));
    for (const { path, after } of diffs.flatMap(({ entries }) => entries)) {
      if (!changes.every((paths) => paths.has(path))) this.#sent.add(after.oid);
    }
    const cost = (entries: Entry[]): number => (entries.some(isWorkflow) ? Infinity : entries.length);
    return diffs.reduce((best, diff) => (cost(diff.entries) < cost(best.entries) ? diff : best));
  }

  async #describe({ path, before, after }: Entry): Promise<TreeEntry> {
    const mode = (after.mode === ABSENT ? before.mode : after.mode) as NonNullable<TreeEntry["mode"]>;
    const entry = { path, mode, type: mode === SUBMODULE ? "commit" : "blob" } as const;
    if (after.mode === ABSENT) return { ...entry, sha: null };
    if (mode === SUBMODULE || this.#sent.has(after.oid)) return { ...entry, sha: after.oid };
    const data = await isolatedGit([`--git-dir=${this.#repository.gitDir}`, "cat-file", "blob", after.oid]);
    const isText = data.length > 0 && data.length < TREE_REQUEST.bytes && isUtf8(data) && !data.includes(0);
    if (isText) return { ...entry, content: data.toString() };
    const { octokit, params } = this.#repo;
    await this.#pace();
    const blob = { ...params, content: data.toString("base64"), encoding: "base64" };
    const { sha } = await readReply(octokit.rest.git.createBlob, blob, shaSchema);
    this.#sent.add(sha);
    return { ...entry, sha };
  }

  async #pace(): Promise<void> {
    if (++this.#writes > WRITES.most) {
      throw new PublishError(`Signing this work takes more requests than GitHub allows in an hour. ${PUSH_BY_HAND}`);
    }
    if (this.#writes > WRITES.unpaced) await sleep(WRITES.pauseMs);
  }
}
