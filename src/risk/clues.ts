import type { FileKind } from "../change/file-kind.ts";
import { changesCode, type Evidence, isKind, type Line, wordsOf } from "./evidence.ts";
import type { Finding } from "./signal-rule.ts";

/** One thing to look for in a file. Every field that is set must hold. */
export interface Clue {
  readonly reason: string;
  /** Source, unless set. */
  readonly kinds?: readonly FileKind[];
  readonly status?: Evidence["status"];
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
export function findClues(files: readonly Evidence[], clues: readonly Clue[]): Finding | undefined {
  const hits = clues.flatMap((clue) =>
    files
      .map((file) => ({ reason: clue.reason, path: file.path, strength: strength(file, clue) }))
      .filter((hit) => hit.strength > 0)
      .sort((a, b) => b.strength - a.strength),
  );
  return hits[0] && { reason: hits[0].reason, files: [...new Set(hits.map(({ path }) => path))] };
}

/** For clues in tests or docs, which count only as a witness to a change of code. The code is the evidence. */
export function findWitnessed(files: readonly Evidence[], clues: readonly Clue[]): Finding | undefined {
  const witness = findClues(files, clues);
  const code = files.filter((file) => isKind(file, "source") && changesCode(file));
  return witness && findingOf(witness.reason, code);
}

/** A finding for some files, the most changed first; none without a file. */
export function findingOf(reason: string, files: readonly Evidence[]): Finding | undefined {
  const sorted = files.toSorted((a, b) => b.additions + b.deletions - a.additions - a.deletions);
  return sorted.length > 0 ? { reason, files: sorted.map(({ path }) => path) } : undefined;
}

function strength(file: Evidence, clue: Clue): number {
  const { kinds = ["source"], roles = ["code"], path, pathWords, notPath, line, words, notLine, scope, side } = clue;
  if (!isKind(file, ...kinds) || (clue.status && file.status !== clue.status)) return 0;
  const fits = (name: string): boolean =>
    (path?.test(name) ?? true) && (pathWords?.test(wordsOf(name)) ?? true) && !notPath?.test(name);
  if (!file.names.some(fits)) return 0;
  if (!line && !words && !scope)
    return isKind(file, "source") && !changesCode(file) ? 0 : 1 + file.additions + file.deletions;

  const read = file.lines.filter(({ role }) => roles.includes(role));
  const matches = read.filter(
    (it) =>
      (words?.test(it.words) ?? true) &&
      (line?.test(it.text) ?? true) &&
      !notLine?.test(it.text) &&
      (scope?.test(it.scope) ?? true),
  );
  const hits = side ? matches.filter((it) => it.side === side).length : matches.length;
  if (clue.net && 2 * hits <= matches.length) return 0;
  if (clue.uneven && 2 * matches.filter((it) => it.side === "added").length === matches.length) return 0;
  if (hits < (clue.share ?? 0) * read.length) return 0;
  return clue.net ? 2 * hits - matches.length : hits;
}
