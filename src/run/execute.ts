import { existsSync } from "node:fs";
import { mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { InputError } from "../text/input-error.ts";
import { createRun, type ExecuteOptions } from "./create-run.ts";
import { advance } from "./engine.ts";
import { budgetLeft } from "./rules/budget.ts";
import { hasFilesPlaceholder } from "./rules/fill-test-files.ts";
import { type Run, Stop } from "./run.ts";
import type { RunState } from "./state.ts";
import { START_RESULTS_FILE } from "./steps/verify-start.ts";

/** The longest that a timer can wait. */
const MAX_TIMER_MS = 2 ** 31 - 1;

/**
 * Works on a run until it ends or stops, and leaves `state` saying which.
 * @throws InputError for what is missing before anything is spent. A new run then leaves nothing behind.
 */
export async function execute(state: RunState, options: ExecuteOptions): Promise<void> {
  const { store } = options;
  const isNew = !existsSync(store.folder);
  const { test_files } = options.config.run.verify;
  if (state.purpose !== "review" && test_files !== undefined && !hasFilesPlaceholder(test_files)) {
    throw new InputError("`run.verify.test_files` must say where the files go, with `{files}`.");
  }
  await mkdir(store.folder, { recursive: true });
  const { scratch, release } = store.claim();
  const halt = new AbortController();
  let clock: NodeJS.Timeout | undefined;
  try {
    const run = await createRun(state, options, scratch, AbortSignal.any([halt.signal, options.signal]));
    options.progress.note(`Run ${state.id} (${state.recipe})`);
    // A promotion may bring more time, so the deadline is looked up again when it comes.
    const watch = (): void => {
      run.save();
      const { budget } = run.recipe;
      const left = budgetLeft(budget, state).seconds * 1000;
      if (left > 0) clock = setTimeout(watch, Math.min(left, MAX_TIMER_MS));
      else halt.abort(new Stop("budget_exhausted", `The run's budget of ${budget.max_wall_seconds} seconds is spent.`));
    };
    watch();
    Object.assign(state, await runToEnd(run));
    run.save();
  } catch (error) {
    if (isNew && Object.keys(state.spent.roles).length === 0) await rm(store.folder, { recursive: true, force: true });
    throw error;
  } finally {
    clearTimeout(clock);
    // After any other stop, a person may have changed the machine or the config, so the suite is measured again.
    if (state.status !== "awaiting_plan_approval") await rm(join(store.folder, START_RESULTS_FILE), { force: true });
    release();
  }
}

async function runToEnd(run: Run): Promise<Pick<RunState, "status" | "reason">> {
  try {
    return await advance(run);
  } catch (error) {
    const { signal, state } = run;
    if (signal.aborted && !(signal.reason instanceof Stop))
      return { status: "cancelled", reason: "The run was cancelled." };
    const stop: unknown = signal.aborted ? signal.reason : error;
    if (stop instanceof Stop) {
      const isOutOfTime = signal.aborted && stop.status === "budget_exhausted";
      return { status: stop.status, reason: isOutOfTime ? withBusyProvider(run, stop.message) : stop.message };
    }
    if (error instanceof InputError && Object.keys(state.spent.roles).length > 0)
      return { status: "failed", reason: error.message };
    throw error;
  }
}

/** A run whose time went on waiting needs a later resume, and no larger budget. */
function withBusyProvider({ throttles }: Run, reason: string): string {
  const said = [...throttles.values()].find(({ busyMessage }) => busyMessage !== undefined)?.busyMessage;
  return said === undefined ? reason : `${reason} The model provider was busy. Resume later.\n${said}`.trim();
}
