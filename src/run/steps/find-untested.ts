import { budgetLeft } from "../rules/budget.ts";
import { ownStart } from "../rules/own-work.ts";
import { type Run, withProgress } from "../run.ts";
import { undoHunks } from "../verify-change/undo-hunks.ts";
import { testFilesTemplate, testLayout } from "./commands.ts";

/** How much of the time that is left this may take, each time that the code has changed. */
const SHARE = 0.05;
const MAX_SECONDS = 180;

const SILENT = { note: () => {}, begin: () => () => {} };

/** Finds the hunks of the run's work that the nearest tests do not notice, for the checkers and the pull request. */
export async function findUntested(run: Run): Promise<void> {
  const { state, config, repository, verifier } = run;
  if (state.untested?.head === state.head) return;
  delete state.untested;
  if (state.kind !== "behaviour" || testFilesTemplate(run) === undefined) return;

  const [base, head] = [ownStart(state), state.head];
  const ms = 1000 * Math.min(budgetLeft(run.recipe.budget, state).seconds * SHARE, MAX_SECONDS);
  const change = {
    repository,
    verifier,
    progress: SILENT,
    config,
    commands: config.run.verify,
    layout: await testLayout(run, head),
    base,
    head,
    edits: await repository.edits({ from: base, commit: head }),
    deadline: performance.now() + ms,
  };
  const { untested, undecided } = await withProgress(run, "Looking for changes that no test notices", () =>
    undoHunks(change, { atHead: undefined, flaky: [], suiteMs: ms, nearestOnly: true }),
  );
  state.untested = { head, hunks: untested, untried: undecided.filter(({ reason }) => reason === "time").length };
}
