import type { GitStore } from "./git-store.ts";
import { entryAt } from "./trees.ts";

export type Ident = { name: string; email: string; time: number };
export type Commit = { oid: string; tree: string; parents: string[]; author: Ident; committer: Ident; message: string };

const parsed = new Map<string, Commit>();

export function writeCommit(git: GitStore, { tree, parents, author, committer, message }: Omit<Commit, "oid">): string {
  const line = ({ name, email, time }: Ident) => `${name} <${email}> ${time} +0000`;
  const headers = [`tree ${tree}`, ...parents.map((oid) => `parent ${oid}`)];
  const text = [...headers, `author ${line(author)}`, `committer ${line(committer)}`, "", message, ""].join("\n");
  return git.write("commit", Buffer.from(text));
}

export function readCommit(git: GitStore, oid: string): Commit {
  const known = parsed.get(oid);
  if (known) return known;
  const text = git.read(oid).toString();
  const gap = text.indexOf("\n\n");
  const headers = text.slice(0, gap).split("\n");
  const values = (key: string) => headers.filter((h) => h.startsWith(`${key} `)).map((h) => h.slice(key.length + 1));
  const ident = (key: string): Ident => {
    const [name = "", email = "", time = ""] = String(values(key)[0]).split(/ <|> /);
    return { name, email, time: Number.parseInt(time, 10) };
  };
  const commit = {
    oid,
    tree: String(values("tree")[0]),
    parents: values("parent"),
    author: ident("author"),
    committer: ident("committer"),
    message: text.slice(gap + 2).trimEnd(),
  };
  parsed.set(oid, commit);
  return commit;
}

/** The commit and all before it, parents first. */
export function ancestry(git: GitStore, oid: string, seen = new Set<string>()): Set<string> {
  if (seen.has(oid)) return seen;
  for (const parent of readCommit(git, oid).parents) ancestry(git, parent, seen);
  return seen.add(oid);
}

/** As `git log -- path`: the commits that changed the path, newest first. A merge follows a parent that has its content. */
export function historyOf(git: GitStore, tip: string, path?: string): string[] {
  const content = (oid: string) => (path ? entryAt(git, readCommit(git, oid).tree, path)?.oid : oid);
  const time = (oid: string) => readCommit(git, oid).committer.time;
  const reached = new Set([tip]);
  const found: string[] = [];
  for (const oid of reached) {
    const { parents } = readCommit(git, oid);
    const same = parents.find((parent) => content(parent) === content(oid));
    if (!same && (parents.length > 0 || content(oid))) found.push(oid);
    for (const parent of same ? [same] : parents) reached.add(parent);
  }
  return found.sort((a, b) => time(b) - time(a));
}

/** `base..head`, oldest first. */
export function commitsBetween(git: GitStore, base: string, head: string): string[] {
  const hidden = ancestry(git, base);
  return [...ancestry(git, head)].filter((oid) => !hidden.has(oid));
}

export function mergeBase(git: GitStore, a: string, b: string): string {
  const ours = ancestry(git, a);
  const base = [...ancestry(git, b)].findLast((oid) => ours.has(oid));
  if (!base) throw new Error(`${a} and ${b} share no history`);
  return base;
}
