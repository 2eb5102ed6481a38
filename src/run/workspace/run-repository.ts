import { randomUUID } from "node:crypto";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { LRUCache } from "lru-cache";
import { InputError } from "../../text/input-error.ts";
import type { Edit } from "../rules/edits.ts";
import type { RunState } from "../state.ts";
import { type GitOptions, isolatedGit } from "./isolated-git.ts";
import { MAX_FILE_BYTES, MAX_READ_BYTES, MB, mustReadRemoved } from "./limits.ts";

const ABSENT = "000000";
const SUBMODULE = "160000";
const MAX_CACHED_CHARACTERS = 4_000_000;
const MAX_CACHED_PATHS = 150_000;
const MAX_PATCH_BYTES = 2 * MB;
/** The most that may change in a file which is too large to read whole. */
export const MAX_EXCERPT_BYTES = MB;
const BATCH_BYTES = 4 * MB;

/** The difference between two commits. */
export interface CommitRange {
  readonly from: string;
  readonly commit: string;
}

interface Side {
  readonly mode: string;
  readonly oid: string;
}

export interface Entry {
  readonly path: string;
  readonly before: Side;
  readonly after: Side;
}

export interface TreeFile {
  readonly path: string;
  readonly mode: string;
}

export interface TreeFolders {
  readonly folders: ReadonlySet<string>;
  readonly submodules: readonly { readonly path: string; readonly commit: string }[];
}

interface Blob {
  readonly oid: string;
  readonly size: number;
}

