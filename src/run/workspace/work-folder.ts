import { chmodSync, lstatSync, mkdirSync, opendirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { removeTree, writingTo } from "./disk.ts";
import { type GitOptions, isolatedGit } from "./isolated-git.ts";
import { MAX_FILE_BYTES, MB } from "./limits.ts";
import type { TreeFolders } from "./run-repository.ts";
import { type LeftOut, TOO_LARGE } from "./select-changes.ts";

/** What tools leave behind, and people ignore in their own git config rather than the project's. */
export const ALWAYS_IGNORED = [
  "node_modules/",
  "__pycache__/",
  ".pytest_cache/",
  ".mypy_cache/",
  ".ruff_cache/",
  ".DS_Store",
];
/** Removed although it is ignored: Python reuses bytecode if the source has the same size and is from the same second. */
const BYTECODE = ["--exclude=!__pycache__/", "--exclude=!**/__pycache__/*"];
const MAX_LISTING_BYTES = 4 * MB;
/** Well below what the system allows for a whole path. */
const MAX_FOLDER_PATH_BYTES = 700;
const MAX_REPORTED = 10_000;

/**
 * A folder that agents write to, as git sees it: a worktree, or a submodule inside one. Git is told where its own files
 * are, and never looks for a `.git` in the folder, which an agent could have planted with config of its own.
 */
export class WorkFolder {
  readonly path: string;
  readonly #gitDir: string;
  readonly #index: string;
  readonly #ignored = new Set(ALWAYS_IGNORED);

  constructor(path: string, gitDir: string, index: string) {
    this.path = path;
    this.#gitDir = gitDir;
    this.#index = index;
  }

  async git(args: readonly string[], options: GitOptions = {}): Promise<string> {
    return (await this.#bytes(args, options)).toString();
  }

  /** The records that git prints with `-z`. An agent can make any number of files, so a very long list is cut off. */
  async list(args: readonly string[]): Promise<{ records: string[]; isComplete: boolean }> {
    const output = await this.#bytes(args, { maxBytes: MAX_LISTING_BYTES });
    return { records: output.toString().split("\0").slice(0, -1), isComplete: output.length <= MAX_LISTING_BYTES };
  }

  /** Removes the files that git neither tracks nor ignores. */
  async clean(): Promise<void> {
    await this.git(["clean", "-ffdq", ...BYTECODE]);
  }

  /** Ignores every untracked file that is there, such as what the setup command made. */
  async ignoreUntracked(): Promise<void> {
    const { records } = await this.list(["ls-files", "-z", "--others", "--exclude-standard", "--directory"]);
    for (const path of records) this.#ignored.add(`/${path.replace(/[\\*?[\s]/g, "\\$&")}`);
    this.prepare();
  }

  /** Writes the ignore list, and removes the lock that an agent's own git leaves if it is killed. */
  prepare(): void {
    writingTo(this.#gitDir, () => writeFileSync(`${this.#index}.ignored`, [...this.#ignored].join("\n")));
    rmSync(`${this.#index}.lock`, { force: true });
  }

  /**
   * Makes the folder safe for git to read, except where git ignores it. Folders become writable, and every `.git` goes.
   * Returns what else it removed: a named pipe called `.gitignore`, for example, would make git wait for ever.
   */
  async tidy({ folders: tracked, submodules }: TreeFolders): Promise<LeftOut[]> {
    const removed: LeftOut[] = [];
    const skipped = new Set(submodules.map(({ path }) => path));
    // Paths are latin1 here, one character for each byte, so that a name which is not UTF-8 can still be opened.
    const onDisk = (path: string): Buffer => Buffer.concat([Buffer.from(`${this.path}/`), Buffer.from(path, "latin1")]);
    const decoded = (path: string): string => Buffer.from(path, "latin1").toString();
    const remove = (path: string, isFolder: boolean, reason?: string): void => {
      if (isFolder) removeTree(join(this.path, decoded(path)));
      else rmSync(onDisk(path));
      if (reason && removed.length < MAX_REPORTED) removed.push({ path: decoded(path), reason });
    };

    for (let queue = [""]; queue.length > 0; ) {
      const untracked: string[] = [];
      for (const folder of queue) {
        const entries = opendirSync(onDisk(folder), { encoding: "latin1" });
        for (let entry = entries.readSync(); entry; entry = entries.readSync()) {
          const path = folder + entry.name;
          if (entry.name === ".git") remove(path, entry.isDirectory());
          else if (entry.isDirectory()) {
            unlock(onDisk(path));
            if (skipped.has(decoded(path))) continue;
            if (tracked.has(decoded(path))) queue.push(`${path}/`);
            else if (path.length > MAX_FOLDER_PATH_BYTES) remove(path, true, "has too long a path");
            else untracked.push(`./${path}`);
          } else if (!entry.isFile() && !entry.isSymbolicLink()) remove(path, false, "is a pipe, socket or device");
          else if (/^\.git(?:ignore|attributes)$/.test(entry.name) && lstatSync(onDisk(path)).size > MAX_FILE_BYTES)
            remove(path, false, TOO_LARGE);
        }
        entries.closeSync();
      }
      if (untracked.length === 0) break;
      const input = Buffer.from(untracked.join("\0"), "latin1");
      const output = await this.#bytes(["check-ignore", "--no-index", "-z", "--stdin"], {
        input,
        mayFindNothing: true,
      });
      const ignored = new Set(output.toString("latin1").split("\0"));
      queue = untracked
        .filter((path) => !ignored.has(path) || path.endsWith("/__pycache__"))
        .map((path) => `${path.slice(2)}/`);
    }
    return removed;
  }

  #bytes(args: readonly string[], options: GitOptions): Promise<Buffer> {
    const location = [`--git-dir=${this.#gitDir}`, `--work-tree=${this.path}`];
    const ignored = ["-c", `core.excludesFile=${this.#index}.ignored`];
    const env = { GIT_INDEX_FILE: this.#index };
    return isolatedGit([...location, ...ignored, ...args], { ...options, cwd: this.path, env });
  }
}

/** Makes each part of `path` a real, writable folder under `root`, so that git cannot be led elsewhere by a symlink. */
export function ensureFolder(root: string, path: string): void {
  let folder = root;
  for (const name of path.split("/")) {
    folder = join(folder, name);
    if (lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) unlock(folder);
    else {
      removeTree(folder);
      writingTo(root, () => mkdirSync(folder));
    }
  }
}

function unlock(folder: string | Buffer): void {
  const { mode, uid } = lstatSync(folder);
  // Only its owner may change a folder's mode. A container that a test started can leave folders that root owns.
  if ((mode & 0o700) !== 0o700 && uid === process.getuid?.()) chmodSync(folder, mode | 0o700);
}
