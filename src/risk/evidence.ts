import { type ChangedFile, type Hunk, pathsOf } from "../change/change.ts";
import { type FileKind, fileKind } from "../change/file-kind.ts";

/** Longer lines are read in overlapping pieces, so that no pattern can take more than linear time on a hostile one. */
const PIECE = 400;
const OVERLAP = 100;

/** Files of these kinds are judged by their paths alone. */
const UNREAD: readonly FileKind[] = ["lockfile", "generated", "vendored", "translation", "asset", "data"];

// `#[attribute]`, `#include`, `#private` and `*pointer` are code.
const COMMENT = /^(?:\/\/|\/\*(?!.*\*\/ ?\S)|\*(?:\s|\/|$)|#(?:\s|#|$)|--\s|<!--|"""|\{#)/;
const IMPORT =
  /^(?:import\b|from \S+ import\b|use [\w\\:]+|using [\w.]+;|#include\b|require(?:_relative)? ["']|\} from ["']|(?!return |case )(?:\w+ )?"[\w.-]+\/[\w./-]+"$|(?:const|let|var) [^=]+= require\([^)]*\);?$)/;
const STRING = /"[^"]*"|'[^']*'/g;

export interface Line {
  readonly side: "added" | "removed";
  readonly role: "code" | "comment" | "import";
  /** Without its indentation. */
  readonly text: string;
  readonly words: string;
}

/** A changed file, prepared once for all signals. */
export interface Evidence extends ChangedFile {
  readonly names: readonly string[];
  /** The kind under each name: source that moves into `docs/` is still source that went away. */
  readonly kinds: readonly FileKind[];
  readonly lines: readonly Line[];
}

export function evidenceOf(file: ChangedFile): Evidence {
  const names = pathsOf(file);
  const kinds = names.map(fileKind);
  const isRead = kinds.some((kind) => !UNREAD.includes(kind));
  const hunks = isRead ? (file.hunks ?? []) : [];
  return { ...file, names, kinds, lines: hunks.flatMap((hunk) => changedLines(hunk, kinds.includes("test"))) };
}

export function isKind(file: Evidence, ...kinds: readonly FileKind[]): boolean {
  return file.kinds.some((kind) => kinds.includes(kind));
}

/** False only where the lines show that nothing but comments, imports or blank space changed. */
export function changesCode(file: Evidence): boolean {
  return file.status !== "modified" || !file.hunks?.length || file.lines.some(({ role }) => role === "code");
}

/** `checkAPIKey(user_id)` as `check api key user id`, so that one word list serves every naming style. */
export function wordsOf(text: string): string {
  return text
    .replace(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})/g, " ")
    .replace(/[^A-Za-z\d]+/g, " ")
    .trim()
    .toLowerCase();
}

export function piecesOf(text: string): string[] {
  const count = Math.max(1, Math.ceil((text.length - OVERLAP) / (PIECE - OVERLAP)));
  return Array.from({ length: count }, (_, index) => index * (PIECE - OVERLAP)).map((at) => text.slice(at, at + PIECE));
}

function changedLines({ lines }: Hunk, isTest: boolean): Line[] {
  const without = (side: Line["side"]): string =>
    lines.flatMap(({ kind, text }) => (kind === side ? [] : text.trimEnd() || [])).join("\n");
  // Only line endings, trailing spaces or blank lines differ.
  if (without("added") === without("removed")) return [];

  return lines.flatMap(({ kind: side, text }) => {
    if (side === "context" || text.trim() === "") return [];
    const pieces = piecesOf(text.trim());
    const role = roleOf(pieces[0] ?? "");
    // A message or help text that speaks of passwords does not handle them. A test's title, though, says what it tests.
    const code = (piece: string): string =>
      role === "code" && !isTest ? piece.replace(STRING, unlessSentence) : piece;
    return pieces.map((piece) => ({ side, role, text: piece, words: wordsOf(code(piece)) }));
  });
}

function unlessSentence(literal: string): string {
  return literal.split(" ").length > 5 && !/[$#]\{/.test(literal) ? "" : literal;
}

function roleOf(text: string): Line["role"] {
  if (COMMENT.test(text)) return "comment";
  return IMPORT.test(text) ? "import" : "code";
}