/** The bare repository in which a run does all its work. It is separate from the user's own. */
export class RunRepository {
  readonly gitDir: string;
  readonly #author: RunState["author"];
  readonly #identity: Readonly<Record<string, string>>;
  readonly #trees = new Map<string, string>();
  readonly #entries = listCache<Entry>();
  readonly #files = listCache<TreeFile>();
  readonly #folders = new LRUCache<string, TreeFolders>({ max: 8 });
  readonly #texts = new LRUCache<string, string>({
    maxSize: MAX_CACHED_CHARACTERS,
    sizeCalculation: (text, name) => text.length + name.length + 100,
  });

  #submoduleStore: RunRepository | undefined;

  constructor(gitDir: string, { name, email }: RunState["author"]) {
    this.gitDir = gitDir;
    this.#author = { name, email };
    this.#identity = {
      GIT_AUTHOR_NAME: name,
      GIT_AUTHOR_EMAIL: email,
      GIT_COMMITTER_NAME: name,
      GIT_COMMITTER_EMAIL: email,
    };
  }

  /** Holds the submodules' commits, so that they stay out of the run's history and out of what is pushed. */
  get submoduleStore(): RunRepository {
    this.#submoduleStore ??= new RunRepository(join(this.gitDir, "submodules.git"), this.#author);
    return this.#submoduleStore;
  }

  async git(args: readonly string[], options: GitOptions = {}): Promise<string> {
    return (await this.#bytes(args, options)).toString();
  }

  async commit(tree: string, parents: string | readonly string[], message: string): Promise<string> {
    const options = [parents].flat().flatMap((parent) => ["-p", parent]);
    const commit = (
      await this.git(["commit-tree", tree, ...options], { input: `${message}\n`, env: this.#identity })
    ).trim();
    this.#trees.set(commit, tree);
    return commit;
  }

  async treeOf(commit: string): Promise<string> {
    const tree = this.#trees.get(commit) ?? (await this.git(["rev-parse", `${commit}^{tree}`])).trim();
    this.#trees.set(commit, tree);
    return tree;
  }

  /** Every file, symlink and submodule of the commit. */
  async files(commit: string): Promise<TreeFile[]> {
    const known = this.#files.get(commit);
    if (known) return known;
    const listing = await this.git(["ls-tree", "-r", "-z", commit]);
    const files = Array.from(listing.matchAll(/(\d+) [^\t]+\t([^\0]+)\0/g), ([, mode = "", path = ""]) => ({
      path,
      mode,
    }));
    this.#files.set(commit, files);
    return files;
  }

  async folders(commit: string): Promise<TreeFolders> {
    const known = this.#folders.get(commit);
    if (known) return known;
    const rows = [...(await this.git(["ls-tree", "-r", "-d", "-z", commit])).matchAll(/(\d+) \w+ (\w+)\t([^\0]+)\0/g)];
    const found = {
      folders: new Set(rows.map(([, , , path = ""]) => path)),
      submodules: rows.flatMap(([, mode, oid = "", path = ""]) => (mode === SUBMODULE ? { path, commit: oid } : [])),
    };
    this.#folders.set(commit, found);
    return found;
  }

  async submodules(commit: string): Promise<string[]> {
    return (await this.folders(commit)).submodules.map(({ path }) => path);
  }

  /** Whether any text file of the commit holds this exact text, which must be one line. */
  async mentions(commit: string, text: string): Promise<boolean> {
    if (text === "" || /[\0\n]/.test(text)) return false;
    const args = ["grep", "-I", "--files-with-matches", "--fixed-strings", "-f", "-", commit, "--"];
    return (await this.git(args, { input: text, maxBytes: 0, mayFindNothing: true })) !== "";
  }

  /** A rename shows as a removal and an addition, so that guards check both paths. */
  async entries({ from, commit }: CommitRange): Promise<Entry[]> {
    const known = from === commit ? [] : this.#entries.get(from + commit);
    if (known) return known;
    const raw = await this.git(["diff-tree", "-r", "-z", "--no-renames", from, commit]);
    const entries = Array.from(
      raw.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w\0([^\0]+)\0/g),
      ([, oldMode = "", mode = "", oldOid = "", oid = "", path = ""]) => ({
        path,
        before: { mode: oldMode, oid: oldOid },
        after: { mode, oid },
      }),
    );
    this.#entries.set(from + commit, entries);
    return entries;
  }

  async paths(work: CommitRange): Promise<string[]> {
    return (await this.entries(work)).map(({ path }) => path);
  }

  /**
   * Every changed file with its text. All new text is always there, since guards look for secrets in it.
   * @throws InputError if that is more than can be held in memory.
   */
  async edits(work: CommitRange): Promise<Edit[]> {
    const entries = await this.entries(work);
    const sizes = await this.#sizes(entries);
    const size = ({ oid }: Side): number => sizes.get(oid) ?? 0;
    const cost = ({ before, after }: Entry): number => size(before) + size(after);
    const isOptional = ({ path, before, after }: Entry): boolean =>
      after.mode === ABSENT && !mustReadRemoved(path, size(before));
    const oldBlobs = new Set(entries.map(({ before }) => before.oid));

    let room = MAX_READ_BYTES;
    const spend = (bytes: number): void => {
      room -= bytes;
      if (room < 0) throw new InputError(`The change holds more than ${MAX_READ_BYTES / MB} MB, too much to check.`);
    };
    const excerpts = new Map<Entry, { before: string; after: string }>();
    const unread = (side: Side): string => (side.mode === ABSENT ? "" : placeholder({ ...side, size: size(side) }));
    for (const entry of entries.filter((one) => !isOptional(one))) {
      const { path, before, after } = entry;
      if (size(after) <= MAX_FILE_BYTES) {
        const isBeforeRead = size(before) <= MAX_FILE_BYTES;
        spend(isBeforeRead ? cost(entry) : size(after));
        if (!isBeforeRead)
          excerpts.set(entry, { before: unread(before), after: (await this.read([after.oid]))[0] ?? "" });
        continue;
      }
      // A large file that only moved holds no new text.
      const lines = oldBlobs.has(after.oid)
        ? { before: "", after: "" }
        : await this.changedLines(before.oid, after.oid);
      if (!lines) throw new InputError(`${path} is larger than ${MAX_FILE_BYTES / MB} MB, too much to check.`);
      spend(lines.before.length + lines.after.length);
      excerpts.set(entry, { before: unread(before) + lines.before, after: unread(after) + lines.after });
    }
    for (const entry of entries.filter(isOptional).sort((a, b) => cost(a) - cost(b))) {
      if (cost(entry) <= Math.min(room, MAX_FILE_BYTES)) spend(cost(entry));
      else excerpts.set(entry, { before: unread(entry.before), after: "" });
    }

    const sides = entries.flatMap((entry) => (excerpts.has(entry) ? [] : [entry.before, entry.after]));
    const texts = await this.#load(sides.map((side) => ({ oid: side.oid, size: size(side) })));
    return entries.map((entry) => {
      const { path, before, after } = entry;
      const excerpt = excerpts.get(entry);
      return excerpt
        ? { path, mode: after.mode, ...excerpt, isExcerpt: true }
        : { path, mode: after.mode, before: texts.get(before.oid) ?? "", after: texts.get(after.oid) ?? "" };
    });
  }

  /** The lines in which two blobs differ, with some context. Undefined if they are too many, or a blob is absent. */
  async changedLines(before: string, after: string): Promise<{ before: string; after: string } | undefined> {
    if (/^0+$/.test(before)) return undefined;
    const diff = await this.#bytes(["diff", "--text", before, after], { maxBytes: MAX_EXCERPT_BYTES });
    if (diff.length > MAX_EXCERPT_BYTES) return undefined;
    const lines = diff.toString("utf8", diff.indexOf("\n@@") + 1).split("\n");
    const side = (sign: string): string =>
      lines.flatMap((line) => (line[0] === sign || line[0] === " " ? `${line.slice(1)}\n` : [])).join("");
    return { before: side("-"), after: side("+") };
  }

  /**
   * The text of each blob, named by its id or as `<commit>:<path>`. It is empty where there is no such blob, and a line
   * that says so where the blob is too large to read. Guards use `edits`, which never skips new text.
   */
  async read(names: readonly string[]): Promise<string[]> {
    const known = names.map((name) => this.#texts.get(name));
    if (known.every((text) => text !== undefined)) return known;
    const blobs = await this.blobs(names);
    let room = MAX_READ_BYTES;
    const fitting = blobs
      .filter((blob) => blob !== undefined)
      .sort((a, b) => a.size - b.size)
      .filter(({ size }) => {
        room -= size;
        return size <= MAX_FILE_BYTES && room >= 0;
      });
    const texts = await this.#load(fitting);
    return names.map((name, at) => {
      const blob = blobs[at];
      if (blob && !texts.has(blob.oid)) return placeholder(blob);
      const text = (blob && texts.get(blob.oid)) ?? "";
      this.#texts.set(name, text);
      return text;
    });
  }

  /** The id and size of each blob, named as for `read`. */
  async blobs(names: readonly string[]): Promise<(Blob | undefined)[]> {
    if (names.length === 0) return [];
    const input = names.map((name) => `${name.replaceAll("\n", " ")}\n`).join("");
    const lines = (await this.git(["cat-file", "--batch-check", "--buffer"], { input })).split("\n");
    return names.map((_, at) => {
      const [, oid, size] = /^(\w+) blob (\d+)$/.exec(lines[at] ?? "") ?? [];
      return oid === undefined ? undefined : { oid, size: Number(size) };
    });
  }

  /** Names every changed file. If the patch would be too long, the largest files show as binary ones do. */
  async patch(work: CommitRange): Promise<string> {
    const diffTo = (commit: string): string[] => ["diff-tree", "-r", "--patch", "--find-renames", work.from, commit];
    const whole = await this.#bytes(diffTo(work.commit), { maxBytes: MAX_PATCH_BYTES });
    if (whole.length <= MAX_PATCH_BYTES) return whole.toString();

    const entries = await this.entries(work);
    const sizes = await this.#sizes(entries);
    const cost = ({ before, after }: Entry): number => (sizes.get(before.oid) ?? 0) + (sizes.get(after.oid) ?? 0) + 200;
    let room = MAX_PATCH_BYTES / 2;
    const shown = new Set<string>();
    for (const entry of entries.toSorted((a, b) => cost(a) - cost(b))) {
      room -= cost(entry);
      if (room >= 0) shown.add(entry.path);
    }
    const smaller = await this.apply(work, work.from, "Smaller files", (path) => shown.has(path));
    const others = entries.filter(({ path }) => !shown.has(path));
    return (await this.git(diffTo(smaller))) + others.map(binaryPatch).join("");
  }

  /** The paths that the work changed, and that `onto` has changed in another way since the work began. */
  async conflicts(work: CommitRange, onto: string): Promise<string[]> {
    const theirs = new Map(
      (await this.entries({ from: work.from, commit: onto })).map(({ path, after }) => [path, after.oid]),
    );
    const entries = await this.entries(work);
    return entries.filter(({ path, after }) => (theirs.get(path) ?? after.oid) !== after.oid).map(({ path }) => path);
  }

  /** A commit on top of `onto` with the work's files, or only the `chosen` ones. Files are replaced, never merged. */
  async apply(work: CommitRange, onto: string, message: string, chosen?: (path: string) => boolean): Promise<string> {
    const entries = (await this.entries(work)).filter(({ path }) => chosen?.(path) ?? true);
    if (entries.length === 0) return onto;
    if (work.from === onto && !chosen) return this.commit(await this.treeOf(work.commit), onto, message);
    return this.#commitFiles(onto, entries, message);
  }

  /** A commit on top of `onto` in which these files have these texts. An executable file stays executable. */
  async withFiles(onto: string, texts: ReadonlyMap<string, string>, message: string): Promise<string> {
    if (texts.size === 0) return onto;
    const executables = new Set((await this.files(onto)).flatMap(({ path, mode }) => (mode === "100755" ? path : [])));
    const files = [];
    for (const [path, input] of texts) {
      const oid = (await this.git(["hash-object", "-w", "--stdin"], { input })).trim();
      files.push({ path, after: { mode: executables.has(path) ? "100755" : "100644", oid } });
    }
    return this.#commitFiles(onto, files, message);
  }

  async #commitFiles(onto: string, files: readonly Omit<Entry, "before">[], message: string): Promise<string> {
    const env = { GIT_INDEX_FILE: join(this.gitDir, `index-${randomUUID()}`) };
    const input = files
      .map(({ path, after }) => `${after.mode === ABSENT ? 0 : after.mode} ${after.oid}\t${path}\0`)
      .join("");
    try {
      await this.git(["read-tree", onto], { env });
      await this.git(["update-index", "-z", "--index-info"], { env, input });
      return await this.commit((await this.git(["write-tree"], { env })).trim(), onto, message);
    } finally {
      await rm(env.GIT_INDEX_FILE, { force: true });
    }
  }

  async #sizes(entries: readonly Entry[]): Promise<Map<string, number>> {
    const oids = new Set(entries.flatMap(({ before, after }) => [before.oid, after.oid]));
    const blobs = await this.blobs([...oids]);
    return new Map(blobs.filter((blob) => blob !== undefined).map(({ oid, size }) => [oid, size]));
  }

  /** The blobs' texts by id. They are read a few megabytes at a time, so that few bytes are held twice. */
  async #load(blobs: readonly Blob[]): Promise<Map<string, string>> {
    const texts = new Map<string, string>();
    const batches: Blob[][] = [];
    let bytes = Infinity;
    for (const blob of blobs) {
      if (texts.has(blob.oid)) continue;
      const known = blob.size === 0 ? "" : this.#texts.get(blob.oid);
      texts.set(blob.oid, known ?? "");
      if (known !== undefined) continue;
      bytes += blob.size;
      if (bytes > BATCH_BYTES) {
        batches.push([]);
        bytes = blob.size;
      }
      batches.at(-1)?.push(blob);
    }
    for (const batch of batches) {
      const input = batch.map(({ oid }) => `${oid}\n`).join("");
      const output = await this.#bytes(["cat-file", "--batch", "--buffer"], { input });
      let at = 0;
      for (const { oid, size } of batch) {
        const start = output.indexOf("\n", at) + 1;
        const text = output.toString("utf8", start, start + size);
        texts.set(oid, text);
        this.#texts.set(oid, text);
        at = start + size + 1;
      }
    }
    return texts;
  }

  #bytes(args: readonly string[], options: GitOptions): Promise<Buffer> {
    return isolatedGit([`--git-dir=${this.gitDir}`, ...args], options);
  }
}

function listCache<T>(): LRUCache<string, T[]> {
  return new LRUCache({ maxSize: MAX_CACHED_PATHS, sizeCalculation: (list) => list.length + 1 });
}

/** Stands for a blob that is not read. It holds the id, so two different blobs never look alike. */
function placeholder({ oid, size }: Blob): string {
  return `[too large to read whole: ${size} bytes, blob ${oid}]\n`;
}

/** What git prints for a binary file. */
function binaryPatch({ path, before, after }: Entry): string {
  const octal = (character: string): string => `\\${character.charCodeAt(0).toString(8).padStart(3, "0")}`;
  const escaped = path.replace(/[^ -\uffff]|["\\]/g, octal);
  const [a, b] = ["a", "b"].map((side) => (escaped === path ? `${side}/${path}` : `"${side}/${escaped}"`));
  const header = `diff --git ${a} ${b}\n`;
  if (before.mode === ABSENT) return `${header}new file mode ${after.mode}\nBinary files /dev/null and ${b} differ\n`;
  if (after.mode === ABSENT)
    return `${header}deleted file mode ${before.mode}\nBinary files ${a} and /dev/null differ\n`;
  return `${header}Binary files ${a} and ${b} differ\n`;
}
