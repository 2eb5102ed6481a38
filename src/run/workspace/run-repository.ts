import { randomUUID } from "node:crypto";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { LRUCache } from "lru-cache";
import type { Edit } from "../rules/edits.ts";
import type { RunState } from "../state.ts";
import { isolatedGit } from "./isolated-git.ts";

const ABSENT = "000000";
const MAX_CACHED_CHARACTERS = 50_000_000;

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

/** The bare repository in which a run does all its work, apart from the user's own. */
export class RunRepository {
  readonly gitDir: string;
  readonly #identity: Readonly<Record<string, string>>;
  readonly #trees = new Map<string, string>();
  readonly #entries = new Map<string, Entry[]>();
  readonly #texts = new LRUCache<string, string>({
    maxSize: MAX_CACHED_CHARACTERS,
    sizeCalculation: (text, name) => text.length + name.length,
  });

  #submodules: Promise<string[]> | undefined;

  constructor(gitDir: string, { name, email }: RunState["author"]) {
    this.gitDir = gitDir;
    this.#identity = {
      GIT_AUTHOR_NAME: name,
      GIT_AUTHOR_EMAIL: email,
      GIT_COMMITTER_NAME: name,
      GIT_COMMITTER_EMAIL: email,
    };
  }

  async git(args: readonly string[], options: Parameters<typeof isolatedGit>[1] = {}): Promise<string> {
    return (await isolatedGit([`--git-dir=${this.gitDir}`, ...args], options)).toString();
  }

  async commit(tree: string, parent: string, message: string): Promise<string> {
    const commit = (
      await this.git(["commit-tree", tree, "-p", parent], { input: `${message}\n`, env: this.#identity })
    ).trim();
    this.#trees.set(commit, tree);
    return commit;
  }

  async treeOf(commit: string): Promise<string> {
    const tree = this.#trees.get(commit) ?? (await this.git(["rev-parse", `${commit}^{tree}`])).trim();
    this.#trees.set(commit, tree);
    return tree;
  }

  /** No agent may add one, so the list of the run's first commit holds for all. */
  submodules(commit: string): Promise<string[]> {
    this.#submodules ??= this.git(["ls-tree", "-r", "-d", "-z", commit]).then((listing) =>
      listing.split("\0").flatMap((entry) => (entry.startsWith("160000") ? entry.slice(entry.indexOf("\t") + 1) : [])),
    );
    return this.#submodules;
  }

  /** A rename shows as a removal and an addition, so that both names are judged. */
  async entries({ from, commit }: CommitRange): Promise<Entry[]> {
    const known = from === commit ? [] : this.#entries.get(from + commit);
    if (known) return known;
    const raw = await this.git(["diff-tree", "-r", "-z", "--no-renames", from, commit]);
    const entries = [...raw.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w\0([^\0]+)\0/g)].map(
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

  async edits(work: CommitRange): Promise<Edit[]> {
    const entries = await this.entries(work);
    const texts = await this.read(entries.flatMap(({ before, after }) => [before.oid, after.oid]));
    return entries.map(({ path, after }, at) => ({
      path,
      mode: after.mode,
      before: texts[2 * at] ?? "",
      after: texts[2 * at + 1] ?? "",
    }));
  }

  /** The text of each blob, named by its id or as `<commit>:<path>`. Empty where there is none. */
  async read(names: readonly string[]): Promise<string[]> {
    const known = names.map((name) => this.#texts.get(name));
    if (known.every((text) => text !== undefined)) return known;
    const input = names.map((name) => `${name.replaceAll("\n", " ")}\n`).join("");
    const output = await isolatedGit([`--git-dir=${this.gitDir}`, "cat-file", "--batch"], { input });
    let at = 0;
    return names.map((name) => {
      const start = output.indexOf("\n", at) + 1;
      const [, type, size] = /^\w+ (\w+) (\d+)\n$/.exec(output.toString("utf8", at, start)) ?? [];
      at = size === undefined ? start : start + Number(size) + 1;
      const text = type === "blob" ? output.toString("utf8", start, at - 1) : "";
      this.#texts.set(name, text);
      return text;
    });
  }

  patch({ from, commit }: CommitRange): Promise<string> {
    return this.git(["diff-tree", "-r", "--patch", "--find-renames", from, commit]);
  }

  /** The paths that both the work and the way from its start to `onto` changed, and not alike. */
  async conflicts(work: CommitRange, onto: string): Promise<string[]> {
    const theirs = new Map(
      (await this.entries({ from: work.from, commit: onto })).map(({ path, after }) => [path, after.oid]),
    );
    const entries = await this.entries(work);
    return entries.filter(({ path, after }) => (theirs.get(path) ?? after.oid) !== after.oid).map(({ path }) => path);
  }

  /** A commit on top of `onto` with the work's files, or only the `chosen` ones, each taken whole. */
  async apply(work: CommitRange, onto: string, message: string, chosen?: (path: string) => boolean): Promise<string> {
    const entries = (await this.entries(work)).filter(({ path }) => chosen?.(path) ?? true);
    if (entries.length === 0) return onto;
    if (work.from === onto && !chosen) return this.commit(await this.treeOf(work.commit), onto, message);

    const env = { GIT_INDEX_FILE: join(this.gitDir, `index-${randomUUID()}`) };
    const input = entries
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
}
