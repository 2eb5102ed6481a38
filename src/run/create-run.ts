import { existsSync } from "node:fs";
import { join } from "node:path";
import pLimit from "p-limit";
import type { Config } from "../config/schema.ts";
import { SIZED_RECIPES } from "../config/sized-recipes.ts";
import type { Roster } from "../plan/roster/roster.ts";
import { createExecutor } from "./agents/create-executor.ts";
import { copyImages } from "./agents/images.ts";
import { createWorkspace } from "./create-workspace.ts";
import { recipeNamed } from "./lifecycle.ts";
import { addSpend } from "./rules/budget.ts";
import { isNewRefusal } from "./rules/network.ts";
import { addRemark, type Progress, type Run } from "./run.ts";
import type { RunState } from "./state.ts";
import { measureStart } from "./steps/verify-start.ts";
import type { RunStore } from "./store.ts";
import { refusalWords } from "./summary/refusals.ts";
import type { CommandResult } from "./verifier.ts";
import { RunRepository } from "./workspace/run-repository.ts";
import { copyIn, copySubmodules } from "./workspace/transfer.ts";

export interface ExecuteOptions {
  /** The user's repository. It is only read. */
  readonly checkout: string;
  /** A working tree that has the submodules, if `checkout` is bare. */
  readonly submodulesFrom?: string;
  readonly store: RunStore;
  readonly config: Config;
  readonly roster: Roster;
  readonly env: NodeJS.ProcessEnv;
  readonly progress: Progress;
  /** Cancels the run. A Stop as its reason says how it ended. */
  readonly signal: AbortSignal;
}

/** Puts together what a run works with: its repository, its worktrees, its agents and its verifier. */
export async function createRun(
  state: RunState,
  { checkout, submodulesFrom = checkout, store, config, roster, env, progress }: ExecuteOptions,
  scratch: string,
  signal: AbortSignal,
): Promise<Run> {
  const promotable = SIZED_RECIPES.map(String).indexOf(state.recipe);
  const recipes = (promotable < 0 ? [state.recipe] : SIZED_RECIPES.slice(promotable)).map((name) =>
    recipeNamed(name, roster, config),
  );
  const profiles = [...new Set(recipes.flatMap(({ roles }) => roles.map(({ model_profile }) => model_profile)))];
  const repository = new RunRepository(store.gitDir, state.author);
  if (!existsSync(join(store.folder, "run.json"))) await copyIn(checkout, repository, state);
  // On a resume the user may have fetched what was missing.
  const { missingSubmodules } = await copySubmodules(submodulesFrom, repository, state);
  const executor = await createExecutor({
    config: config.run,
    profiles,
    env,
    checkout,
    gitDir: store.gitDir,
    scratch: join(scratch, "agents"),
    onRefusal(refusal) {
      state.refusedHosts ??= [];
      if (!isNewRefusal(state.refusedHosts, refusal)) return;
      state.refusedHosts.push(refusal);
      // At once, since a run whose first setup fails has no summary.
      for (const text of refusalWords([refusal])) progress.note(text);
    },
  });

  const { worktrees, verifier, isTest, detectCommands } = await createWorkspace({
    repository,
    executor,
    config,
    progress,
    signal,
    scratch,
    start: state.start,
    // A review runs none of the project's code.
    skipsSetup: state.purpose === "review",
  });
  let startResults: Promise<CommandResult | undefined> | undefined;
  let savedAt = performance.now();
  const run: Run = {
    state,
    config,
    roster,
    env,
    get recipe() {
      return recipeNamed(state.recipe, roster, config);
    },
    executor,
    throttles: new Map(),
    agents: new Set(),
    images: await copyImages(store.imagesFolder, join(scratch, "images")),
    repository,
    worktrees,
    verifier,
    folder: store.folder,
    isTest: (path) => isTest(path) || state.tasks.some(({ tests }) => tests.includes(path)),
    detectCommands,
    startResults() {
      startResults ??= measureStart(run);
      return startResults;
    },
    testerAtWork: new Map(),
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
  if (missingSubmodules.length > 0 && state.purpose !== "review") {
    addRemark(
      run,
      `The checkout lacks these submodules, so their folders were empty: ${missingSubmodules.slice(0, 10).join(", ")}. Run \`git submodule update --init --recursive\`, or give the workflow's checkout \`submodules: recursive\`.`,
    );
  }
  return run;
}
