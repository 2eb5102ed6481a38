export type Files = Readonly<Record<string, string>>;
/** New content by path, a function of the old content, or null to delete. */
export type Edit = Readonly<Record<string, string | null | ((old: string) => string)>>;

export interface Credits {
  author: string | null;
  committer: string | null;
  coAuthors: string[];
  headline: string;
  /** The message after the headline. */
  body?: string;
  signedByGitHub: boolean;
}

export interface GitCommit extends Credits {
  oid: string;
  parents: string[];
  files: Files;
  /** Copies keep it. */
  authoredAt: number;
  /** The commit that this one is a rebased copy of, or itself. */
  origin: string;
  /** Itself and its ancestors, oldest first. */
  history: Set<string>;
}

export class Git {
  readonly #commits = new Map<string, GitCommit>();

  constructor(readonly now = () => 0) {}

  at(oid: string): GitCommit {
    const commit = this.#commits.get(oid);
    if (!commit) throw new Error(`No commit ${oid}`);
    return commit;
  }

  commit(parents: string[], files: Files, credits: Credits & { origin?: string }): string {
    const oid = `c${String(this.#commits.size).padStart(4, "0")}`;
    const history = new Set([...parents.flatMap((parent) => [...this.at(parent).history]), oid].sort());
    this.#commits.set(oid, { origin: oid, authoredAt: this.now(), ...credits, oid, parents, files, history });
    return oid;
  }

  mergeBase(base: string, head: string): string {
    return [...this.at(head).history].findLast((oid) => this.at(base).history.has(oid)) as string;
  }

  /** `git log --reverse base..head` */
  range(base: string, head: string): GitCommit[] {
    return [...this.at(head).history].filter((oid) => !this.at(base).history.has(oid)).map((oid) => this.at(oid));
  }

  /** `git diff --name-only base...head` */
  changedPaths(base: string, head: string): string[] {
    return differing(this.at(this.mergeBase(base, head)).files, this.at(head).files);
  }

  /** Applies the change from `from` to `to` on `onto`. A conflict is resolved in favour of the change. */
  apply(from: string, to: string, onto: string): { files: Files; conflict: boolean } {
    const [old, ours, theirs] = [from, to, onto].map((oid) => this.at(oid).files);
    const files = { ...theirs };
    let conflict = false;
    const pick = (was, mine, other) => {
      conflict ||= mine !== was && other !== was && mine !== other;
      return mine === was ? other : mine;
    };
    for (const path of differing(old, ours)) {
      const versions = [old[path], ours[path], theirs[path]];
      const [was, mine, other] = versions.map((text) => text?.split("\n"));
      // Tests edit lines in place, so lines can be paired by number.
      const inPlace = was && was.length === mine?.length && was.length === other?.length;
      files[path] = inPlace ? was.map((line, i) => pick(line, mine[i], other[i])).join("\n") : pick(...versions);
      if (files[path] === undefined) delete files[path];
    }
    return { files, conflict };
  }
}

export function differing(a: Files, b: Files): string[] {
  return Object.keys({ ...a, ...b }).filter((path) => a[path] !== b[path]);
}

export function edited(files: Files, edit: Edit): Files {
  const result = { ...files };
  for (const [path, content] of Object.entries(edit)) {
    if (content === null) delete result[path];
    else result[path] = typeof content === "string" ? content : content(files[path]);
  }
  return result;
}

export function creditsOf(by: string | null, rest: Partial<Credits> = {}): Credits {
  return { author: by, committer: by, coAuthors: [], headline: "Change something", signedByGitHub: false, ...rest };
}
