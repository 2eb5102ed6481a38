import { existsSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import pLimit from "p-limit";
import { fileKind } from "../../change/file-kind.ts";
import { TOOLCHAIN_PATHS } from "../../config/detect-commands.ts";
import type { ShellResult } from "../agents/executor.ts";
import { writingTo } from "./disk.ts";
import { MAX_FILE_BYTES, MB } from "./limits.ts";
import { type CommitRange, MAX_EXCERPT_BYTES, type RunRepository, type TreeFolders } from "./run-repository.ts";
import { type ChangedPath, type LeftOut, selectChanges, summarized, TOO_LARGE } from "./select-changes.ts";
import { hasCommit } from "./transfer.ts";
import { ensureFolder, WorkFolder } from "./work-folder.ts";

const NO_FOLDERS: TreeFolders = { folders: new Set(), submodules: [] };

export type Setup = (folder: string, commit: string) => Promise<ShellResult>;

export interface Snapshot extends CommitRange {
  /** Changes that are not in the commit, and are undone in the worktree. A long list is shortened. */
  readonly leftOut: LeftOut[];
}

export class Worktree {
  readonly folder: string;
  readonly #gitDir: string;
  readonly #repository: RunRepository;
  readonly #root: WorkFolder;
  readonly #submodules = new Map<string, WorkFolder>();
  #checkedOut: string | undefined;
  #setUpAt: string | undefined;

  constructor(repository: RunRepository, folder: string, name: string) {
    this.folder = folder;
    this.#repository = repository;
    this.#gitDir = join(repository.gitDir, "worktrees", name);
    this.#root = new WorkFolder(folder, this.#gitDir, join(this.#gitDir, "index"));
  }

  /** Leaves only the commit's files and the installed dependencies. Returns the setup's result if that ran and failed. */
  async checkOut(commit: string, setup: Setup | undefined): Promise<ShellResult | undefined> {
    const previous = this.#checkedOut;
    this.#root.prepare();
    if (previous) await this.#tidy(previous);
    await this.#root.git(["checkout", "--quiet", "--force", "--detach", commit]);
    this.#checkedOut = commit;
    if (previous) {
      // The checkout may have changed `.gitignore`, and so uncovered folders that were skipped above.
      await this.#tidy(commit);
      await this.#root.clean();
    }
    const { folders } = await this.#resetSubmodules(commit);
    if (!setup || !(await this.#needsSetup(commit))) return undefined;

    const result = await setup(this.folder, commit);
    this.#setUpAt = result.exitCode === 0 ? commit : undefined;
    // What the setup command made or changed must not count as an agent's work.
    for (const folder of [this.#root, ...folders]) await folder.ignoreUntracked();
    await this.#root.git(["reset", "--quiet", "--hard"]);
    await this.#resetSubmodules(commit);
    return result.exitCode === 0 ? undefined : result;
  }

  /** Commits the worktree's files on top of `from`, except for those that no commit should hold. */
  async snapshot(from: string): Promise<Snapshot> {
    const repository = this.#repository;
    const removed = await this.#tidy(from);
    const { edited } = await this.#resetSubmodules(from, { findEdits: true });
    const { changes, isComplete } = await this.#changes(from);
    const removedPaths = new Set(removed.map(({ path }) => path));
    const { kept, leftOut } = await selectChanges(
      this.folder,
      changes.filter(({ path }) => !removedPaths.has(path)),
      async (path) => (await this.#root.git(["hash-object", "--", path])).trim(),
    );
    if (!isComplete) leftOut.push({ path: ".", reason: "has more new files than can be listed" });

    let work = await this.#commit(from, kept);
    const unreadable = await this.#unreadableEdits(work, kept);
    if (unreadable.length > 0) {
      const commit = await repository.apply(work, from, "Draft", (path) => !unreadable.includes(path));
      work = { from, commit };
      const reason = `${TOO_LARGE}, and more than ${MAX_EXCERPT_BYTES / MB} MB of it changed`;
      leftOut.push(...unreadable.map((path) => ({ path, reason })));
    }
    if (removed.length + leftOut.length > 0) {
      await this.#root.git(["read-tree", "--reset", "-u", work.commit]);
      await this.#root.clean();
    }
    return { ...(await this.#withoutLineEndChanges(work)), leftOut: summarized([...removed, ...edited, ...leftOut]) };
  }

  /** The tracked files that differ from what was checked out. */
  async changedFiles(): Promise<string[]> {
    const args = ["diff", "--name-only", "-z", "--no-renames", "--ignore-submodules", this.#checkedOut ?? "HEAD", "--"];
    return (await this.#root.list(args)).records;
  }

  async #tidy(commit: string): Promise<LeftOut[]> {
    ensureFolder(dirname(this.folder), basename(this.folder));
    this.#root.prepare();
    const removed = await this.#root.tidy(await this.#repository.folders(commit));
    // Agents and tests find the repository through this file, which `tidy` removes with every other `.git`.
    writingTo(this.folder, () => writeFileSync(join(this.folder, ".git"), `gitdir: ${this.#gitDir}\n`));
    return removed;
  }

  /** How the files differ from the commit, whatever an agent has staged or committed. */
  async #changes(commit: string): Promise<{ changes: ChangedPath[]; isComplete: boolean }> {
    await this.#root.git(["read-tree", "--reset", commit]);
    const options = ["--porcelain=v2", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules=all"];
    const status = await this.#root.git(["status", ...options]);
    const tracked = [...status.matchAll(/(?<![^\0])1 .([^.]) \S+ \d+ \d+ \d+ \w+ (\w+) ([^\0]+)/g)];
    const blobs = await this.#repository.blobs(tracked.map(([, , oid = ""]) => oid));
    const { records, isComplete } = await this.#root.list(["ls-files", "-z", "--others", "--exclude-standard"]);
    const changes: ChangedPath[] = [
      ...tracked.map(([, code, , path = ""], at) => ({
        path,
        status: code === "D" ? ("removed" as const) : ("modified" as const),
        old: blobs[at],
      })),
      ...records.map((path) => ({ path, status: "added" as const })),
    ];
    return { changes, isComplete };
  }

  async #commit(from: string, changes: readonly ChangedPath[]): Promise<CommitRange> {
    if (changes.length === 0) return { from, commit: from };
    for (const isRemoval of [true, false]) {
      const paths = changes.flatMap(({ path, status }) => ((status === "removed") === isRemoval ? `${path}\0` : []));
      const action = isRemoval ? ["--force-remove"] : ["--add", "--replace"];
      if (paths.length > 0)
        await this.#root.git(["update-index", ...action, "-z", "--stdin"], { input: paths.join("") });
    }
    const tree = (await this.#root.git(["write-tree"])).trim();
    const isUnchanged = tree === (await this.#repository.treeOf(from));
    return { from, commit: isUnchanged ? from : await this.#repository.commit(tree, from, "Draft") };
  }

  /** The large files in which more changed than guards can be shown. */
  async #unreadableEdits(work: CommitRange, changes: readonly ChangedPath[]): Promise<string[]> {
    const paths = [];
    for (const { path, status, old } of changes) {
      if (status !== "modified" || !old || old.size <= MAX_FILE_BYTES) continue;
      const oid = (await this.#repository.entries(work)).find((entry) => entry.path === path)?.after.oid;
      const [blob] = await this.#repository.blobs(oid ? [oid] : []);
      if (blob && blob.size > MAX_FILE_BYTES && !(await this.#repository.changedLines(old.oid, blob.oid)))
        paths.push(path);
    }
    return paths;
  }

  /** If a file was committed with CRLF although its attributes ask for LF, git shows it as changed when nobody touched it. */
  async #withoutLineEndChanges(work: CommitRange): Promise<CommitRange> {
    const suspects = (await this.#repository.edits(work))
      .filter(({ before, after }) => after !== "" && before !== after && before.replaceAll("\r\n", "\n") === after)
      .map(({ path }) => path);
    if (suspects.length === 0) return work;
    const onDisk = await this.#root.git(["ls-files", "--eol", "-z"]);
    const withCr = new Set([...onDisk.matchAll(/ w\/(?:crlf|mixed) [^\t]*\t([^\0]+)/g)].map(([, path]) => path));
    const untouched = new Set(suspects.filter((path) => withCr.has(path)));
    const { from } = work;
    return { from, commit: await this.#repository.apply(work, from, "Draft", (path) => !untouched.has(path)) };
  }

  /** Fills each submodule's folder, nested ones too, with its recorded commit. One that was not copied is left empty. */
  async #resetSubmodules(
    commit: string,
    { findEdits = false } = {},
  ): Promise<{ folders: WorkFolder[]; edited: LeftOut[] }> {
    const store = this.#repository.submoduleStore;
    // A run that was saved without submodules has no store. Any repository will do to keep a folder empty.
    const gitDir = existsSync(store.gitDir) ? store.gitDir : this.#repository.gitDir;
    const folders: WorkFolder[] = [];
    const edited: LeftOut[] = [];
    const queue = [...(await this.#repository.folders(commit)).submodules];
    for (const { path, commit: recorded } of queue) {
      const index = join(this.#gitDir, `submodule-index-${this.#submodules.size}`);
      const folder = this.#submodules.get(path) ?? new WorkFolder(join(this.folder, path), gitDir, index);
      this.#submodules.set(path, folder);
      folders.push(folder);
      const isCopied = await hasCommit(store.gitDir, recorded);
      const tree = isCopied ? await store.folders(recorded) : NO_FOLDERS;
      queue.push(...tree.submodules.map((nested) => ({ ...nested, path: `${path}/${nested.path}` })));

      ensureFolder(this.folder, path);
      folder.prepare();
      await folder.tidy(tree);
      if (findEdits) {
        const { records } = await folder.list(["ls-files", "-z", "--modified", "--others", "--exclude-standard"]);
        for (const file of records) edited.push({ path: `${path}/${file}`, reason: "is inside a submodule" });
      }
      await folder.git(isCopied ? ["read-tree", "--reset", "-u", recorded] : ["read-tree", "--empty"]);
      await folder.clean();
    }
    return { folders, edited };
  }

  async #needsSetup(commit: string): Promise<boolean> {
    if (this.#setUpAt === undefined) return true;
    const paths = await this.#repository.paths({ from: this.#setUpAt, commit });
    return paths.some(
      (path) => fileKind(path) === "lockfile" || TOOLCHAIN_PATHS.includes(path.split("/").at(-1) ?? ""),
    );
  }
}

/** A pool of worktrees. They are reused, so dependencies are installed once for each agent that runs at the same time. */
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

  /** A worktree outside the pool, which is never lent to an agent. */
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
