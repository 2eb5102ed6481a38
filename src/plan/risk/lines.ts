import type { DiffLine, Hunk } from "../../change/change.ts";
import { MAX_PIECE_LENGTH, splitLongLine, splitWords } from "./words.ts";

/** A line that starts a function. The first group is the function's name. */
const FUNCTION_START =
  /^(?:[\w<>[\],*:()]+ ){0,5}?(?:(?:def|fn|fun|func|function) (?:\([^)]*\) |self\.)?|(?<=^(?:public|private|protected|static|async) .*)\*?)(\w+)(?: ?[(<]|\??$)/;
const STRING = /"[^"]*"|'[^']*'/g;

/**
 * A changed line, or a piece of a long one. `words` and `scope` are computed on first use, because many lines are never
 * asked for them, and computing them for all lines makes a large plan about a fifth slower.
 */
export class Line {
  readonly side: "added" | "removed";
  readonly type: LineType;
  /** The line without its indentation. */
  readonly text: string;
  /** The diff's line, of which this may be a piece. */
  readonly source: DiffLine;
  readonly #searchable: string;
  readonly #scopes: () => readonly string[];
  readonly #index: number;
  #words: string | undefined;

  /**
   * @param searchable the text that `words` is made from.
   * @param scopes returns the enclosing function of each line in the hunk, of which this is number `index`.
   */
  constructor(
    source: DiffLine,
    type: LineType,
    text: string,
    searchable: string,
    scopes: () => readonly string[],
    index: number,
  ) {
    this.source = source;
    this.side = source.kind === "removed" ? "removed" : "added";
    this.type = type;
    this.text = text;
    this.#searchable = searchable;
    this.#scopes = scopes;
    this.#index = index;
  }

  /** The line split into lower-case words, such as `check api key` for `checkAPIKey()`. */
  get words(): string {
    this.#words ??= splitWords(this.#searchable);
    return this.#words;
  }

  /** The name of the enclosing function, split into words. Empty if the diff does not show it. */
  get scope(): string {
    return this.#scopes()[this.#index] ?? "";
  }
}

export function changedLines(hunk: Hunk, path: string, isTest: boolean): Line[] {
  if (changesOnlyWhitespace(hunk.lines)) return [];

  const commented = insideComments(hunk.lines, path);
  let functions: string[] | undefined;
  const scopes = (): string[] => {
    functions ??= enclosingFunctions(hunk);
    return functions;
  };
  const changed: Line[] = [];
  for (const [index, line] of hunk.lines.entries()) {
    const whole = line.text.trim();
    if (line.kind === "context" || whole === "") continue;
    const type = commented.has(line) ? "comment" : lineType(whole);
    // A message or help text that mentions passwords does not handle them, so its words are left out. Tests keep
    // theirs, because a test's title says what it tests.
    const searchable = splitLongLine(type === "code" && !isTest ? withoutSentences(whole) : whole);
    for (const [at, text] of splitLongLine(whole).entries()) {
      changed.push(new Line(line, type, text, searchable[at] ?? "", scopes, index));
    }
  }
  return changed;
}

function enclosingFunctions({ section, lines }: Hunk): string[] {
  const functionStartedBy = (text: string): string | undefined => {
    const name = lineType(text) === "code" ? FUNCTION_START.exec(text.slice(0, MAX_PIECE_LENGTH))?.[1] : undefined;
    return name && splitWords(name);
  };
  let scope = functionStartedBy(section) ?? "";
  return lines.map(({ text }) => {
    scope = functionStartedBy(text.trim()) ?? scope;
    return scope;
  });
}

