import type { Change } from "../change/change.ts";
import { parseDiff } from "../change/parse-diff.ts";
import type { Range } from "./range.ts";
import { git, type Repository } from "./repository.ts";

export const MAX_DIFF_BYTES = 50_000_000;
const MAX_SUBJECTS = 50;

/** The change that a range of commits makes, described by their messages. */
export async function readChange(repository: Repository, range: Range): Promise<Change> {
  const [diff, text] = await Promise.all([readDiff(repository, range), describe(repository, range)]);
  return { kind: "diff", ...text, labels: [], files: parseDiff(diff, range.name), truncated: false };
}

/** Whether tracked files differ from HEAD. */
export async function hasUncommittedWork({ root, bare }: Repository): Promise<boolean> {
  return !bare && (await git(root, ["--no-optional-locks", "status", "--porcelain", "--untracked-files=no"])) !== "";
}

// diff-tree and rev-list are plumbing commands, so a user's colours, prefixes, diff drivers and log formats do not
// apply.

function readDiff({ root }: Repository, { from, to, name }: Range): Promise<string> {
  const options = ["-r", "--patch", "--find-renames", "-l5000", "--ignore-submodules=none", "--no-commit-id"];
  return git(root, ["diff-tree", ...options, from ?? "--root", to, "--"], {
    bytes: MAX_DIFF_BYTES,
    message: `The diff of ${name} is past the limit of ${MAX_DIFF_BYTES / 1e6} MB. Plan a smaller range.`,
  });
}

/** A single commit gives its subject and body. For several, the title is empty and the body lists their subjects. */
async function describe({ root }: Repository, { from, to }: Range): Promise<Pick<Change, "title" | "body">> {
  const options = [`--max-count=${MAX_SUBJECTS}`, "--no-merges", "--encoding=UTF-8", "--format=%x00%s%x00%b%x00"];
  const log = await git(root, ["rev-list", ...options, from ? `${from}..${to}` : to, "--"]);
  const commits = [...log.matchAll(/\0([^\0]*)\0([^\0]*)\0/g)].map(([, title = "", body = ""]) => ({ title, body }));
  const [first, second] = commits;
  return first && !second ? first : { title: "", body: commits.map(({ title }) => title).join("\n") };
}

/** The first non-merge commit of a range. Its body is left out, to match what is read from GitHub. */
export async function readFirstCommit(repository: Repository, range: Range): Promise<Change | undefined> {
  const commits = range.from ? `${range.from}..${range.to}` : range.to;
  const options = ["--reverse", "--topo-order", "--no-merges", "--parents"];
  const [to, from] =
    (await git(repository.root, ["rev-list", ...options, commits, "--"])).split("\n", 1)[0]?.split(" ") ?? [];
  return to ? { ...(await readChange(repository, { from, to, name: range.name })), body: "" } : undefined;
}
