import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { type Commands, detectCommands, TOOLCHAIN_PATHS } from "../config/detect-commands.ts";
import type { Config } from "../config/schema.ts";
import { treeFiles } from "../git/tree-files.ts";
import type { Executor, ShellResult } from "./agents/executor.ts";
import { productFolderCandidates, testFolderOf } from "./rules/product-folders.ts";
import { isTestFile } from "./rules/test-parts.ts";
import { DECLARES_TEST } from "./rules/test-patterns.ts";
import { type Progress, type Run, withProgress } from "./run.ts";
import { Verifier } from "./verifier.ts";
import type { RunRepository } from "./workspace/run-repository.ts";
import { Worktrees } from "./workspace/worktrees.ts";

/** A setup or verify command that runs longer than this is taken to hang. */
const MAX_COMMAND_MS = 45 * 60_000;
/** A folder with more files is not read to see whether it holds tests, and is taken to. */
const MAX_PRODUCT_FOLDER_FILES = 300;

interface WorkspaceOptions {
  readonly repository: RunRepository;
  readonly executor: Executor;
  readonly config: Config;
  readonly progress: Progress;
  /** Kills the command that is running, which then throws. */
  readonly signal: AbortSignal;
  /** A folder for the worktrees and the test reports. */
  readonly scratch: string;
  /** The commit whose files tell tests from product code. */
  readonly start: string;
  readonly skipsSetup?: boolean;
  /** No command runs past this time on the clock of `performance.now()`. Its exit code is then null. */
  readonly deadline?: number;
}

/** Where the project's own commands run, for a run of agents and for `swarmgate verify` alike. */
export async function createWorkspace(
  options: WorkspaceOptions,
): Promise<Pick<Run, "worktrees" | "verifier" | "isTest" | "detectCommands">> {
  const { repository, executor, config, progress, signal, scratch, deadline = Number.POSITIVE_INFINITY } = options;
  const [worktreeFolder, reportsFolder] = [join(scratch, "worktrees"), join(scratch, "reports")];
  await Promise.all([mkdir(worktreeFolder), mkdir(reportsFolder)]);

  const shell = async (
    command: string,
    folder: string,
    writable?: readonly string[],
    timeoutMs = MAX_COMMAND_MS,
  ): Promise<ShellResult> => {
    const hang = new AbortController();
    const timer = setTimeout(
      () => hang.abort(),
      Math.max(Math.min(timeoutMs, MAX_COMMAND_MS, deadline - performance.now()), 0),
    );
    const result = await executor
      .shell(command, { folder, writable, signal: AbortSignal.any([signal, hang.signal]) })
      .finally(() => clearTimeout(timer));
    signal.throwIfAborted();
    return result;
  };
  const detect = async (commit: string): Promise<Commands> =>
    detectCommands(await treeFiles({ root: repository.gitDir, bare: true }, commit)(TOOLCHAIN_PATHS));
  // Detected anew for each commit that needs a setup, since a change may add a project's first manifest.
  const setUp = async (folder: string, commit: string): Promise<ShellResult> => {
    const command = config.run.setup ?? (await detect(commit)).setup;
    if (command === undefined) return { exitCode: 0, output: "" };
    const problemOf = ({ exitCode }: ShellResult): string | undefined =>
      exitCode === 0 ? undefined : "the command failed";
    return withProgress({ progress }, "Setting up a worktree", () => shell(command, folder), problemOf);
  };

  const worktrees = new Worktrees(repository, worktreeFolder, options.skipsSetup ? undefined : setUp);
  const { build } = config.run.verify;
  const productFolders = await findProductFolders(repository, options.start);
  return {
    worktrees,
    verifier: new Verifier({ repository, worktrees, shell, redact: executor.redact, build, reportsFolder }),
    isTest: (path) => isTestFile(path) && !productFolders.has(testFolderOf(path)),
    detectCommands: detect,
  };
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
