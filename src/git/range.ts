import { InputError } from "../text/input-error.ts";
import { nearMiss } from "../text/suggestion.ts";
import { git, type Repository } from "./repository.ts";

/** The commits that a change is made of. */
export interface Range {
  /** The commit it starts from; none for a repository's first commit. */
  readonly from: string | undefined;
  readonly to: string;
  /** For people, such as "HEAD against origin/main". */
  readonly name: string;
}

/**
 * The branches that a pull request most likely targets, in order. `upstream` is first, since a fork's copy is often
 * stale.
 */
const DEFAULT_BRANCHES = ["refs/remotes/upstream/", "refs/remotes/origin/", "refs/heads/"].flatMap((prefix) =>
  ["HEAD", "main", "master", "trunk"].map((name) => prefix + name),
);

const SHALLOW_CLONE_HINT = "This clone is shallow: run `git fetch --unshallow`, or check out with `fetch-depth: 0`.";

/** What `head` adds since it left `base`, as a pull request would show it. */
export async function rangeBetween(repository: Repository, base: string, head: string): Promise<Range> {
  const baseCommit = await resolveCommit(repository, base);
  const to = await resolveCommit(repository, head);
  const from = await mergeBase(repository, baseCommit, to);
  if (!from) {
    const fix = (await isShallow(repository)) ? SHALLOW_CLONE_HINT : "Name a base that the head branched from.";
    throw new InputError(`\`${base}\` and \`${head}\` have no commit in common. ${fix}`);
  }
  if (from === to) {
    const fix = baseCommit === to ? "Name an earlier base." : "Are the base and the head swapped?";
    throw new InputError(`\`${head}\` has no commit that \`${base}\` lacks. ${fix}`);
  }
  return { from, to, name: `${head} against ${base}` };
}

/** What the head adds to the default branch or, if it adds nothing, its last commit. */
export async function currentRange(repository: Repository, head = "HEAD"): Promise<Range> {
  const to = await (head === "HEAD" ? findCommit(repository, head) : resolveCommit(repository, head));
  if (!to) throw new InputError("HEAD has no commit yet. Make one, or plan a title or a diff.");

  const base = await defaultBranch(repository);
  const from = base && (await mergeBase(repository, base, to));
  if (from && from !== to) return { from, to, name: `${head} against ${base.replace(/^refs\/\w+\//, "")}` };

  // The raw header names the parent even if a shallow clone lacks it, so this is not mistaken for a first commit.
  const parent = (await git(repository.root, ["cat-file", "commit", to])).match(/^tree \w+\nparent (\w+)/)?.[1];
  if (parent && !(await findCommit(repository, parent)))
    throw new InputError(`${head}'s parent is missing. ${SHALLOW_CLONE_HINT}`);
  return { from: parent, to, name: `the last commit, ${to.slice(0, 7)}` };
}

/**
 * The commit whose history a change is read against: the default branch's tip or, if that already holds the change,
 * the commit that the change starts from. With no range and no default branch it is HEAD.
 */
export async function historyTip(repository: Repository, range?: Range): Promise<string | undefined> {
  const branch = await defaultBranch(repository);
  if (!range) return findCommit(repository, branch ?? "HEAD");
  const tip = branch && (await findCommit(repository, branch));
  if (!tip || !range.from) return range.from;
  const shared = await mergeBase(repository, tip, range.to);
  const holdsNoneOfIt = shared !== "" && (await mergeBase(repository, shared, range.from)) === shared;
  return holdsNoneOfIt ? tip : range.from;
}

async function defaultBranch(repository: Repository): Promise<string | undefined> {
  const existing = await refs(repository, "%(refname)", DEFAULT_BRANCHES);
  return DEFAULT_BRANCHES.find((ref) => existing.includes(ref));
}

export async function resolveCommit(repository: Repository, ref: string): Promise<string> {
  if (ref.startsWith("-")) {
    throw new InputError(`\`${ref}\` starts with a dash. If it is a branch, write \`refs/heads/${ref}\`.`);
  }
  if (/^[^:]*\.\./.test(ref)) throw new InputError(`\`${ref}\` is a range. Give its ends apart: --base A --head B.`);
  const commit = await findCommit(repository, ref);
  if (commit) return commit;

  const known = await refs(repository, "%(refname:short)", ["refs/heads", "refs/remotes", "refs/tags"]);
  const guess = known.find((name) => name.endsWith(`/${ref}`)) ?? (/[~^]/.test(ref) ? undefined : nearMiss(ref, known));
  const fix = (await isShallow(repository)) ? SHALLOW_CLONE_HINT : "Check the name, or fetch it.";
  throw new InputError(`\`${ref}\` names no commit here. ${guess ? `Did you mean \`${guess}\`? ` : ""}${fix}`);
}

async function findCommit({ root }: Repository, ref: string): Promise<string | undefined> {
  const id = await git(root, ["rev-parse", "--verify", "--quiet", `${ref}^{commit}`]);
  return id.match(/^([\da-f]+)\n$/)?.[1];
}

async function mergeBase({ root }: Repository, base: string, head: string): Promise<string> {
  return (await git(root, ["merge-base", base, head])).trim();
}

async function refs({ root }: Repository, format: string, patterns: readonly string[]): Promise<string[]> {
  return (await git(root, ["for-each-ref", `--format=${format}`, ...patterns])).split("\n").filter(Boolean);
}

export async function isShallow({ root }: Repository): Promise<boolean> {
  return (await git(root, ["rev-parse", "--is-shallow-repository"])) === "true\n";
}
