import { type ChangedFile, type DiffLine, type Hunk, pathsOf } from "../change/change.ts";
import { type FileKind, fileKind } from "../change/file-kind.ts";
import { type Role, rolesOf } from "./line-roles.ts";

/** Longer lines are read in overlapping pieces, so that no pattern can take more than linear time on a hostile one. */
const PIECE = 400;
const OVERLAP = 100;

/** Files of these kinds are judged by their paths alone. */
const UNREAD: readonly FileKind[] = ["lockfile", "generated", "vendored", "translation", "asset", "data"];

/** The name of a function, where a line begins one. */
const DECLARED =
  /^(?:[\w<>[\],*:()]+ ){0,5}?(?:(?:def|fn|fun|func|function) (?:\([^)]*\) |self\.)?|(?<=^(?:public|private|protected|static|async) .*)\*?)(\w+)(?: ?[(<]|\??$)/;
const STRING = /"[^"]*"|'[^']*'/g;

export interface Line {
  readonly side: "added" | "removed";
  readonly role: Role;
  /** Without its indentation. */
  readonly text: string;
  readonly words: string;
  /** The name of the function that it is in, as words, as far as the diff shows it. */
  readonly scope: string;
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
  return {
    ...file,
    names,
    kinds,
    lines: hunks.flatMap((hunk) => changedLines(hunk, file.path, kinds.includes("test"))),
  };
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

function changedLines({ section, lines }: Hunk, path: string, isTest: boolean): Line[] {
  const [before, after] = [
    lines.filter(({ kind }) => kind !== "added"),
    lines.filter(({ kind }) => kind !== "removed"),
  ];
  if (differOnlyInSpace(before, after)) return [];

  const rolesIn = (version: readonly DiffLine[]) =>
    rolesOf(
      version.map(({ text }) => text.trim()),
      path,
    ).values();
  const [oldRoles, newRoles] = [rolesIn(before), rolesIn(after)];
  const changed: Line[] = [];
  let scope = wordsOf(DECLARED.exec(section.slice(0, PIECE))?.[1] ?? "");
  for (const { kind: side, text: indented } of lines) {
    const oldRole = side === "added" ? undefined : oldRoles.next().value;
    const role = (side === "removed" ? oldRole : newRoles.next().value) ?? "code";
    const whole = indented.trim();
    const declared = role === "code" ? DECLARED.exec(whole.slice(0, PIECE))?.[1] : undefined;
    if (declared) scope = wordsOf(declared);
    if (side === "context" || whole === "") continue;
    // A message or help text that speaks of passwords does not handle them. A test's title, though, says what it tests.
    const code = role === "code" && !isTest ? whole.replace(STRING, unlessSentence) : whole;
    if (whole.length <= PIECE) changed.push({ side, role, scope, text: whole, words: wordsOf(code) });
    else {
      const codes = piecesOf(code);
      for (const [at, text] of piecesOf(whole).entries())
        changed.push({ side, role, scope, text, words: wordsOf(codes[at] ?? "") });
    }
  }
  return changed;
}

/** Line endings, trailing spaces or blank lines. */
function differOnlyInSpace(before: readonly DiffLine[], after: readonly DiffLine[]): boolean {
  const [old, current] = [before, after].map((lines) => lines.map(({ text }) => text.trimEnd()).filter(Boolean));
  return old?.length === current?.length && (old ?? []).every((text, index) => text === current?.[index]);
}

/** Blanked, not cut, so that the pieces of a long line keep their places. */
function unlessSentence(literal: string): string {
  return literal.split(" ", 6).length > 5 && !/[$#]\{/.test(literal) ? " ".repeat(literal.length) : literal;
}
