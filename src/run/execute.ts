import { existsSync } from "node:fs";
import { mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import pLimit from "p-limit";
import { detectCommands, TOOLCHAIN_PATHS } from "../config/detect-commands.ts";
import type { Config } from "../config/schema.ts";
import { SIZED_RECIPES } from "../config/sized-recipes.ts";
import { treeFiles } from "../git/tree-files.ts";
import type { Roster } from "../plan/roster/roster.ts";
import { InputError } from "../text/input-error.ts";
import { createExecutor } from "./agents/create-executor.ts";
import type { ShellResult } from "./agents/executor.ts";
import { advance } from "./engine.ts";
import { recipeNamed } from "./lifecycle.ts";
import { addSpend, budgetLeft } from "./rules/budget.ts";
import { type Progress, type Run, Stop, withProgress } from "./run.ts";
import type { RunState } from "./state.ts";
import type { RunStore } from "./store.ts";
import { Verifier } from "./verifier.ts";
import { RunRepository } from "./workspace/run-repository.ts";
import { copyIn } from "./workspace/transfer.ts";
import { Worktrees } from "./workspace/worktrees.ts";

/** A setup or verify command that runs longer than this is taken to hang. */
const MAX_COMMAND_MS = 45 * 60_000;
/** The longest that a timer can wait. */
const MAX_TIMER_MS = 2 ** 31 - 1;

export interface ExecuteOptions {
  /** The user's repository. It is only read. */
  readonly checkout: string;
  readonly store: RunStore;
  readonly config: Config;
  readonly roster: Roster;
  readonly env: NodeJS.ProcessEnv;
  readonly progress: Progress;
  /** Cancels the run. A Stop as its reason says how it ended. */
  readonly signal: AbortSignal;
}

/**
 * Works on a run until it ends or stops, and leaves `state` saying which.
 * @throws InputError for what is missing before anything is spent. A new run then leaves nothing behind.
 */
export async function execute(state: RunState, options: ExecuteOptions): Promise<void> {
  const { store } = options;
  const isNew = !existsSync(store.folder);
  const setup = await setupCommand(state, options);
  await mkdir(store.folder, { recursive: true });
  const { scratch, release } = store.claim();
  const halt = new AbortController();
  let clock: NodeJS.Timeout | undefined;
  try {
    const run = await createRun(state, options, {
      scratch,
      setup,
      signal: AbortSignal.any([halt.signal, options.signal]),
    });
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
    release();
  }
}

async function runToEnd(run: Run): Promise<Pick<RunState, "status" | "reason">> {
  try {
    await advance(run);
    return { status: "completed" };
  } catch (error) {
    const { signal, state } = run;
    if (signal.aborted && !(signal.reason instanceof Stop))
      return { status: "cancelled", reason: "The run was cancelled." };
    const stop: unknown = signal.aborted ? signal.reason : error;
    if (stop instanceof Stop) return { status: stop.status, reason: stop.message };
    if (error instanceof InputError && Object.keys(state.spent.roles).length > 0)
      return { status: "failed", reason: error.message };
    throw error;
  }
}

/** As configured, or else what the project's lockfiles call for. A review runs none of the project's code. */
async function setupCommand(
  { purpose, start }: RunState,
  { checkout, config }: ExecuteOptions,
): Promise<string | undefined> {
  if (purpose === "review") return undefined;
  const { setup, verify } = config.run;
  const detected = detectCommands(await treeFiles({ root: checkout, bare: true }, start)(TOOLCHAIN_PATHS));
  if (verify.test === undefined) {
    const example = detected.verify.test ? `, such as \`${detected.verify.test}\`` : "";
    throw new InputError(`A run needs a test command. Set \`run.verify.test\` in .github/swarm.yml${example}.`);
  }
  if (verify.test_files !== undefined && !verify.test_files.includes("{files}")) {
    throw new InputError("`run.verify.test_files` must say where the files go, with `{files}`.");
  }
  return setup ?? detected.setup;
}

async function createRun(
  state: RunState,
  { checkout, store, config, roster, env, progress }: ExecuteOptions,
  { scratch, setup, signal }: { scratch: string; setup: string | undefined; signal: AbortSignal },
): Promise<Run> {
  const promotable = SIZED_RECIPES.map(String).indexOf(state.recipe);
  const recipes = (promotable < 0 ? [state.recipe] : SIZED_RECIPES.slice(promotable)).map((name) =>
    recipeNamed(name, roster, config),
  );
  const profiles = [...new Set(recipes.flatMap(({ roles }) => roles.map(({ model_profile }) => model_profile)))];
  const [agentsFolder, worktreeFolder] = [join(scratch, "agents"), join(scratch, "worktrees")];
  await Promise.all([mkdir(agentsFolder), mkdir(worktreeFolder)]);
  const repository = new RunRepository(store.gitDir, state.author);
  if (!existsSync(join(store.folder, "run.json"))) await copyIn(checkout, repository, state);
  const executor = await createExecutor({
    config: config.run,
    profiles,
    env,
    checkout,
    gitDir: store.gitDir,
    scratch: agentsFolder,
  });

  const shell = async (command: string, folder: string): Promise<ShellResult> => {
    const hang = new AbortController();
    const timer = setTimeout(() => hang.abort(), MAX_COMMAND_MS);
    const result = await executor
      .shell(command, { folder, signal: AbortSignal.any([signal, hang.signal]) })
      .finally(() => clearTimeout(timer));
    signal.throwIfAborted();
    return result;
  };
  const setUp = (command: string) => (folder: string) =>
    withProgress(
      { progress },
      "Setting up a worktree",
      () => shell(command, folder),
      ({ exitCode }) => (exitCode === 0 ? undefined : "the command failed"),
    );
  const worktrees = new Worktrees(repository, worktreeFolder, setup === undefined ? undefined : setUp(setup));
  let savedAt = performance.now();
  return {
    state,
    config,
    roster,
    get recipe() {
      return recipeNamed(state.recipe, roster, config);
    },
    executor,
    repository,
    worktrees,
    verifier: new Verifier(repository, worktrees, shell, config.run.verify.build),
    progress,
    signal,
    exclusively: pLimit(1),
    save() {
      const now = performance.now();
      state.spent.total = addSpend(state.spent.total, { seconds: (now - savedAt) / 1000 });
      savedAt = now;
      store.save(state);
    },
  };
}
