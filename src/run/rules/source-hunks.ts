// Cuts an edit of source into hunks that can each be undone alone.

import { diffArrays } from "diff";
import { tokenize } from "./code-tokens.ts";
import type { CodeEdit } from "./same-code.ts";
import { compareCode } from "./same-code.ts";
import { withoutInlineTests } from "./test-parts.ts";

/** Past this many changed lines, finding the hunks takes too long, and the whole file is one. */
const MAX_EDIT_LENGTH = 3000;
/** A comment in the languages that `compareCode` cannot read. */
const COMMENT = /^(?:\/\/|\/\*|\*(?:\s|\/|$)|#(?:\s|$)|--\s|<!--)/;
/** Declarations that only a type checker reads. */
const ONLY_TYPES = /\.d\.[cm]?ts$|\.pyi$/;

export interface SourceHunk {
  readonly file: string;
  /** Its first changed line at the head. For a removal, the line that now stands in its place. */
  readonly line: number;
  /** How many lines it adds and removes. */
  readonly size: number;
  /** The file's text with this hunk undone. Undefined if that leaves no file. */
  undo(): string | undefined;
}

/** Lines `from` to `to` of the new text replace `old`. */
interface Replacement {
  readonly from: number;
  to: number;
  readonly old: string[];
}

/** Leaves out the hunks that change only comments, layout, or tests inside the file. */
export function sourceHunks({ path, before, after }: CodeEdit): SourceHunk[] {
  if (ONLY_TYPES.test(path)) return [];
  const lines = splitLines(after);
  const isReadable = tokenize(path, after) !== undefined;
  return replacements(splitLines(before), lines).flatMap(({ from, to, old }) => {
    const undone = (): string => [...lines.slice(0, from), ...old, ...lines.slice(to)].join("");
    const added = lines.slice(from, to);
    if (!isReadable && bareCode(old) === bareCode(added) && !/\.pyi?$/.test(path) && !/["'`]/.test(bareCode(old)))
      return [];
    const edit = { path, before: withoutInlineTests(path, undone()), after: withoutInlineTests(path, after) };
    if (edit.before === edit.after || compareCode([edit]) === "same") return [];

    const firstChanged = Math.max(
      added.findIndex((line) => line.trim() !== ""),
      0,
    );
    const line = Math.max(Math.min(from + firstChanged + 1, lines.length), 1);
    return { file: path, line, size: old.length + added.length, undo: () => (before === "" ? undefined : undone()) };
  });
}

function splitLines(text: string): string[] {
  return text === "" ? [] : text.split(/(?<=\n)/);
}

function bareCode(lines: readonly string[]): string {
  return lines
    .map((line) => line.trim())
    .filter((line) => !COMMENT.test(line))
    .join("")
    .replace(/\s/g, "");
}

/**
 * Runs of changed lines. Two are joined if only blank lines or brackets part them, or if the first opens a bracket that
 * the second closes: half of a new `try { ... } catch` cannot be undone alone.
 */
function replacements(before: string[], after: string[]): Replacement[] {
  const parts = diffArrays(before, after, { maxEditLength: MAX_EDIT_LENGTH });
  if (!parts) return [{ from: 0, to: after.length, old: before }];

  const found: Replacement[] = [];
  let at = 0;
  for (const { added, removed, value } of parts) {
    if (added || removed) {
      const last = found.at(-1);
      const gap = last ? after.slice(last.to, at) : [];
      const isOpen = last && depthOf(after.slice(last.from, last.to)) !== depthOf(last.old);
      const current = last && (isOpen || !gap.some((line) => /\w/.test(line))) ? last : { from: at, to: at, old: [] };
      if (current === last) current.old.push(...gap);
      else found.push(current);
      if (removed) current.old.push(...value);
      current.to = at + (added ? value.length : 0);
    }
    if (!removed) at += value.length;
  }
  return found;
}

/** How many more brackets these lines open than close, outside strings and comments. */
function depthOf(lines: readonly string[]): number {
  const code = lines
    .filter((line) => !COMMENT.test(line.trim()))
    .map((line) => line.slice(0, 2000).replace(/\\.|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\s(?:\/\/|#\s).*/g, ""))
    .join("");
  return (code.match(/[([{]/g)?.length ?? 0) - (code.match(/[)\]}]/g)?.length ?? 0);
}
