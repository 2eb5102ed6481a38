import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import pLimit from "p-limit";
import { fileKind } from "../../change/file-kind.ts";
import { TOOLCHAIN_PATHS } from "../../config/detect-commands.ts";
import type { ShellResult } from "../agents/executor.ts";
import { isolatedGit } from "./isolated-git.ts";
import type { CommitRange, RunRepository } from "./run-repository.ts";

/** What tools leave behind, and people ignore in their own git config rather than the project's. */
const LITTER = ["node_modules/", "__pycache__/", ".pytest_cache/", ".mypy_cache/", ".ruff_cache/", ".DS_Store"];
/** Cleaned away although it is ignored: Python trusts it for a file of the same size from the same second. */
const BYTECODE = ["--exclude=!__pycache__/", "--exclude=!**/__pycache__/*"];

type Setup = (folder: string) => Promise<ShellResult>;

export class Worktree {
  readonly folder: string;
  readonly #gitDir: string;
  readonly #repository: RunRepository;
  readonly #ignored = new Set(LITTER);
  #isNew = true;
  #setUpAt: string | undefined;

  constructor(repository: RunRepository, folder: string, name: string) {
    this.folder = folder;
    this.#repository = repository;
    this.#gitDir = join(repository.gitDir, "worktrees", name);
  }

  /** Leaves the commit's files and the installed dependencies. Returns the setup's result if that ran and failed. */
  async checkOut(commit: string, setup: Setup | undefined): Promise<ShellResult | undefined> {
    await this.#saveIgnored();
    await this.#git("checkout", "--quiet", "--force", "--detach", commit);
    if (!this.#isNew) await this.#git("clean", "-ffdq", ...BYTECODE);
    this.#isNew = false;
    if (!setup || !(await this.#needsSetup(commit))) return undefined;

    const result = await setup(this.folder);
    this.#setUpAt = result.exitCode === 0 ? commit : undefined;
    // Whatever setup made or changed is nobody's work.
    const made = await this.#git("ls-files", "-z", "--others", "--exclude-standard", "--directory");
    for (const path of made.split("\0").filter(Boolean)) this.#ignored.add(`/${path.replace(/[\\*?[\s]/g, "\\$&")}`);
    await this.#saveIgnored();
    await this.#git("reset", "--quiet", "--hard");
    return result.exitCode === 0 ? undefined : result;
  }

  /** The files as they now are, as a commit on top of `from`. */
  async snapshot(from: string): Promise<CommitRange> {
    const repository = this.#repository;
    const tree = await this.#tree(from);
    if (tree === (await repository.treeOf(from))) return { from, commit: from };
    const work = { from, commit: await repository.commit(tree, from, "Draft") };

    // Where a file was committed with CRLF against its attributes, git takes it for changed although nobody touched it.
    const suspects = (await repository.edits(work))
      .filter(({ before, after }) => before !== after && before.replaceAll("\r\n", "\n") === after)
      .map(({ path }) => path);
    if (suspects.length === 0) return work;
    const onDisk = await this.#git("ls-files", "--eol", "-z");
    const withCr = new Set([...onDisk.matchAll(/ w\/(?:crlf|mixed) [^\t]*\t([^\0]+)/g)].map(([, path]) => path));
    const untouched = new Set(suspects.filter((path) => withCr.has(path)));
    return { from, commit: await repository.apply(work, from, "Draft", (path) => !untouched.has(path)) };
  }

  async #tree(from: string): Promise<string> {
    // Git would look into a submodule's folder, and obey whatever config an agent had planted there.
    const submodules = (await this.#repository.submodules(from)).map((path) => `:(exclude,literal)${path}`);
    await this.#git("add", "--all", "--", ".", ...submodules);
    return (await this.#git("write-tree")).trim();
  }

  async #needsSetup(commit: string): Promise<boolean> {
    if (this.#setUpAt === undefined) return true;
    const paths = await this.#repository.paths({ from: this.#setUpAt, commit });
    return paths.some(
      (path) => fileKind(path) === "lockfile" || TOOLCHAIN_PATHS.includes(path.split("/").at(-1) ?? ""),
    );
  }

  #saveIgnored(): Promise<void> {
    return writeFile(join(this.#gitDir, "ignored"), [...this.#ignored].join("\n"));
  }

  /** The git directory is named outright, since the `.git` file in the folder is an agent's to tamper with. */
  async #git(...args: string[]): Promise<string> {
    const place = [`--git-dir=${this.#gitDir}`, `--work-tree=${this.folder}`];
    const ignored = ["-c", `core.excludesFile=${join(this.#gitDir, "ignored")}`];
    return (await isolatedGit([...place, ...ignored, ...args], { cwd: this.folder })).toString();
  }
}

/** Worktrees are used again and again, so that dependencies are installed once for each agent that works at a time. */
export class Worktrees {
  readonly setup: Setup | undefined;
  readonly #repository: RunRepository;
  readonly #folder: string;
  readonly #free: Worktree[] = [];
  readonly #oneAtATime = pLimit(1);
  #count = 0;

  constructor(repository: RunRepository, folder: string, setup: Setup | undefined) {
    this.#repository = repository;
    this.#folder = folder;
    this.setup = setup;
  }

  /** A worktree that no agent gets. */
  create(commit: string): Promise<Worktree> {
    return this.#oneAtATime(async () => {
      const name = `worktree-${++this.#count}`;
      const folder = join(this.#folder, name);
      await this.#repository.git(["worktree", "add", "--quiet", "--detach", "--no-checkout", folder, commit]);
      return new Worktree(this.#repository, folder, name);
    });
  }

  async lend<T>(commit: string, use: (worktree: Worktree) => Promise<T>): Promise<T> {
    const worktree = this.#free.pop() ?? (await this.create(commit));
    try {
      return await use(worktree);
    } finally {
      this.#free.push(worktree);
    }
  }
}
