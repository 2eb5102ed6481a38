import pLimit from "p-limit";
import type { Config } from "../config/schema.ts";
import { type HistoryCommit, readHistory } from "../git/history.ts";
import { readChange } from "../git/read-change.ts";
import { openRepository, type Repository } from "../git/repository.ts";
import { renderBacktestText } from "../plan/render/backtest.ts";
import { type AssessedCommit, assessCommit, summariseBacktest } from "../plan/risk/backtest.ts";
import { InputError } from "../text/input-error.ts";
import { escapeInvisible } from "../text/terminal.ts";
import { projectOf } from "./local-project.ts";
import { print, printJson, warn } from "./output.ts";

const MAX_COMMITS = 10_000;
const CONCURRENT_DIFFS = 4;
/** GitHub lists at most this many files of a pull request. A larger one is truncated, and so gets the `full` recipe. */
const MAX_GITHUB_FILES = 3000;

const SHALLOW_CLONE_HINT = "Run `git fetch --unshallow`, or check out with `fetch-depth: 0`.";
const UNREADABLE = "git could not make its diff. The clone may lack some of its files.";

interface Skipped {
  readonly commit: string;
  readonly title: string;
  readonly reason: string;
}

export async function backtestCommand({ last, json }: { last: string; json?: boolean }): Promise<void> {
  if (!/^\d+$/.test(last) || Number(last) < 1 || Number(last) > MAX_COMMITS) {
    throw new InputError(`--last is \`${escapeInvisible(last)}\`. Give a whole number from 1 to ${MAX_COMMITS}.`);
  }
  const repository = await openRepository(process.cwd()).catch((error: unknown) => {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(`${error.message}\nRun this in a git repository.`);
  });
  const { config } = await projectOf(repository);
  if (!config.ok) throw new InputError(config.problems);
  const { commits, cutShort } = await readHistory(repository, Number(last));
  if (commits.length === 0)
    throw new InputError(`This clone is shallow, and lacks HEAD's parent. ${SHALLOW_CLONE_HINT}`);

  const results = await pLimit(CONCURRENT_DIFFS).map(commits, (commit) =>
    assessOrSkip(repository, commit, config.value),
  );
  const assessed = results.filter((result) => "recipe" in result);
  const skipped = results.filter((result) => "reason" in result);
  if (cutShort) warn(`This clone is shallow, so the history ends early. ${SHALLOW_CLONE_HINT}`);
  for (const { commit, reason } of skipped) warn(`Skipped ${commit.slice(0, 7)}: ${escapeInvisible(reason)}`);
  if (assessed.length === 0) throw new InputError("No commit could be judged. Raise --last to reach others.");

  const backtest = summariseBacktest(assessed, config.value);
  if (json) printJson({ ...backtest, commits: assessed.map(({ causes: _, ...rest }) => rest), skipped });
  else print(renderBacktestText(assessed, backtest));
}

/** One commit that cannot be read, such as a huge import, does not stop the rest. */
async function assessOrSkip(
  repository: Repository,
  commit: HistoryCommit,
  config: Config,
): Promise<AssessedCommit | Skipped> {
  const { id, parent, title } = commit;
  try {
    const change = await readChange(repository, { from: parent, to: id, name: "this commit" });
    return assessCommit(id, { ...change, title, truncated: change.files.length > MAX_GITHUB_FILES }, config);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    // Shorten the message: git's starts with part of the diff, and Swarmgate's ends with advice that is meant for
    // `plan`.
    const reason = error.message.startsWith("git says") ? UNREADABLE : error.message.replace(/(?<=\.) .*/s, "");
    return { commit: id, title, reason };
  }
}
