import type { DiffLine, Hunk } from "../../change/change.ts";
import { restyledLines } from "./restyled.ts";
import { MAX_PIECE_LENGTH, splitLongLine, splitWords } from "./words.ts";

/** A line that starts a function. The first group is the function's name. */
const FUNCTION_START =
  /^(?:[\w<>[\],*:()]+ ){0,5}?(?:(?:def|fn|fun|func|function) (?:\([^)]*\) |self\.)?|(?<=^(?:public|private|protected|static|async) .*)\*?)(\w+)(?: ?[(<]|\??$)/;
const STRING_OR_COMMENT = /"[^"]*"|'[^']*'|`[^`]*`| (?:\/\/|#) .*/g;
const UNINDENTED = /^[^\s#/]/;

/** What a line's hunk says about it. Each is worked out on first use, because most hunks are never asked. */
interface HunkFacts {
  /** The enclosing function of each line. */
  scopes(): readonly string[];
  restyled(): ReadonlySet<DiffLine>;
}

/**
 * A changed line, or a piece of a long one. `words` is computed on first use, because many lines are never asked for
 * it, and computing it for all lines makes a large plan about a fifth slower.
 */
export class Line {
  readonly side: "added" | "removed";
  readonly type: LineType;
  /** The line without its indentation. */
  readonly text: string;
  /** The diff's line, of which this may be a piece. */
  readonly source: DiffLine;
  /** The unindented line that it stands under, such as `export interface Options {`. Empty if it is not indented. */
  readonly parent: string;
  readonly #searchable: string;
  readonly #hunk: HunkFacts;
  readonly #index: number;
  #words: string | undefined;

  /**
   * @param searchable the text that `words` is made from.
   * @param index its place in the hunk.
   */
  constructor(
    source: DiffLine,
    type: LineType,
    text: string,
    parent: string,
    searchable: string,
    hunk: HunkFacts,
    index: number,
  ) {
    this.source = source;
    this.side = source.kind === "removed" ? "removed" : "added";
    this.type = type;
    this.text = text;
    this.parent = parent;
    this.#searchable = searchable;
    this.#hunk = hunk;
    this.#index = index;
  }

  /** The line split into lower-case words, such as `check api key` for `checkAPIKey()`. */
  get words(): string {
    this.#words ??= splitWords(this.#searchable);
    return this.#words;
  }

  /** The name of the enclosing function, split into words. Empty if the diff does not show it. */
  get scope(): string {
    return this.#hunk.scopes()[this.#index] ?? "";
  }

  /** Only its layout or the keyword that declares it changed. */
  get isRestyled(): boolean {
    return this.#hunk.restyled().has(this.source);
  }
}

export function changedLines(hunk: Hunk, path: string, isTest: boolean): Line[] {
  if (changesOnlyWhitespace(hunk.lines)) return [];

  const commented = insideComments(hunk.lines, path);
  let scopes: string[] | undefined;
  let restyled: Set<DiffLine> | undefined;
  const facts: HunkFacts = {
    scopes: () => (scopes ??= enclosingFunctions(hunk)),
    restyled: () => (restyled ??= restyledLines(hunk.lines, path)),
  };
  const changed: Line[] = [];
  // The old and the new file can have different lines above.
  const above = { removed: hunk.section, added: hunk.section };
  for (const [index, line] of hunk.lines.entries()) {
    const isUnindented = UNINDENTED.test(line.text);
    if (isUnindented && line.kind !== "added") above.removed = line.text.slice(0, MAX_PIECE_LENGTH);
    if (isUnindented && line.kind !== "removed") above.added = line.text.slice(0, MAX_PIECE_LENGTH);
    if (line.kind === "context") continue;
    const whole = line.text.trim();
    if (whole === "") continue;
    const parent = isUnindented ? "" : above[line.kind];
    const isImported = IMPORT_LIST.test(parent) && NAMES_ONLY.test(whole);
    const type = commented.has(line) ? "comment" : isImported ? "import" : lineType(whole);
    // Tests keep their sentences, because a test's title says what it tests.
    const code = type === "code" && !isTest ? withoutProse(whole) : whole;
    if (whole.length <= MAX_PIECE_LENGTH) {
      changed.push(new Line(line, type, whole, parent, code, facts, index));
      continue;
    }
    const searchable = splitLongLine(code);
    for (const [at, text] of splitLongLine(whole).entries()) {
      changed.push(new Line(line, type, text, parent, searchable[at] ?? "", facts, index));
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

/**
 * Replaces quoted sentences and a closing comment with spaces: a message that mentions passwords does not handle them.
 * The length stays the same, so a long line still splits at the same places.
 */
function withoutProse(code: string): string {
  return code.replace(STRING_OR_COMMENT, (text) =>
    text.startsWith(" ") || (text.split(" ", 6).length > 5 && !/[$#]\{/.test(text)) ? " ".repeat(text.length) : text,
  );
}

type LineType = "code" | "comment" | "import";

// `#[attribute]`, `#include`, `#private` and `*pointer` are code.
const COMMENT = /^(?:\/\/|\/\*(?!.*\*\/ ?\S)|\*(?:\s|\/|$)|#(?:\s|#|$)|--\s|<!--|"""|\{#)/;
const IMPORT =
  /^(?:import\b|package [\w.]+|namespace [\w\\.]+;|from \S+ import\b|use [\w\\:]+|using [\w.]+;|#include\b|require(?:_relative)? ["']|\} from ["']|(?!return |case )(?:\w+ )?"[\w.-]+\/[\w./-]+"$|(?:const|let|var) [^=]+= require\([^)]*\);?$)/;

const IMPORT_LIST = /^(?:import|from|use)\b[^;]*[({]$/;
const NAMES_ONLY = /^[\w\s,:{}*]+$/;

const PYTHON = /\.pyi?$/;
const C_COMMENTS = /\.(?:[cm]?[jt]sx?|c|cc|cpp|h|hpp|cs|go|rs|java|kt|scala|swift|php|s?css)$/;
const QUOTES = /"""|'''/g;
const DOCSTRING = /^[ru]?(?:"""|''')/;
const SIGNATURE_END = /^(?:(?:async )?def |class |\)).*:$/;
const SQL = /^(?:select|from|where|and|or|set|values|insert|update|delete|order|group|join|alter|create|drop)\b/i;
const NON_KEYWORD =
  "(?!(?:and|as|assert|async|await|class|def|del|elif|else|for|from|if|in|is|lambda|not|or|raise|return|while|with|yield) )[A-Za-z]+ ";
/** Recognises docstring text: reStructuredText markup, or three plain words in a row, which Python code never has. */
const PROSE = new RegExp(`^(?::\\w[^:]*:|\\.\\. \\w|>>> |[^"'#]*\`\`|(?:[^"'=#]* )?(?:${NON_KEYWORD}){3})`);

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
