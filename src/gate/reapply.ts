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

/** Merging lines takes quadratic time at worst, and three requests a file. Past these, a file counts as changed. */
const MAX_MERGED_FILES = 50;
const MAX_MERGED_LINES = 20_000;
const CONFLICT = Symbol("conflict");

/** The paths at which the new head is not the old change reapplied to the new base, modes included. */
export function reapply(trees: Trees, blob: (oid: Oid) => Buffer | null): string[] {
  const { oldBase, oldHead, newBase, newHead } = trees;
  const paths = new Set([...oldBase.keys(), ...oldHead.keys(), ...newBase.keys(), ...newHead.keys()]);
  const drift: string[] = [];
  const merges: { path: string; oids: Oid[] }[] = [];

  for (const path of paths) {
    const [base, ours, theirs, actual] = [oldBase, oldHead, newBase, newHead].map((tree) => tree.get(path));
    const oid = pick(base?.oid, ours?.oid, theirs?.oid);
    if (pick(base?.mode, ours?.mode, theirs?.mode) !== actual?.mode) drift.push(path);
    else if (oid === CONFLICT && base && ours && theirs && actual?.mode.startsWith("100")) {
      merges.push({ path, oids: [base.oid, ours.oid, theirs.oid] });
    } else if (oid !== actual?.oid) drift.push(path);
  }
  // One changed path settles it, and saves reading the files that both sides touched.
  if (drift.length > 0) return drift.sort();
  return merges
    .filter(
      ({ path, oids }, index) =>
        index >= MAX_MERGED_FILES || mergedOid(oids.map((oid) => blob(oid))) !== newHead.get(path)?.oid,
    )
    .map(({ path }) => path)
    .sort();
}

function pick<T>(base: T, ours: T, theirs: T): T | typeof CONFLICT {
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
