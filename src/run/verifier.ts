import pLimit from "p-limit";
import type { ShellResult } from "./agents/executor.ts";
import type { RunRepository } from "./workspace/run-repository.ts";
import type { Worktree, Worktrees } from "./workspace/worktrees.ts";

export interface CommandResult extends ShellResult {
  readonly command: string;
  /** It failed, and then passed on the same files. */
  readonly flaky: boolean;
  /** It never ran, since the setup failed. */
  readonly setupFailed: boolean;
}

/**
 * Runs verify commands one at a time, since suites share databases, and in a worktree of its own, so that nothing
 * counts but what is committed.
 */
export class Verifier {
  readonly #oneAtATime = pLimit(1);
  readonly #known = new Map<string, CommandResult>();
  readonly #repository: RunRepository;
  readonly #worktrees: Worktrees;
  readonly #shell: (command: string, folder: string) => Promise<ShellResult>;
  readonly #build: string | undefined;
  #worktree: Worktree | undefined;
  #tree: string | undefined;
  #isBuilt = false;

  constructor(
    repository: RunRepository,
    worktrees: Worktrees,
    shell: (command: string, folder: string) => Promise<ShellResult>,
    build: string | undefined,
  ) {
    this.#build = build;
    this.#repository = repository;
    this.#worktrees = worktrees;
    this.#shell = shell;
  }

  /** A failure is tried once more before anybody is blamed. The same files never face the same command twice. */
  run(commit: string, command: string): Promise<CommandResult> {
    return this.#oneAtATime(async () => {
      const tree = await this.#repository.treeOf(commit);
      const outcome = this.#known.get(tree + command) ?? (await this.#try(commit, tree, command));
      this.#known.set(tree + command, outcome);
      return outcome;
    });
  }

  async #try(commit: string, tree: string, command: string): Promise<CommandResult> {
    this.#worktree ??= await this.#worktrees.create(commit);
    // Commands on the same files follow each other without a clean-up, since tests may need what a build made.
    if (tree !== this.#tree) {
      this.#isBuilt = false;
      const failure = await this.#worktree.checkOut(commit, this.#worktrees.setup);
      this.#tree = failure ? undefined : tree;
      if (failure) return { ...failure, command: "run.setup", flaky: false, setupFailed: true };
    }
    const { folder } = this.#worktree;
    this.#isBuilt ||= command === this.#build;
    const first = await this.#shell(command, folder);
    if (!first.exitCode) return { ...first, command, flaky: false, setupFailed: false };

    // Tests may have met what was built from other files. Most need no build, so only a failure pays for one.
    const build = this.#isBuilt ? undefined : this.#build;
    if (build !== undefined) await this.#shell(build, folder);
    this.#isBuilt = true;
    const second = await this.#shell(command, folder);
    return { ...second, command, flaky: second.exitCode === 0 && build === undefined, setupFailed: false };
  }
}
