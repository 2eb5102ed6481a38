import pLimit from "p-limit";
import type { Config } from "../config/schema.ts";
import { type PastCommit, readHistory } from "../git/history.ts";
import { readChange } from "../git/read-change.ts";
import { openRepository, type Repository } from "../git/repository.ts";
import { renderBacktestText } from "../plan/render/backtest.ts";
import { type AssessedCommit, assessCommit, summariseBacktest } from "../plan/risk/backtest.ts";
import { InputError } from "../text/input-error.ts";
import { escapeInvisible } from "../text/terminal.ts";
import { projectOf } from "./local-project.ts";
import { print, printJson, warn } from "./output.ts";

const MAX_COMMITS = 10_000;
const DIFFS_AT_ONCE = 4;
/** GitHub lists no more of a pull request's files, and a list that it cuts short is `full`. */
const GITHUB_FILES = 3000;

const DEEPEN = "Run `git fetch --unshallow`, or check out with `fetch-depth: 0`.";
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
  if (commits.length === 0) throw new InputError(`This clone is shallow, and lacks HEAD's parent. ${DEEPEN}`);

  const results = await pLimit(DIFFS_AT_ONCE).map(commits, (commit) => judge(repository, commit, config.value));
  const judgements = results.filter((result) => "recipe" in result);
  const skipped = results.filter((result) => "reason" in result);
  if (cutShort) warn(`This clone is shallow, so the history ends early. ${DEEPEN}`);
  for (const { commit, reason } of skipped) warn(`Skipped ${commit.slice(0, 7)}: ${escapeInvisible(reason)}`);
  if (judgements.length === 0) throw new InputError("No commit could be judged. Raise --last to reach others.");

  const backtest = summariseBacktest(judgements, config.value);
  if (json) printJson({ ...backtest, commits: judgements.map(({ causes: _, ...rest }) => rest), skipped });
  else print(renderBacktestText(judgements, backtest));
}

/** One commit that cannot be read, such as a huge import, does not stop the rest. */
async function judge(repository: Repository, past: PastCommit, config: Config): Promise<AssessedCommit | Skipped> {
  const { id, parent, title } = past;
  try {
    const change = await readChange(repository, { from: parent, to: id, name: "this commit" });
    return assessCommit(id, { ...change, title, truncated: change.files.length > GITHUB_FILES }, config);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    // Git's complaint starts with as much of the diff as it could print, and our own advice is meant for `plan`.
    const reason = error.message.startsWith("git says") ? UNREADABLE : error.message.replace(/(?<=\.) .*/s, "");
    return { commit: id, title, reason };
  }
}
