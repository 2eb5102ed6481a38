import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../../text/input-error.ts";
import type { RunState } from "../state.ts";
import { writingTo } from "./disk.ts";
import { isolatedGit } from "./isolated-git.ts";
import type { RunRepository } from "./run-repository.ts";

// All that a run does with the user's repository: it copies commits in, and copies a branch out.

/** The number of commits to copy. Enough for `git log` and `git blame` to be of use to an agent, and quick to copy from a large repository. */
const HISTORY = 100;
const FETCH = ["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules"];
const MAX_BRANCH_NAMES = 10;
/** These would point git at another repository than the one in its working directory. */
const REPOSITORY_VARIABLE = /^GIT_(?:DIR|COMMON_DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY)$/;

export interface SubmoduleCopy {
  /** The paths of submodules whose recorded commit the checkout lacks. Their folders stay empty in every worktree. */
  readonly missingSubmodules: string[];
}

/** Creates the run's repository, with no stash, remote, hook or other branch of the user's. */
export async function copyIn(
  checkout: string,
  repository: RunRepository,
  { base, start, head, merge }: Pick<RunState, "base" | "start" | "head" | "merge">,
): Promise<SubmoduleCopy> {
  await create(repository, start);
  const refs = { "refs/heads/base": base, "refs/heads/start": start, ...(merge && { "refs/heads/tip": merge.tip }) };
  await copyCommits(checkout, repository, refs, HISTORY);
  return copySubmodules(checkout, repository, { start, head, merge });
}

/** Copies the commits that the run's submodules record, nested ones too. It can be called again, and copies only what is new. */
export async function copySubmodules(
  checkout: string,
  repository: RunRepository,
  { start, head, merge }: Pick<RunState, "start" | "head" | "merge">,
): Promise<SubmoduleCopy> {
  const store = repository.submoduleStore;
  const missing = new Set<string>();
  const copyAll = async (parent: RunRepository, parentCommit: string, prefix: string): Promise<void> => {
    for (const { path, commit } of (await parent.folders(parentCommit)).submodules) {
      if (!existsSync(store.gitDir)) await create(store, commit);
      const source = join(checkout, prefix, path);
      if (!(await hasCommit(store.gitDir, commit))) {
        if (!(await hasCommit(join(source, ".git"), commit))) {
          missing.add(prefix + path);
          continue;
        }
        await copyCommits(source, store, { [`refs/submodules/${commit}`]: commit }, 1);
      }
      await copyAll(store, commit, `${prefix}${path}/`);
    }
  };
  for (const commit of new Set([start, head, merge?.tip ?? start])) await copyAll(repository, commit, "");
  return { missingSubmodules: [...missing] };
}

export async function hasCommit(gitDir: string, commit: string): Promise<boolean> {
  if (!existsSync(gitDir)) return false;
  const args = [`--git-dir=${gitDir}`, "rev-parse", "--quiet", "--verify", `${commit}^{commit}`];
  // A `.git` file that leads nowhere makes git fail, and the commit is just as absent.
  return isolatedGit(args, { asUser: true }).then(
    () => true,
    () => false,
  );
}

async function create({ gitDir }: RunRepository, anyCommit: string): Promise<void> {
  const format = anyCommit.length > 40 ? ["--object-format=sha256"] : [];
  writingTo(gitDir, () => mkdirSync(gitDir, { recursive: true }));
  await isolatedGit([`--git-dir=${gitDir}`, "init", "--quiet", "--bare", "--template=", ...format]);
}

/** @param refs the commit to store under each ref. */
async function copyCommits(
  source: string,
  target: RunRepository,
  refs: Readonly<Record<string, string>>,
  depth: number,
): Promise<void> {
  const remote = await partialCloneRemote(source);
  if (remote !== undefined) await downloadMissing(source, remote, Object.values(refs));
  // The owner of a partial clone chose not to download old files, so its history is not copied.
  const options = [...FETCH, `--depth=${remote === undefined ? depth : 1}`];
  const refspecs = Object.entries(refs).map(([ref, commit]) => `${commit}:${ref}`);
  await target.git(["-c", "protocol.version=2", ...options, "--", source, ...refspecs], { asUser: true });
}

/** The remote that has the objects which a clone made with `--filter` lacks. */
async function partialCloneRemote(cwd: string): Promise<string | undefined> {
  const args = ["config", "--get-regexp", "^(remote\\..*\\.promisor|extensions\\.partialclone)$"];
  const settings = (await isolatedGit(args, { cwd, asUser: true, mayFindNothing: true })).toString();
  const [, promisor, extension] = /^remote\.(.+)\.promisor true$|^extensions\.partialclone (.+)$/m.exec(settings) ?? [];
  return promisor ?? extension;
}

/** Downloads these commits' files into a partial clone, as `git checkout` would, with the user's own credentials. */
async function downloadMissing(cwd: string, remote: string, commits: readonly string[]): Promise<void> {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !REPOSITORY_VARIABLE.test(name)));
  const list = ["rev-list", "--objects", "--no-object-names", "--no-walk", "--missing=print", ...commits, "--"];
  const fetch = ["-c", "fetch.negotiationAlgorithm=noop", ...FETCH, "--filter=blob:none", "--stdin", "--", remote];
  let [requested, detail] = ["", ""];
  // A clone made with `--filter=tree:0` only learns which files it lacks once it has the trees.
  for (;;) {
    const objects = (await isolatedGit(list, { cwd, asUser: true })).toString();
    const input = (objects.match(/(?<=^\?)\w+\n/gm) ?? []).join("");
    if (input === "") return;
    if (input === requested) {
      throw new InputError(
        `${cwd} is a partial clone, and the files that the run needs could not be downloaded from \`${remote}\`. Check that \`git fetch ${remote}\` works there without a prompt, or use a full clone.${detail}`,
      );
    }
    requested = input;
    await isolatedGit(fetch, { cwd, env, input, asUser: true }).catch((error: Error) => {
      detail = `\n${error.message}`;
    });
  }
}

/** The ref that holds the edits which were not verified when the run stopped. */
export function unverifiedRef({ id }: RunState): string {
  return `refs/swarmgate/${id}/unverified`;
}

/** Puts the run's head on its branch. If a person has committed to that branch or checked it out, a number is added. */
export async function copyOut(checkout: string, repository: RunRepository, state: RunState): Promise<void> {
  const fetch = async (commit: string, target: string): Promise<void> => {
    await repository.git(["update-ref", "refs/heads/out", commit]);
    await isolatedGit([...FETCH, "--", repository.gitDir, target], { cwd: checkout, asUser: true });
  };
  let unverified = state.head;
  for (const draft of Object.values(state.drafts))
    unverified = await repository.apply(draft, unverified, "Unverified work");
  if (unverified !== state.head) await fetch(unverified, `+refs/heads/out:${unverifiedRef(state)}`);
  else await isolatedGit(["update-ref", "-d", unverifiedRef(state)], { cwd: checkout, asUser: true });
  if (state.head === state.start) return;

  for (let count = 1; ; count++) {
    // A branch called `swarm` blocks every name under `swarm/`, so the last try has no slash.
    const stem = count === MAX_BRANCH_NAMES ? state.branch.replaceAll("/", "-") : state.branch;
    const branch = count === 1 || count === MAX_BRANCH_NAMES ? stem : `${stem}-${count}`;
    try {
      await fetch(state.head, `refs/heads/out:refs/heads/${branch}`);
      state.branch = branch;
      return;
    } catch (error) {
      if (!(error instanceof InputError) || count === MAX_BRANCH_NAMES) throw error;
    }
  }
}
