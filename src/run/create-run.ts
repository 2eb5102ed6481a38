import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import pLimit from "p-limit";
import { type Commands, detectCommands, TOOLCHAIN_PATHS } from "../config/detect-commands.ts";
import type { Config } from "../config/schema.ts";
import { SIZED_RECIPES } from "../config/sized-recipes.ts";
import { treeFiles } from "../git/tree-files.ts";
import type { Roster } from "../plan/roster/roster.ts";
import { createExecutor } from "./agents/create-executor.ts";
import type { ShellResult } from "./agents/executor.ts";
import { copyImages } from "./agents/images.ts";
import { recipeNamed } from "./lifecycle.ts";
import { addSpend } from "./rules/budget.ts";
import { isNewRefusal } from "./rules/network.ts";
import { productFolderCandidates, testFolderOf } from "./rules/product-folders.ts";
import { isTestFile } from "./rules/test-parts.ts";
import { DECLARES_TEST } from "./rules/test-patterns.ts";
import { addRemark, type Progress, type Run, withProgress } from "./run.ts";
import type { RunState } from "./state.ts";
import { measureStart } from "./steps/verify-start.ts";
import type { RunStore } from "./store.ts";
import { refusalWords } from "./summary/refusals.ts";
import type { CommandResult } from "./verifier.ts";
import { Verifier } from "./verifier.ts";
import { RunRepository } from "./workspace/run-repository.ts";
import { copyIn, copySubmodules } from "./workspace/transfer.ts";
import { Worktrees } from "./workspace/worktrees.ts";

/** A setup or verify command that runs longer than this is taken to hang. */
const MAX_COMMAND_MS = 45 * 60_000;
/** A folder with more files is not read to see whether it holds tests, and is taken to. */
const MAX_PRODUCT_FOLDER_FILES = 300;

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
  const [agentsFolder, worktreeFolder, reportsFolder] = [
    join(scratch, "agents"),
    join(scratch, "worktrees"),
    join(scratch, "reports"),
  ];
  await Promise.all([mkdir(agentsFolder), mkdir(worktreeFolder), mkdir(reportsFolder)]);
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
    scratch: agentsFolder,
    onRefusal(refusal) {
      state.refusedHosts ??= [];
      if (!isNewRefusal(state.refusedHosts, refusal)) return;
      state.refusedHosts.push(refusal);
      // At once, since a run whose first setup fails has no summary.
      for (const text of refusalWords([refusal])) progress.note(text);
    },
  });

  const shell = async (command: string, folder: string, writable?: readonly string[]): Promise<ShellResult> => {
    const hang = new AbortController();
    const timer = setTimeout(() => hang.abort(), MAX_COMMAND_MS);
    const result = await executor
      .shell(command, { folder, writable, signal: AbortSignal.any([signal, hang.signal]) })
      .finally(() => clearTimeout(timer));
    signal.throwIfAborted();
    return result;
  };
  const detect = async (commit: string): Promise<Commands> =>
    detectCommands(await treeFiles({ root: store.gitDir, bare: true }, commit)(TOOLCHAIN_PATHS));
  // Detected anew for each commit that needs a setup, since a run may add a project's first manifest.
  const setUp = async (folder: string, commit: string): Promise<ShellResult> => {
    const command = config.run.setup ?? (await detect(commit)).setup;
    if (command === undefined) return { exitCode: 0, output: "" };
    const problemOf = ({ exitCode }: ShellResult): string | undefined =>
      exitCode === 0 ? undefined : "the command failed";
    return withProgress({ progress }, "Setting up a worktree", () => shell(command, folder), problemOf);
  };
  // A review runs none of the project's code.
  const worktrees = new Worktrees(repository, worktreeFolder, state.purpose === "review" ? undefined : setUp);
  const productFolders = await findProductFolders(repository, state.start);
  let startResults: Promise<CommandResult | undefined> | undefined;
  let savedAt = performance.now();
  const run: Run = {
    state,
    config,
    roster,
    get recipe() {
      return recipeNamed(state.recipe, roster, config);
    },
    executor,
    throttles: new Map(),
    agents: new Set(),
    images: await copyImages(store.imagesFolder, join(scratch, "images")),
    repository,
    worktrees,
    verifier: new Verifier({
      repository,
      worktrees,
      shell,
      redact: executor.redact,
      build: config.run.verify.build,
      reportsFolder,
    }),
    folder: store.folder,
    isTest: (path) =>
      (isTestFile(path) && !productFolders.has(testFolderOf(path))) ||
      state.tasks.some(({ tests }) => tests.includes(path)),
    detectCommands: detect,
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

/** The folders that have a test's name, and hold no test. */
async function findProductFolders(repository: RunRepository, commit: string): Promise<Set<string | undefined>> {
  const found = new Set<string | undefined>();
  for (const [folder, files] of productFolderCandidates((await repository.files(commit)).map(({ path }) => path))) {
    if (files.length > MAX_PRODUCT_FOLDER_FILES) continue;
    const texts = await repository.read(files.map((path) => `${commit}:${path}`));
    if (!texts.some((text) => DECLARES_TEST.test(text))) found.add(folder);
  }
  return found;
}
