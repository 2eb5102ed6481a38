import { InputError } from "../text/input-error.ts";
import { git, type Repository } from "./repository.ts";

export interface HistoryCommit {
  readonly id: string;
  /** Its first parent; none for a repository's first commit. */
  readonly parent: string | undefined;
  /** For a merge, its pull request's title, where the message holds one. */
  readonly title: string;
}

export interface History {
  /** Newest first. */
  readonly commits: readonly HistoryCommit[];
  /** A shallow clone ended before enough commits were found. */
  readonly cutShort: boolean;
}

/** The subject of a merge commit made by GitHub or GitLab. The pull request's title is then the body's first line. */
const MERGE_NOTICE = /^Merge (?:pull request #\d+ from |branch '[^']*' into ')/;

/** The last commits on HEAD's first-parent line, on which a merged branch is one change. */
export async function readHistory({ root }: Repository, count: number): Promise<History> {
  if ((await git(root, ["rev-parse", "--verify", "--quiet", "HEAD^{commit}"])) === "") {
    throw new InputError("HEAD has no commit yet, so there is no history to judge.");
  }
  const options = ["--first-parent", `--max-count=${count}`, "--encoding=UTF-8", "--format=%x00%H %P%x00%s%x00%b%x00"];
  const log = await git(root, ["rev-list", ...options, "HEAD", "--"]);
  const commits = [...log.matchAll(/\0(\w+) (\w*)[^\0]*\0([^\0]*)\0([^\0]*)\0/g)].map(
    ([, id = "", parent, subject = "", body = ""]) => ({
      id,
      parent: parent || undefined,
      title: (MERGE_NOTICE.test(subject) && body.split("\n", 1)[0]) || subject,
    }),
  );
  // The oldest commit of a shallow clone seems to have no parent and to add every file. Only its raw header names one.
  const oldest = commits.at(-1);
  const header = oldest && !oldest.parent ? await git(root, ["cat-file", "commit", oldest.id]) : "";
  const cutShort = /^tree \w+\nparent /.test(header);
  return { commits: cutShort ? commits.slice(0, -1) : commits, cutShort };
}
