import { type ChangedFile, pathsOf } from "../../change/change.ts";
import { type FileKind, fileKind } from "../../change/file-kind.ts";
import { changedLines, type Line } from "./lines.ts";
import { wordsOf } from "./words.ts";

/** Files of these kinds are judged by their paths alone. */
const UNREAD: readonly FileKind[] = ["lockfile", "generated", "vendored", "translation", "asset", "data"];

/** A changed file, prepared once for all signals. */
export interface ScannedFile extends ChangedFile {
  readonly names: readonly string[];
  /** Each name as words. */
  readonly nameWords: readonly string[];
  /** The kind under each name: source that moves into `docs/` is still source that went away. */
  readonly kinds: readonly FileKind[];
  readonly lines: readonly Line[];
}

export function scanFile(file: ChangedFile): ScannedFile {
  const { path, previousPath, status, additions, deletions, hunks } = file;
  const names = pathsOf(file);
  const kinds = names.map(fileKind);
  const readable = kinds.some((kind) => !UNREAD.includes(kind)) ? (hunks ?? []) : [];
  const lines = readable.flatMap((hunk) => changedLines(hunk, path, kinds.includes("test")));
  const nameWords = names.map(wordsOf);
  // The fields are listed because V8 reads an object made with `...file` slowly, and every signal reads every file.
  return { path, previousPath, status, additions, deletions, hunks, names, nameWords, kinds, lines };
}

export function isKind(file: ScannedFile, ...kinds: readonly FileKind[]): boolean {
  return file.kinds.some((kind) => kinds.includes(kind));
}

/** False only where the lines show that nothing but comments, imports or blank space changed. */
export function changesCode(file: ScannedFile): boolean {
  return file.status !== "modified" || !file.hunks?.length || file.lines.some(({ role }) => role === "code");
}
