import { type ChangedFile, pathsOf } from "../../change/change.ts";
import { type FileKind, fileKind } from "../../change/file-kind.ts";
import { changedLines, type Line } from "./lines.ts";
import { splitWords } from "./words.ts";

/** The lines of these kinds of file are not searched; only their paths count. */
const PATH_ONLY_KINDS: readonly FileKind[] = ["lockfile", "generated", "vendored", "translation", "asset", "data"];

/** A changed file, prepared once for all signals. */
export interface ScannedFile extends ChangedFile {
  /** Its path and, if it was renamed, its old path. */
  readonly names: readonly string[];
  /** Each of `names`, split into lower-case words. */
  readonly nameWords: readonly string[];
  /** The kind for each of `names`. Source that is moved into `docs/` still counts as a change to source. */
  readonly kinds: readonly FileKind[];
  readonly lines: readonly Line[];
}

export function scanFile(file: ChangedFile): ScannedFile {
  const { path, previousPath, status, additions, deletions, hunks } = file;
  const names = pathsOf(file);
  const kinds = names.map(fileKind);
  const readable = kinds.some((kind) => !PATH_ONLY_KINDS.includes(kind)) ? (hunks ?? []) : [];
  const lines = readable.flatMap((hunk) => changedLines(hunk, path, kinds.includes("test")));
  const nameWords = names.map(splitWords);
  // The fields are listed because V8 reads an object made with `...file` slowly, and every signal reads every file.
  return { path, previousPath, status, additions, deletions, hunks, names, nameWords, kinds, lines };
}

export function isKind(file: ScannedFile, ...kinds: readonly FileKind[]): boolean {
  return file.kinds.some((kind) => kinds.includes(kind));
}

/** False only if the diff shows that nothing but comments, imports or whitespace changed. */
export function changesCode(file: ScannedFile): boolean {
  return file.status !== "modified" || !file.hunks?.length || file.lines.some(({ type }) => type === "code");
}

/** A call that only logs or prints. */
const MESSAGE =
  /^(?:(?:\$?\w+(?:\.|->|::))*(?:_?log(?:ger|ging)?|slog|console|tracing)(?:\.|->|::)\w+|(?:\w+\.)?e?[pP]rint\w*|(?:trace|debug|info|warn|error)(?=!))!?\(/i;

/** False for a comment, an import, a log message and a line that was only restyled. */
export function changesBehaviour(line: Line): boolean {
  return line.type === "code" && !MESSAGE.test(line.text) && !line.isRestyled;
}
