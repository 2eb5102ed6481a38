import { COMMITS_PER_FILE, NO_COMMITS, type PastCommit, type PastCommits } from "../plan/review/past-commits.ts";
import { authorsOf, currentUser, type Identity, peopleOf } from "./people.ts";
import { historyTip, isShallow, type Range } from "./range.ts";
import { git, type Repository } from "./repository.ts";

/** How far back the branch is searched. Git compares trees for each commit, so a longer history would be slow. */
const MAX_COMMITS_SEARCHED = 10_000;
/** A clone made with `--filter=tree:0` would fetch the trees of each commit, one at a time. */
const LIMIT = { bytes: 50_000_000, ms: 10_000, message: "The history of these files is too long to read." };

/** `log` obeys the user's settings, so each one that would change its output is overruled. */
const LOG = [
  ...["--literal-pathspecs", "log", "--no-merges", "--name-only", "-z", "--root", "--encoding=UTF-8"],
  ...["--no-renames", "--no-follow", "--no-color", "--no-show-signature", "--no-notes"],
  "--format=%x00%x00%H %ct %P%x00%aN%x00%aE%x00%B",
];
const ENTRY = /\0\0(\w+) (\d+) (\w*)\0([^\0]*)\0([^\0]*)\0([^\0]*)\0\n((?:[^\0]+\0)+)/g;

/** What came before a range of commits. Without a range, the change is the user's own work on top of HEAD. */
export async function commitsBefore(
  repository: Repository,
  range: Range | undefined,
  paths: readonly string[],
): Promise<PastCommits> {
  const tip = await historyTip(repository, range);
  if (!tip) return NO_COMMITS;
  const authors = await Promise.all([
    authorsOf(repository, range ?? { from: tip, to: "HEAD" }),
    range ? [] : currentUser(repository),
  ]);
  return readPastCommits(repository, tip, paths, authors.flat());
}

/**
 * The latest commits to each path, from `tip` backwards.
 * @param changeAuthors the authors of the change that is planned. Their commits come back with no author.
 */
export async function readPastCommits(
  repository: Repository,
  tip: string,
  paths: readonly string[],
  changeAuthors: readonly Identity[] = [],
): Promise<PastCommits> {
  const { root } = repository;
  const secondsAt = async (skip: number): Promise<number> =>
    Number((await git(root, ["rev-list", "--timestamp", `--skip=${skip}`, "-1", tip, "--"])).split(" ", 1)[0]);
  const [newest, oldest, shallow] = await Promise.all([
    secondsAt(0),
    secondsAt(MAX_COMMITS_SEARCHED),
    isShallow(repository),
  ]);
  const log = await git(root, [...LOG, `--max-age=${oldest}`, tip, "--", ...paths], LIMIT);
  const entries = [...log.matchAll(ENTRY)]
    .map(([, id = "", seconds, parent, name = "", email = "", message = "", files = ""]) => ({
      commit: { id, message, date: Number(seconds) * 1000 },
      identity: { name, email },
      parent,
      files: files.split("\0"),
    }))
    // The oldest commit of a shallow clone seems to have no parent and to add every file.
    .filter(({ parent }) => parent || !shallow);

  const personOf = peopleOf(
    entries.map(({ identity }) => identity),
    changeAuthors,
  );
  const commitsTo = (path: string): PastCommit[] =>
    entries
      .filter(({ files }) => files.includes(path))
      .slice(0, COMMITS_PER_FILE)
      .map(({ commit, identity }) => ({ ...commit, author: personOf(identity) }));
  return { asOf: newest * 1000, byPath: new Map(paths.map((path) => [path, commitsTo(path)])) };
}
