import type { GitStore } from "./git-store.ts";

/** Path to content; null deletes. With mode 160000 the content is the submodule's commit. */
export type Files = Record<string, string | Buffer | null | { content: string | Buffer; mode: string | number }>;
export type TreeEntry = { name: string; mode: string; type: "blob" | "tree" | "commit"; oid: string };

const TREE = "040000";
const SUBMODULE = "160000";
const parsed = new Map<string, TreeEntry[]>();

export function readTree(git: GitStore, oid: string): TreeEntry[] {
  const known = parsed.get(oid);
  if (known) return known;
  const data = git.read(oid);
  const entries: TreeEntry[] = [];
  for (let at = 0; at < data.length; ) {
    const space = data.indexOf(" ", at);
    const end = data.indexOf(0, space);
    const mode = data.toString("utf8", at, space).padStart(6, "0");
    at = end + 21;
    entries.push(entry(data.toString("utf8", space + 1, end), mode, data.toString("hex", end + 1, at)));
  }
  parsed.set(oid, entries);
  return entries;
}

/** Every entry below a tree, named by its path. */
export function walkTree(git: GitStore, oid: string, prefix = ""): TreeEntry[] {
  return readTree(git, oid).flatMap((child) => {
    const name = prefix + child.name;
    return [{ ...child, name }, ...(child.type === "tree" ? walkTree(git, child.oid, `${name}/`) : [])];
  });
}

export function entryAt(git: GitStore, tree: string, path: string): TreeEntry | undefined {
  let found: TreeEntry | undefined = entry("", TREE, tree);
  for (const name of path.split("/").filter(Boolean)) {
    found = found?.type === "tree" ? readTree(git, found.oid).find((child) => child.name === name) : undefined;
  }
  return found;
}

export function editTree(git: GitStore, tree: string | undefined, files: Files): string {
  const entries = new Map((tree ? readTree(git, tree) : []).map((child) => [child.name, child]));
  const folders = new Map<string, Files>();
  for (const [path, file] of Object.entries(files)) {
    const [name = "", ...rest] = path.split("/");
    if (rest.length > 0) {
      folders.set(name, Object.assign(folders.get(name) ?? {}, { [rest.join("/")]: file }));
    } else if (file === null) {
      entries.delete(name);
    } else {
      const old = entries.get(name);
      const plain = typeof file === "string" || Buffer.isBuffer(file);
      const { content, mode } = plain ? { content: file, mode: old?.type === "blob" ? old.mode : "100644" } : file;
      const octal = typeof mode === "number" && mode <= 0o160000 ? mode.toString(8) : String(mode);
      const oid = octal === SUBMODULE ? String(content) : git.write("blob", Buffer.from(content));
      entries.set(name, entry(name, octal, oid));
    }
  }
  for (const [name, inside] of folders) {
    const old = entries.get(name);
    const oid = editTree(git, old?.type === "tree" ? old.oid : undefined, inside);
    if (readTree(git, oid).length > 0) entries.set(name, entry(name, TREE, oid));
    else if (old?.type === "tree") entries.delete(name);
  }
  const rows = [...entries.values()]
    .map((child) => ({ ...child, key: Buffer.from(child.type === "tree" ? `${child.name}/` : child.name) }))
    .sort((a, b) => Buffer.compare(a.key, b.key))
    .flatMap(({ mode, name, oid }) => [Buffer.from(`${Number(mode)} ${name}\0`), Buffer.from(oid, "hex")]);
  return git.write("tree", Buffer.concat(rows));
}

function entry(name: string, mode: string, oid: string): TreeEntry {
  return { name, mode, oid, type: mode === TREE ? "tree" : mode === SUBMODULE ? "commit" : "blob" };
}
