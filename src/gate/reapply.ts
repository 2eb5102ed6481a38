import { createHash } from "node:crypto";
import type { Oid } from "../primitives.ts";
import { CONFLICT, mergeLines, mergeValue } from "./merge-lines.ts";

interface Entry {
  readonly mode: string;
  readonly oid: Oid;
}

/** Every file, link and submodule of a commit, by path. */
export type Tree = ReadonlyMap<string, Entry>;

interface Trees {
  readonly oldBase: Tree;
  readonly oldHead: Tree;
  readonly newBase: Tree;
  readonly newHead: Tree;
}

type ReadBlob = (oid: Oid) => Buffer | null;

/** A merge by lines costs three requests a file. Past this limit a file counts as changed. */
const MAX_MERGED_FILES = 50;
/** How many new files are read in search of one that was both renamed and edited. */
const MAX_RENAME_CANDIDATES = 20;
/** As in git, a file was renamed if the new one has at least half of its content. */
const MIN_SIMILARITY = 0.5;

/**
 * Tells whether a rebase or "Update branch" kept a change as it was. Applies the old change (`oldBase` to `oldHead`) to
 * `newBase` as git would, and returns the paths at which `newHead` differs from the result, in content or file mode.
 */
export function reapply(trees: Trees, blob: ReadBlob): string[] {
  const { oldBase, oldHead, newBase, newHead } = followRenames(trees, blob);
  const paths = new Set([...oldBase.keys(), ...oldHead.keys(), ...newBase.keys(), ...newHead.keys()]);
  const changed: string[] = [];
  const toMerge: { path: string; oids: Oid[] }[] = [];

  for (const path of paths) {
    const [base, ours, theirs, actual] = [oldBase, oldHead, newBase, newHead].map((tree) => tree.get(path));
    const oid = mergeValue(base?.oid, ours?.oid, theirs?.oid);
    if (mergeValue(base?.mode, ours?.mode, theirs?.mode) !== actual?.mode) changed.push(path);
    else if (oid === CONFLICT && base && ours && theirs && actual?.mode.startsWith("100")) {
      toMerge.push({ path, oids: [base.oid, ours.oid, theirs.oid] });
    } else if (oid !== actual?.oid) changed.push(path);
  }
  // One changed path already ends an approval, so the files that both sides touched need not be fetched.
  if (changed.length > 0) return changed.sort();
  return toMerge
    .filter(
      ({ path, oids }, index) =>
        index >= MAX_MERGED_FILES || mergedOid(oids.map((oid) => blob(oid))) !== newHead.get(path)?.oid,
    )
    .map(({ path }) => path)
    .sort();
}

/** Where one side renamed a file that the other edited, gives that file its new name on all sides. */
function followRenames(trees: Trees, blob: ReadBlob): Trees {
  const [oldBase, oldHead, newBase] = [new Map(trees.oldBase), new Map(trees.oldHead), new Map(trees.newBase)];
  let searches = 0;
  for (const [renamer, editor] of [
    [newBase, oldHead],
    [oldHead, newBase],
  ] as const) {
    for (const [path, original] of [...oldBase]) {
      const edited = editor.get(path);
      if (renamer.has(path) || !edited || (edited.oid === original.oid && edited.mode === original.mode)) continue;
      if (searches++ >= MAX_MERGED_FILES) break;
      const added = [...renamer].filter(([name]) => !oldBase.has(name) && !editor.has(name));
      // A submodule's id names a commit of another repository, which cannot be read as a file.
      const newPath = original.mode === "160000" ? undefined : renamedTo(path, original.oid, added, blob);
      if (newPath === undefined) continue;
      oldBase.set(newPath, original).delete(path);
      editor.set(newPath, edited).delete(path);
    }
  }
  return { oldBase, oldHead, newBase, newHead: trees.newHead };
}

/** Which added file a removed one became. Undefined if two fit equally, or whoever merges could choose where an edit goes. */
function renamedTo(path: string, oid: Oid, added: readonly [string, Entry][], blob: ReadBlob): string | undefined {
  const fileName = (name: string): string => name.slice(name.lastIndexOf("/") + 1);
  const identical = added.filter(([, entry]) => entry.oid === oid);
  const pool = identical.length > 0 ? identical : added.filter(([, { mode }]) => mode.startsWith("100"));
  const namesakes = pool.filter(([name]) => fileName(name) === fileName(path));
  const candidates = namesakes.length > 0 ? namesakes : pool;
  if (candidates.length > MAX_RENAME_CANDIDATES) return undefined;
  const [best, second] = candidates
    .map(([name, entry]) => ({ name, score: entry.oid === oid ? 1 : similarity(blob(oid), blob(entry.oid)) }))
    .toSorted((a, b) => b.score - a.score);
  return best && best.score >= MIN_SIMILARITY && best.score !== second?.score ? best.name : undefined;
}

/** The share of the larger file's bytes that are in lines which both files have. */
function similarity(a: Buffer | null, b: Buffer | null): number {
  if (!a || !b) return 0;
  const unmatched = new Map<string, number>();
  for (const line of linesOf(a) ?? []) unmatched.set(line, (unmatched.get(line) ?? 0) + 1);
  let shared = 0;
  for (const line of linesOf(b) ?? []) {
    const count = unmatched.get(line) ?? 0;
    if (count > 0) shared += line.length;
    unmatched.set(line, count - 1);
  }
  return shared / Math.max(a.length, b.length);
}

/** Null for a binary. Latin-1 maps bytes to characters one to one, so a merge is exact in any encoding. */
function linesOf(bytes: Buffer | null): string[] | null {
  return !bytes || bytes.includes(0) ? null : bytes.toString("latin1").split(/(?<=\n)/);
}

/** The object id that git gives the merge of base, ours and theirs; null if they do not merge. */
function mergedOid(blobs: readonly (Buffer | null)[]): Oid | null {
  const [base, ours, theirs] = blobs.map(linesOf);
  const text = base && ours && theirs ? mergeLines(base, ours, theirs) : null;
  if (text === null) return null;
  const merged = Buffer.from(text, "latin1");
  return createHash("sha1").update(`blob ${merged.length}\0`).update(merged).digest("hex");
}
