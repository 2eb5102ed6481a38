// Tells an edit of layout from an edit of meaning, so that running a formatter raises no signal.

import type { DiffLine } from "../../change/change.ts";
import { MAX_PIECE_LENGTH } from "./words.ts";

/** In these files, indentation decides which block a statement is in. */
const INDENTED = /\.(?:pyi?|pyx|ya?ml|haml|slim|pug|coffee|nim|fs|hs|scala)$|(?:^|\/)Makefile$/;
/** In these, single and double quotes mean the same. */
const EITHER_QUOTE = /\.(?:[cm]?[jt]sx?|vue|svelte|pyi?)$/;
/** A comment, a string, a word or one other character. A comment is one token, since it hides what joins its line. */
const TOKEN = /\/\/.*|#\s.*|"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?|\w+|\S/g;
const KEYWORDS = "(?:var|let|const|val|final)";
const DECLARATION = new RegExp(`^${KEYWORDS}$`);
const STYLE = new RegExp(`\\W+|\\b${KEYWORDS}\\b`, "g");
const CLOSER = /^\s*[)\]}]/;

/**
 * The changed lines of a hunk that were only wrapped, spaced, quoted or declared differently, as from `var` to `const`.
 * If two lines swap places, one of them is a real change: a check must come before what it guards.
 */
export function restyledLines(lines: readonly DiffLine[], path: string): Set<DiffLine> {
  return new Set(
    editsOf(lines).flatMap(({ removed, added, next }) => {
      if (removed.length === 0 || added.length === 0) return [];
      // Such a line is data or minified code, and splitting a huge one into tokens would be slow.
      if ([...removed, ...added].some(({ text }) => text.length > MAX_PIECE_LENGTH)) return [];
      // Comparing letters is much quicker than comparing tokens, and rules out most real edits.
      const [before, after] = [removed.map(lettersOf), added.map(lettersOf)];
      if (before.join("") === after.join("") && meaningOf(removed, path, next) === meaningOf(added, path, next))
        return [...removed, ...added];
      return restyledInPlace(alsoIn(after, removed, before), alsoIn(before, added, after), path);
    }),
  );
}

function lettersOf({ text }: DiffLine): string {
  return text.replace(STYLE, "");
}

/** The lines whose `letters` are among `others`. */
function alsoIn(others: readonly string[], lines: readonly DiffLine[], letters: readonly string[]): DiffLine[] {
  const known = new Set(others);
  return lines.filter((_, index) => known.has(letters[index] ?? ""));
}

interface Edit {
  readonly removed: DiffLine[];
  readonly added: DiffLine[];
  /** The unchanged line that follows. */
  next?: DiffLine;
}

function editsOf(lines: readonly DiffLine[]): Edit[] {
  const edits: Edit[] = [];
  let edit: Edit | undefined;
  for (const line of lines) {
    if (line.kind === "context") {
      if (edit) edit.next = line;
      edit = undefined;
    } else if (line.text.trim() !== "") {
      if (!edit) {
        edit = { removed: [], added: [] };
        edits.push(edit);
      }
      edit[line.kind].push(line);
    }
  }
  return edits;
}

/** Next to a real edit, a line must keep its indentation, or it may have moved into another block. */
function restyledInPlace(removed: readonly DiffLine[], added: readonly DiffLine[], path: string): DiffLine[] {
  const key = (line: DiffLine): string => indentOf(line) + meaningOf([line], path);
  const places = new Map(removed.map((line, place) => [key(line), { line, place }]));
  let last = -1;
  return added.flatMap((line) => {
    const old = places.get(key(line));
    if (!old || old.place <= last || old.line.text === line.text) return [];
    last = old.place;
    return [old.line, line];
  });
}

function meaningOf(lines: readonly DiffLine[], path: string, next?: DiffLine): string {
  const [isIndented, hasEitherQuote] = [INDENTED.test(path), EITHER_QUOTE.test(path)];
  let depth = 0;
  const meaning = lines.flatMap((line, index) => {
    const start = isIndented && depth <= 0 ? [indentOf(line)] : [];
    const tokens: string[] = line.text.match(TOKEN) ?? [];
    const last = tokens.at(-1);
    const isTrailingComma = last === "," && CLOSER.test((lines[index + 1] ?? next)?.text ?? "");
    if (isTrailingComma || (last === ";" && hasEitherQuote)) tokens.pop();
    for (const token of tokens) depth += Number("([{".includes(token)) - Number(")]}".includes(token));
    const kept = tokens.filter((token) => !DECLARATION.test(token));
    return [...start, ...(hasEitherQuote ? kept.map((token) => token.replace(/^'(.*)'$/, '"$1"')) : kept)];
  });
  return meaning.join("\0");
}

function indentOf({ text }: DiffLine): string {
  return text.slice(0, text.length - text.trimStart().length);
}
