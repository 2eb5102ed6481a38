import type { FileKind } from "../../change/file-kind.ts";
import type { Line } from "./lines.ts";
import { changesCode, isKind, type ScannedFile } from "./scanned-file.ts";
import type { Evidence } from "./signal-rule.ts";

/** A pattern in a changed file that raises a signal. A file matches if it meets every field that is set. */
export interface Indicator {
  readonly reason: string;
  /** The kinds of file to search. Default: source. */
  readonly kinds?: readonly FileKind[];
  readonly status?: ScannedFile["status"];
  /** Matches the file's path, or its old path if it was renamed. */
  readonly path?: RegExp;
  /** Matches the path split into lower-case words: `src/userAuth.ts` is `src user auth ts`. */
  readonly pathWords?: RegExp;
  readonly notPath?: RegExp;
  /** Matches a changed line, without its indentation. */
  readonly line?: RegExp;
  /** Matches that line split into lower-case words. */
  readonly words?: RegExp;
  readonly notLine?: RegExp;
  /** Matches the name of the function around that line, split into lower-case words. */
  readonly scope?: RegExp;
  readonly side?: Line["side"];
  /** Whether to search code, comments or imports. Default: code. */
  readonly lineTypes?: readonly Line["type"][];
  /** The fraction of the file's changed lines that must match. Use it for words that also appear in passing. */
  readonly minShare?: number;
  /** `side` must have more matching lines than the other side. An edited assertion, for example, was not removed. */
  readonly netIncrease?: true;
  /**
   * The added and removed lines must differ in how many match. If `password` is on a line both before and after an
   * edit, the edit was about something else.
   */
  readonly netChange?: true;
}

/** Builds a pattern that matches any of these whole words or phrases, in any case. Each may use regex syntax. */
export function anyOf(...lists: readonly string[]): RegExp {
  return new RegExp(`\\b(?:${lists.join("|")})\\b`, "i");
}

/**
 * Returns the reason of the first indicator that matches, and every file that matches any indicator. Files are sorted
 * by indicator, then by how many of their lines match.
 */
export function matchIndicators(files: readonly ScannedFile[], indicators: readonly Indicator[]): Evidence | undefined {
  const matches = indicators.flatMap((indicator) =>
    strongestFirst(files, indicator).map(({ path }) => ({ path, reason: indicator.reason })),
  );
  const [first] = matches;
  return first && { reason: first.reason, files: [...new Set(matches.map(({ path }) => path))] };
}

/**
 * For indicators in tests or docs, such as a changelog entry that names an attack. They count only if source code
 * changed too, and the evidence lists that code.
 */
export function matchIndirectIndicators(
  files: readonly ScannedFile[],
  indicators: readonly Indicator[],
): Evidence | undefined {
  const indirect = matchIndicators(files, indicators);
  const code = files.filter((file) => isKind(file, "source") && changesCode(file));
  return indirect && evidenceFrom(indirect.reason, code);
}

/** Builds evidence from files, the most changed first. Returns undefined if there are none. */
export function evidenceFrom(reason: string, files: readonly ScannedFile[]): Evidence | undefined {
  const sorted = files.toSorted((a, b) => b.additions + b.deletions - a.additions - a.deletions);
  return sorted.length > 0 ? { reason, files: sorted.map(({ path }) => path) } : undefined;
}

/** The files that match an indicator, the one with the most matching lines first. */
function strongestFirst(files: readonly ScannedFile[], indicator: Indicator): ScannedFile[] {
  const { kinds = ["source"], status } = indicator;
  return files
    .filter((file) => isKind(file, ...kinds) && (!status || file.status === status) && matchesPath(file, indicator))
    .map((file) => ({ file, lines: countMatches(file, indicator) }))
    .filter(({ lines }) => lines > 0)
    .sort((a, b) => b.lines - a.lines)
    .map(({ file }) => file);
}

function matchesPath({ names, nameWords }: ScannedFile, { path, pathWords, notPath }: Indicator): boolean {
  return names.some(
    (name, index) =>
      (path?.test(name) ?? true) && (pathWords?.test(nameWords[index] ?? "") ?? true) && !notPath?.test(name),
  );
}

/** How many of a file's changed lines count for an indicator. With `netIncrease`, the result can be negative. */
function countMatches(file: ScannedFile, indicator: Indicator): number {
  const { line, words, notLine, scope, lineTypes = ["code"], side, minShare = 0, netIncrease, netChange } = indicator;
  const isAboutPathOnly = !line && !words && !scope;
  // The 1 lets a file without changed lines match, such as a pure rename.
  if (isAboutPathOnly) return isKind(file, "source") && !changesCode(file) ? 0 : 1 + file.additions + file.deletions;

  const isSearched = ({ type }: Line): boolean => lineTypes.includes(type);
  const matching = file.lines.filter(
    (changed) =>
      isSearched(changed) &&
      (line?.test(changed.text) ?? true) &&
      (words?.test(changed.words) ?? true) &&
      (scope?.test(changed.scope) ?? true) &&
      !notLine?.test(changed.text),
  );
  if (matching.length === 0) return 0;

  const added = matching.filter((changed) => changed.side === "added").length;
  const bySide = { added, removed: matching.length - added };
  const count = side ? bySide[side] : matching.length;
  if (count < minShare * file.lines.filter(isSearched).length || (netChange && bySide.added === bySide.removed))
    return 0;
  const onOtherSide = matching.length - count;
  return netIncrease ? count - onOtherSide : count;
}
