import { type ChangedFile, pathsOf } from "../../change/change.ts";
import { type FileKind, fileKind } from "../../change/file-kind.ts";
import { type Sketch, sketchOf } from "../../change/sketch.ts";
import { changedLines, type Line } from "./lines.ts";
import { wordsOf } from "./words.ts";

/** Files of these kinds are judged by their paths alone. */
const UNREAD: readonly FileKind[] = ["lockfile", "generated", "vendored", "translation", "asset", "data"];
/** More lines than this would fill a sketch, which could then rule nothing out. */
const BLOCK = 40;

/** A changed file, prepared once for all signals. */
export interface ScannedFile extends ChangedFile {
  readonly names: readonly string[];
  /** Each name as words. */
  readonly nameWords: readonly string[];
  /** The kind under each name: source that moves into `docs/` is still source that went away. */
  readonly kinds: readonly FileKind[];
  readonly lines: readonly Line[];
  /** The same lines, a few at a time. */
  readonly blocks: readonly { readonly lines: readonly Line[]; readonly sketch: Sketch }[];
}

export function scanFile(file: ChangedFile): ScannedFile {
  const { path, previousPath, status, additions, deletions, hunks } = file;
  const names = pathsOf(file);
  const kinds = names.map(fileKind);
  const read = kinds.some((kind) => !UNREAD.includes(kind)) ? (hunks ?? []) : [];
  const lines: Line[] = [];
  for (const hunk of read) for (const line of changedLines(hunk, path, kinds.includes("test"))) lines.push(line);
  const blocks = [];
  for (let at = 0; at < lines.length; at += BLOCK) {
    const block = lines.slice(at, at + BLOCK);
    blocks.push({ lines: block, sketch: sketchOf(block.map(({ text }) => text)) });
  }
  const nameWords = names.map(wordsOf);
  // Spelt out, because objects that a spread makes are slower to read.
  return { path, previousPath, status, additions, deletions, hunks, names, nameWords, kinds, lines, blocks };
}

export function isKind(file: ScannedFile, ...kinds: readonly FileKind[]): boolean {
  return file.kinds.some((kind) => kinds.includes(kind));
}

/** False only where the lines show that nothing but comments, imports or blank space changed. */
export function changesCode(file: ScannedFile): boolean {
  return file.status !== "modified" || !file.hunks?.length || file.lines.some(({ role }) => role === "code");
}