/** Whether a hunk changes nothing but line endings, trailing spaces or blank lines. */
function changesOnlyWhitespace(lines: readonly DiffLine[]): boolean {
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

/** Replaces quoted sentences with spaces. The length stays the same, so a long line still splits at the same places. */
function withoutSentences(code: string): string {
  return code.replace(STRING, (literal) =>
    literal.split(" ", 6).length > 5 && !/[$#]\{/.test(literal) ? " ".repeat(literal.length) : literal,
  );
}

type LineType = "code" | "comment" | "import";

// `#[attribute]`, `#include`, `#private` and `*pointer` are code.
const COMMENT = /^(?:\/\/|\/\*(?!.*\*\/ ?\S)|\*(?:\s|\/|$)|#(?:\s|#|$)|--\s|<!--|"""|\{#)/;
const IMPORT =
  /^(?:import\b|from \S+ import\b|use [\w\\:]+|using [\w.]+;|#include\b|require(?:_relative)? ["']|\} from ["']|(?!return |case )(?:\w+ )?"[\w.-]+\/[\w./-]+"$|(?:const|let|var) [^=]+= require\([^)]*\);?$)/;

const PYTHON = /\.pyi?$/;
const C_COMMENTS = /\.(?:[cm]?[jt]sx?|c|cc|cpp|h|hpp|cs|go|rs|java|kt|scala|swift|php|s?css)$/;
const QUOTES = /"""|'''/g;
const DOCSTRING = /^[ru]?(?:"""|''')/;
const SIGNATURE_END = /^(?:(?:async )?def |class |\)).*:$/;
const SQL = /^(?:select|from|where|and|or|set|values|insert|update|delete|order|group|join|alter|create|drop)\b/i;
const NON_KEYWORD =
  "(?!(?:and|as|assert|async|await|class|def|del|elif|else|for|from|if|in|is|lambda|not|or|raise|return|while|with|yield) )[A-Za-z]+ ";
/** Recognises docstring text: reStructuredText markup, or three plain words in a row, which Python code never has. */
const PROSE = new RegExp(`^(?::\\w[^:]*:|\\.\\. \\w|>>> |(?:[^"'=#]* )?(?:${NON_KEYWORD}){3})`);

/** Classifies a trimmed line by itself, without looking at the lines around it. */
function lineType(line: string): LineType {
  const head = line.slice(0, MAX_PIECE_LENGTH);
  if (COMMENT.test(head)) return "comment";
  return IMPORT.test(head) ? "import" : "code";
}

/**
 * The lines of a hunk that are inside a docstring or block comment. A hunk can start in the middle of one without
 * showing it, so a line in doubt counts as code.
 */
function insideComments(lines: readonly DiffLine[], path: string): ReadonlySet<DiffLine> {
  const hasBlock = C_COMMENTS.test(path) && lines.some(({ text }) => text.includes("/*") && !text.includes("*/"));
  const find = PYTHON.test(path) ? docstrings : hasBlock ? blockComments : undefined;
  const found = new Set<DiffLine>();
  if (!find) return found;
  for (const side of ["removed", "added"]) {
    const version = lines.filter(({ kind }) => kind === side || kind === "context");
    const inside = find(version.map(({ text }) => text.trim()));
    for (const line of version.filter((_, index) => inside[index])) found.add(line);
  }
  return found;
}

function blockComments(lines: readonly string[]): boolean[] {
  let open = false;
  return lines.map((line) => {
    const inside = open && (line.endsWith("*/") || !line.includes("*/"));
    open = (open || line.startsWith("/*")) && !line.includes("*/");
    return inside;
  });
}

function docstrings(lines: readonly string[]): boolean[] {
  let open: "docstring" | "string" | undefined;
  let previous = "";
  return lines.map((line) => {
    const quotes = line.match(QUOTES)?.length ?? 0;
    // Triple quotes open a docstring only right after a `def` or `class` line. Elsewhere they may close a string, or
    // start an argument.
    const opens = !open && DOCSTRING.test(line) && SIGNATURE_END.test(previous);
    const inside =
      opens || (open ? open === "docstring" : !SQL.test(line) && PROSE.test(line.slice(0, MAX_PIECE_LENGTH)));
    if (quotes % 2 === 1) {
      const isAssigned = /[=(,] ?[a-z]{0,2}(?:"""|''')/.test(line);
      open = open ? undefined : opens ? "docstring" : isAssigned ? "string" : undefined;
    }
    previous = line || previous;
    return inside;
  });
}
