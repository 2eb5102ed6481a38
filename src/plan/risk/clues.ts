import type { FileKind } from "../../change/file-kind.ts";
import type { Line } from "./lines.ts";
import { changesCode, isKind, type ScannedFile } from "./scanned-file.ts";
import type { Finding } from "./signal-rule.ts";

/** One thing to look for in a file. Every field that is set must hold. */
export interface Clue {
  readonly reason: string;
  /** Source, unless set. */
  readonly kinds?: readonly FileKind[];
  readonly status?: ScannedFile["status"];
  /** Either name of the file. */
  readonly path?: RegExp;
  /** The same, as words. */
  readonly pathWords?: RegExp;
  readonly notPath?: RegExp;
  /** A changed line. */
  readonly line?: RegExp;
  /** The same line, as words. */
  readonly words?: RegExp;
  readonly notLine?: RegExp;
  /** The name of the function around the line, as words. */
  readonly scope?: RegExp;
  readonly side?: Line["side"];
  /** Code, unless set. */
  readonly roles?: readonly Line["role"][];
  /** The part of the file's changed code that must match, for words that also turn up in passing. */
  readonly share?: number;
  /** Only if that side has more such lines than the other: an edited assertion is not a removed one. */
  readonly net?: true;
  /** Only if the two sides differ in how many such lines they have: a word that survives an edit was not its point. */
  readonly uneven?: true;
}

/** A pattern for any of some whole words or phrases, each of which may be a small pattern itself. */
export function anyOf(...lists: readonly string[]): RegExp {
  return new RegExp(`\\b(?:${lists.join("|")})\\b`, "i");
}

/** The reason of the first clue that some file bears out, and all files that bear out any, most telling first. */
export function findClues(files: readonly ScannedFile[], clues: readonly Clue[]): Finding | undefined {
  const matches = clues.flatMap((clue) =>
    strongestFirst(files, clue).map(({ path }) => ({ path, reason: clue.reason })),
  );
  const [first] = matches;
  return first && { reason: first.reason, files: [...new Set(matches.map(({ path }) => path))] };
}

/** For clues in tests or docs, which count only as a witness to a change of code. The code is the evidence. */
export function findWitnessed(files: readonly ScannedFile[], clues: readonly Clue[]): Finding | undefined {
  const witness = findClues(files, clues);
  const code = files.filter((file) => isKind(file, "source") && changesCode(file));
  return witness && findingOf(witness.reason, code);
}

/** A finding for some files, the most changed first; none without a file. */
export function findingOf(reason: string, files: readonly ScannedFile[]): Finding | undefined {
  const sorted = files.toSorted((a, b) => b.additions + b.deletions - a.additions - a.deletions);
  return sorted.length > 0 ? { reason, files: sorted.map(({ path }) => path) } : undefined;
}

/** The files that match a clue, the one with most matching lines first. */
function strongestFirst(files: readonly ScannedFile[], clue: Clue): ScannedFile[] {
  const { kinds = ["source"], status } = clue;
  return files
    .filter((file) => isKind(file, ...kinds) && (!status || file.status === status) && matchesPath(file, clue))
    .map((file) => ({ file, lines: countMatches(file, clue) }))
    .filter(({ lines }) => lines > 0)
    .sort((a, b) => b.lines - a.lines)
    .map(({ file }) => file);
}

function matchesPath({ names, nameWords }: ScannedFile, { path, pathWords, notPath }: Clue): boolean {
  return names.some(
    (name, index) =>
      (path?.test(name) ?? true) && (pathWords?.test(nameWords[index] ?? "") ?? true) && !notPath?.test(name),
  );
}

/** How many of a file's changed lines count for a clue. With `net`, the result can be negative. */
function countMatches(file: ScannedFile, clue: Clue): number {
  const { line, words, notLine, scope, roles = ["code"], side, share = 0, net, uneven } = clue;
  const isAboutPathOnly = !line && !words && !scope;
  // The 1 lets a file without changed lines match, such as a pure rename.
  if (isAboutPathOnly) return isKind(file, "source") && !changesCode(file) ? 0 : 1 + file.additions + file.deletions;

  const isSearched = ({ role }: Line): boolean => roles.includes(role);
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
  if (count < share * file.lines.filter(isSearched).length || (uneven && bySide.added === bySide.removed)) return 0;
  const onOtherSide = matching.length - count;
  return net ? count - onOtherSide : count;
}
