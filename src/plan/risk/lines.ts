import type { DiffLine, Hunk } from "../../change/change.ts";
import { insideComments, type Role, roleOf } from "./line-roles.ts";
import { PIECE, piecesOf, wordsOf } from "./words.ts";

/** The name of a function, where a line begins one. */
const DECLARED =
  /^(?:[\w<>[\],*:()]+ ){0,5}?(?:(?:def|fn|fun|func|function) (?:\([^)]*\) |self\.)?|(?<=^(?:public|private|protected|static|async) .*)\*?)(\w+)(?: ?[(<]|\??$)/;
const STRING = /"[^"]*"|'[^']*'/g;

/** A changed line, or a piece of a long one. Few are ever asked for their words or scope, so those wait. */
export class Line {
  readonly side: "added" | "removed";
  readonly role: Role;
  /** Without its indentation. */
  readonly text: string;
  readonly #wording: string | undefined;
  readonly #scopes: () => readonly string[];
  readonly #index: number;
  #words: string | undefined;

  /** @param wording what its words are taken from, if not its text without sentences in quotes. */
  constructor(
    side: Line["side"],
    role: Role,
    text: string,
    wording: string | undefined,
    scopes: () => readonly string[],
    index: number,
  ) {
    this.side = side;
    this.role = role;
    this.text = text;
    this.#wording = wording;
    this.#scopes = scopes;
    this.#index = index;
  }

  get words(): string {
    this.#words ??= wordsOf(this.#wording ?? withoutSentences(this.text));
    return this.#words;
  }

  /** The name of the function that it is in, as words, as far as the diff shows it. */
  get scope(): string {
    return this.#scopes()[this.#index] ?? "";
  }
}

export function changedLines(hunk: Hunk, path: string, isTest: boolean): Line[] {
  if (changesOnlySpace(hunk.lines)) return [];

  const commented = insideComments(hunk.lines, path);
  const changed: Line[] = [];
  let known: string[] | undefined;
  const scopes = (): string[] => {
    known ??= scopesOf(hunk);
    return known;
  };
  hunk.lines.forEach((line, index) => {
    const side = line.kind;
    const whole = line.text.trim();
    if (side === "context" || whole === "") return;
    const role = commented.has(line) ? "comment" : roleOf(whole);
    // A message or help text that speaks of passwords does not handle them. A test's title, though, says what it tests.
    const isCode = role === "code" && !isTest;
    if (whole.length <= PIECE) changed.push(new Line(side, role, whole, isCode ? undefined : whole, scopes, index));
    else {
      const wordings = piecesOf(isCode ? withoutSentences(whole) : whole);
      for (const [at, text] of piecesOf(whole).entries())
        changed.push(new Line(side, role, text, wordings[at], scopes, index));
    }
  });
  return changed;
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
