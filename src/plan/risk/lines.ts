import type { DiffLine, Hunk } from "../../change/change.ts";
import { insideComments, type Role, roleOf } from "./line-roles.ts";
import { PIECE, piecesOf, wordsOf } from "./words.ts";

/** The name of a function, where a line begins one. */
const DECLARED =
  /^(?:[\w<>[\],*:()]+ ){0,5}?(?:(?:def|fn|fun|func|function) (?:\([^)]*\) |self\.)?|(?<=^(?:public|private|protected|static|async) .*)\*?)(\w+)(?: ?[(<]|\??$)/;
const STRING = /"[^"]*"|'[^']*'/g;

/**
 * A changed line, or a piece of a long one. `words` and `scope` are computed on first use, because many lines are never
 * asked for them, and computing them for all lines makes a large plan about a fifth slower.
 */
export class Line {
  readonly side: "added" | "removed";
  readonly role: Role;
  /** The line without its indentation. */
  readonly text: string;
  readonly #searchable: string;
  readonly #findScope: () => string;
  #words: string | undefined;

  /** @param searchable the text that `words` is made from. */
  constructor({ side, role, text }: Pick<Line, "side" | "role" | "text">, searchable: string, findScope: () => string) {
    this.side = side;
    this.role = role;
    this.text = text;
    this.#searchable = searchable;
    this.#findScope = findScope;
  }

  /** The line split into lower-case words, such as `check api key` for `checkAPIKey()`. */
  get words(): string {
    this.#words ??= wordsOf(this.#searchable);
    return this.#words;
  }

  /** The name of the enclosing function, split into words. Empty if the diff does not show it. */
  get scope(): string {
    return this.#findScope();
  }
}

export function changedLines(hunk: Hunk, path: string, isTest: boolean): Line[] {
  if (changesOnlySpace(hunk.lines)) return [];

  const commented = insideComments(hunk.lines, path);
  let scopes: string[] | undefined;
  return hunk.lines.flatMap((line, index) => {
    const side = line.kind;
    const whole = line.text.trim();
    if (side === "context" || whole === "") return [];
    const role = commented.has(line) ? "comment" : roleOf(whole);
    // A message or help text that mentions passwords does not handle them, so its words are left out. Tests keep
    // theirs, because a test's title says what it tests.
    const searchable = piecesOf(role === "code" && !isTest ? withoutSentences(whole) : whole);
    const findScope = (): string => {
      scopes ??= scopesOf(hunk);
      return scopes[index] ?? "";
    };
    return piecesOf(whole).map((text, at) => new Line({ side, role, text }, searchable[at] ?? "", findScope));
  });
}

function scopesOf({ section, lines }: Hunk): string[] {
  const declaredIn = (text: string): string | undefined => {
    const name = roleOf(text) === "code" ? DECLARED.exec(text.slice(0, PIECE))?.[1] : undefined;
    return name && wordsOf(name);
  };
  let scope = declaredIn(section) ?? "";
  return lines.map(({ text }) => {
    scope = declaredIn(text.trim()) ?? scope;
    return scope;
  });
}

/** Line endings, trailing spaces or blank lines. */
function changesOnlySpace(lines: readonly DiffLine[]): boolean {
  const next = (from: number, skipped: Line["side"]): number => {
    let at = from;
    while (lines[at]?.kind === skipped || lines[at]?.text.trimEnd() === "") at++;
    return at;
  };
  let [old, current] = [next(0, "added"), next(0, "removed")];
  while (old < lines.length && lines[old]?.text.trimEnd() === lines[current]?.text.trimEnd()) {
    old = next(old + 1, "added");
    current = next(current + 1, "removed");
  }
  return old >= lines.length && current >= lines.length;
}

/** They are blanked, not cut, so that the pieces of a long line keep their places. */
function withoutSentences(code: string): string {
  return code.replace(STRING, (literal) =>
    literal.split(" ", 6).length > 5 && !/[$#]\{/.test(literal) ? " ".repeat(literal.length) : literal,
  );
}
