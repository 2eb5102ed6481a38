import { mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import type { ShellResult } from "./agents/executor.ts";
import { runTests } from "./reports/run-tests.ts";
import type { TestResult } from "./reports/test-result.ts";
import type { RunRepository } from "./workspace/run-repository.ts";
import type { Worktree, Worktrees } from "./workspace/worktrees.ts";

/** The remembered reports hold about this many tests in all, so that a large suite cannot fill the memory. */
const MAX_REMEMBERED_TESTS = 200_000;
/** What a command's output weighs against that. */
const OUTPUT_WEIGHT = 1000;

export interface CommandResult extends ShellResult {
  readonly command: string;
  /** It never ran, since the setup failed. */
  readonly setupFailed: boolean;
  /** How each test ended. Undefined if the command runs no tests, or reported none. */
  readonly tests?: readonly TestResult[] | undefined;
}

interface VerifierOptions {
  readonly repository: RunRepository;
  readonly worktrees: Worktrees;
  readonly shell: (
    command: string,
    folder: string,
    writable?: readonly string[],
    timeoutMs?: number,
  ) => Promise<ShellResult>;
  readonly redact: (text: string) => string;
  /** `verify.build`. It runs before any other command, which may need what it makes. */
  readonly build: string | undefined;
  /** Where the test runners write their reports. */
  readonly reportsFolder: string;
}

/**
 * Runs verify commands one at a time, since suites share databases, and in a worktree of its own, so that nothing
 * counts but what is committed. A result is remembered for the same files and command; a higher `round` runs it again.
 */
export class Verifier {
  readonly #options: VerifierOptions;
  readonly #oneAtATime = pLimit(1);
  readonly #known = new LRUCache<string, CommandResult>({
    maxSize: MAX_REMEMBERED_TESTS,
    sizeCalculation: ({ tests = [] }) => Math.min(tests.length + OUTPUT_WEIGHT, MAX_REMEMBERED_TESTS / 2),
  });
  #worktree: Worktree | undefined;
  /** What is checked out. Commands on the same files follow each other without a clean-up. */
  #tree: string | undefined;
  #isBuilt = false;
  #readsReports = true;

  constructor(options: VerifierOptions) {
    this.#options = options;
  }

  /** @param timeoutMs kills the command, whose exit code is then null. */
  run(commit: string, command: string, round = 0, timeoutMs?: number): Promise<CommandResult> {
    return this.#remembered(commit, command, `command ${round}`, (folder) =>
      this.#options.shell(command, folder, [], timeoutMs),
    );
  }

  /** Checks a commit out and runs the setup, as any command does first. Returns the setup's result if it failed. */
  setUp(commit: string): Promise<CommandResult | undefined> {
    return this.#oneAtATime(async () => (await this.#checkOut(commit)).failure);
  }

  /** The tracked files that commands have changed since the last checkout. */
  changedFiles(): Promise<string[]> {
    return this.#oneAtATime(() => this.#worktree?.changedFiles() ?? []);
  }

  /** For a suite whose report cannot be read even before any change. */
  ignoreReports(): void {
    this.#readsReports = false;
  }

  async runTests(commit: string, command: string, round = 0, timeoutMs?: number): Promise<CommandResult> {
    const result = await this.#remembered(commit, command, `tests ${round}`, async (folder) => {
      const reportFolder = await mkdtemp(join(this.#options.reportsFolder, "report-"));
      const shell = (line: string): Promise<ShellResult> =>
        this.#options.shell(line, folder, [reportFolder], timeoutMs);
      try {
        const { tests, output, exitCode } = await runTests({ command, folder, reportFolder, shell });
        // Reports are read from files, which `shell` has not redacted.
        const { redact } = this.#options;
        const redacted = tests?.map((test) => ({
          ...test,
          id: redact(test.id),
          name: redact(test.name),
          message: test.message && redact(test.message),
        }));
        return { exitCode, output: redact(output), tests: redacted };
      } finally {
        // What a test has made undeletable goes with the run's scratch folder.
        await rm(reportFolder, { recursive: true, force: true }).catch(() => {});
      }
    });
    return this.#readsReports ? result : { ...result, tests: undefined };
  }

  #remembered(
    commit: string,
    command: string,
    variant: string,
    start: (folder: string) => Promise<ShellResult>,
  ): Promise<CommandResult> {
    return this.#oneAtATime(async () => {
      const tree = await this.#options.repository.treeOf(commit);
      const key = `${tree} ${variant} ${command}`;
      const result = this.#known.get(key) ?? (await this.#runOn(commit, command, start));
      this.#known.set(key, result);
      return result;
    });
  }

  async #checkOut(commit: string): Promise<{ folder: string; failure?: CommandResult }> {
    const { repository, worktrees } = this.#options;
    this.#worktree ??= await worktrees.create(commit);
    const { folder } = this.#worktree;
    const tree = await repository.treeOf(commit);
    if (tree === this.#tree) return { folder };
    this.#isBuilt = false;
    const failure = await this.#worktree.checkOut(commit, worktrees.setup);
    this.#tree = failure ? undefined : tree;
    return failure ? { folder, failure: { ...failure, command: "run.setup", setupFailed: true } } : { folder };
  }

  async #runOn(
    commit: string,
    command: string,
    start: (folder: string) => Promise<ShellResult>,
  ): Promise<CommandResult> {
    const { shell, build } = this.#options;
    const { folder, failure } = await this.#checkOut(commit);
    if (failure) return failure;
    if (!this.#isBuilt && build !== undefined && command !== build) await shell(build, folder);
    this.#isBuilt = true;
    return { ...(await start(folder)), command, setupFailed: false };
  }
}
