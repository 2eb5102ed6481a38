import { createHash } from "node:crypto";
import { diff3Merge } from "node-diff3";
import type { Oid } from "../primitives.ts";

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

/** A merge by lines costs three requests a file and, at worst, quadratic time. Past these limits a file counts as changed. */
const MAX_MERGED_FILES = 50;
const MAX_MERGED_LINES = 20_000;
const CONFLICT = Symbol("conflict");

/**
 * Tells whether a rebase or "Update branch" kept a change as it was. Applies the old change (`oldBase` to `oldHead`) to
 * `newBase` as git would, and returns the paths at which `newHead` differs from the result, in content or file mode.
 */
export function reapply(trees: Trees, blob: (oid: Oid) => Buffer | null): string[] {
  const { oldBase, oldHead, newBase, newHead } = trees;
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

/** A three-way merge of one value: takes the side that changed it. */
function mergeValue<T>(base: T, ours: T, theirs: T): T | typeof CONFLICT {
  if (base === ours) return theirs;
  return base === theirs || ours === theirs ? ours : CONFLICT;
}

/** The object id that git gives the merge of base, ours and theirs; null if they do not merge. */
function mergedOid(blobs: readonly (Buffer | null)[]): Oid | null {
  // Latin-1 maps bytes to characters one to one, so the merge is exact in any encoding.
  const [base, ours, theirs] = blobs.map((bytes) =>
    !bytes || bytes.includes(0) ? null : bytes.toString("latin1").split(/(?<=\n)/),
  );
  if (!base || !ours || !theirs || Math.max(base.length, ours.length, theirs.length) > MAX_MERGED_LINES) return null;
  const regions = diff3Merge(ours, base, theirs);
  if (regions.some((region) => region.conflict)) return null;
  const merged = Buffer.from(regions.flatMap((region) => region.ok ?? []).join(""), "latin1");
  return createHash("sha1").update(`blob ${merged.length}\0`).update(merged).digest("hex");
}
