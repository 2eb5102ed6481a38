import type { DiffLine } from "../../change/change.ts";
import type { FileKind } from "../../change/file-kind.ts";
import { evidenceFrom, evidenceLine, MAX_EVIDENCE_LINES, mostTellingLine } from "./evidence.ts";
import type { Line } from "./lines.ts";
import { changesBehaviour, changesCode, isKind, type ScannedFile } from "./scanned-file.ts";
import type { Evidence } from "./signal-rule.ts";

/** A pattern in a changed file that raises a signal. A file matches if it meets every field that is set. */
export interface Indicator {
  readonly reason: string;
  /** See `Evidence.isNotable`. */
  readonly isNotable?: true;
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
  /** The matched text must be on no line of the other side. A secret that a workflow already had is not new. */
  readonly isNew?: true;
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
  const matches = new Map<ScannedFile, Indicator>();
  const source = files.filter((file) => isKind(file, "source"));
  for (const indicator of indicators) {
    const { kinds } = indicator;
    const searched = kinds ? files.filter((file) => file.kinds.some((kind) => kinds.includes(kind))) : source;
    for (const file of strongestFirst(searched, indicator)) if (!matches.has(file)) matches.set(file, indicator);
  }
  const [first] = matches.values();
  if (!first) return undefined;
  return {
    reason: first.reason,
    files: [...matches.keys()].map(({ path }) => path),
    // A file that matched for another reason gets no line, since this reason would not be true of it.
    lines: [...matches]
      .filter(([, { reason }]) => reason === first.reason)
      .slice(0, MAX_EVIDENCE_LINES)
      .flatMap(([file, indicator]) => evidenceLine(file, lineOf(file, indicator))),
    ...(first.isNotable && { isNotable: true }),
  };
}

/** The line to show for a file that matches. */
function lineOf(file: ScannedFile, indicator: Indicator): DiffLine | undefined {
  if (isAboutPathOnly(indicator)) return mostTellingLine(file);
  const matching = matchingLines(file, indicator);
  const candidates = matching.filter(({ side }) => side === (indicator.side ?? side));
  // Best is a line whose match came or went with the change. Next is an added one, since that is what will be merged.
  const unmatched = withoutCounterpart(matching, indicator).filter(({ side }) => side === (indicator.side ?? side));
  const best = unmatched.length > 0 ? unmatched : candidates;
  return (best.find(({ side }) => side === "added") ?? best[0])?.source;
}

/** The lines whose matched text is on no line of the diff's other side. */
function withoutCounterpart(matching: readonly Line[], { line, words }: Indicator): Line[] {
  const matched = (changed: Line): string | undefined => (words?.exec(changed.words) ?? line?.exec(changed.text))?.[0];
  const seen = new Set(matching.map((changed) => `${changed.side} ${matched(changed)}`));
  return matching.filter(
    (changed) => !seen.has(`${changed.side === "added" ? "removed" : "added"} ${matched(changed)}`),
  );
}

/**
 * For indicators in tests or docs, such as a changelog entry that names an attack. They count only if source code
 * changed too. The evidence lists that code, and its lines are those in the test or doc.
 */
export function matchIndirectIndicators(
  files: readonly ScannedFile[],
  indicators: readonly Indicator[],
): Evidence | undefined {
  const indirect = matchIndicators(files, indicators);
  const code = files.filter((file) => isKind(file, "source") && changesCode(file));
  const direct = indirect && evidenceFrom(indirect.reason, code, () => undefined);
  return direct && { ...direct, lines: indirect.lines };
}

/** Of files of the right kind, those that match an indicator, the one with the most matching lines first. */
function strongestFirst(files: readonly ScannedFile[], indicator: Indicator): ScannedFile[] {
  const { status, path, pathWords } = indicator;
  const found: { file: ScannedFile; lines: number }[] = [];
  for (const file of files) {
    if (status && file.status !== status) continue;
    // `path` rules out most files, so it is tested before the lines. `notPath` rules out few, so it is tested after.
    if ((path || pathWords) && !matchesPath(file, indicator)) continue;
    const lines = countMatches(file, indicator);
    if (lines > 0 && matchesPath(file, indicator)) found.push({ file, lines });
  }
  return found.sort((a, b) => b.lines - a.lines).map(({ file }) => file);
}

function matchesPath(file: ScannedFile, indicator: Indicator): boolean {
  // A file has a second name only if it was renamed.
  return matchesName(file, 0, indicator) || (file.names.length > 1 && matchesName(file, 1, indicator));
}

function matchesName(
  { names, nameWords }: ScannedFile,
  index: number,
  { path, pathWords, notPath }: Indicator,
): boolean {
  const name = names[index] ?? "";
  return (path?.test(name) ?? true) && (pathWords?.test(nameWords[index] ?? "") ?? true) && !notPath?.test(name);
}

/** How many of a file's changed lines count for an indicator. With `netIncrease`, the result can be negative. */
function countMatches(file: ScannedFile, indicator: Indicator): number {
  // The 1 lets a file without changed lines match, such as a pure rename.
  if (isAboutPathOnly(indicator)) return changesPlace(file, indicator) ? 1 + file.additions + file.deletions : 0;

  const matching = matchingLines(file, indicator);
  return matching.length === 0 ? 0 : countFromLines(matching, file, indicator);
}

function countFromLines(matching: readonly Line[], file: ScannedFile, indicator: Indicator): number {
  const { lineTypes = ["code"], side, minShare = 0, netIncrease, netChange, isNew } = indicator;
  const isSearched = ({ type }: Line): boolean => lineTypes.includes(type);
  if (isNew) return withoutCounterpart(matching, indicator).filter((it) => it.side === side).length;

  const added = matching.filter((changed) => changed.side === "added").length;
  const bySide = { added, removed: matching.length - added };
  const count = side ? bySide[side] : matching.length;
  if (count < minShare * file.lines.filter(isSearched).length || (netChange && bySide.added === bySide.removed))
    return 0;
  const onOtherSide = matching.length - count;
  return netIncrease ? count - onOtherSide : count;
}

/** For an indicator that names a place, such as `auth/`: whether code there changes, arrives or leaves. */
function changesPlace(file: ScannedFile, indicator: Indicator): boolean {
  if (!isKind(file, "source") || file.hunks === null || ["added", "removed"].includes(file.status)) return true;
  const staysThere = file.names.every((_, index) => matchesName(file, index, indicator));
  const changesMode = file.status === "modified" && file.hunks.length === 0;
  return !staysThere || changesMode || file.lines.some(changesBehaviour);
}

function isAboutPathOnly({ line, words, scope }: Indicator): boolean {
  return !line && !words && !scope;
}

/** On both sides of the diff. This loop is most of a large plan's time. */
function matchingLines(file: ScannedFile, { line, words, notLine, scope, lineTypes }: Indicator): Line[] {
  const matching: Line[] = [];
  for (const changed of file.lines) {
    if (lineTypes ? !lineTypes.includes(changed.type) : changed.type !== "code") continue;
    if ((line && !line.test(changed.text)) || (words && !words.test(changed.words))) continue;
    if ((scope && !scope.test(changed.scope)) || notLine?.test(changed.text) || changed.isRestyled) continue;
    matching.push(changed);
  }
  return matching;
}
