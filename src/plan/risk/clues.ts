import type { FileKind } from "../../change/file-kind.ts";
import { sieveFor } from "../../change/sketch.ts";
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
  const weighers = clues.map((clue, order) => ({ clue, order, weigh: weigher(clue) }));
  const byKinds = new Map<string, typeof weighers>();
  const hits: { path: string; reason: string; order: number; strength: number }[] = [];
  for (const file of files) {
    const key = file.kinds.join();
    const relevant = byKinds.get(key) ?? weighers.filter(({ clue }) => isKind(file, ...(clue.kinds ?? ["source"])));
    byKinds.set(key, relevant);
    for (const { clue, order, weigh } of relevant) {
      const strength = weigh(file);
      if (strength <= 0) continue;
      hits.push({ path: file.path, reason: clue.reason, order, strength });
      break;
    }
  }
  const [first] = hits.sort((a, b) => a.order - b.order || b.strength - a.strength);
  return first && { reason: first.reason, files: [...new Set(hits.map(({ path }) => path))] };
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

/** How strongly a file of the right kind bears out a clue; 0 or less if it does not. */
function weigher(clue: Clue): (file: ScannedFile) => number {
  const { roles = ["code"], status, path, pathWords, notPath } = clue;
  const { line, words, notLine, scope, side, share = 0, net, uneven } = clue;
  const [mayHaveLine, mayHaveWords] = [sieveFor(line), sieveFor(words)];
  const onlySide = net || uneven ? undefined : side;
  const isRead = ({ role }: Line): boolean => roles.includes(role);
  const fits = (name: string | undefined, asWords = ""): boolean =>
    name !== undefined && (path?.test(name) ?? true) && (pathWords?.test(asWords) ?? true) && !notPath?.test(name);
  const isPlaced = ({ names, nameWords }: ScannedFile): boolean =>
    fits(names[0], nameWords[0]) || fits(names[1], nameWords[1]);
  const isMatch = (it: Line): boolean =>
    (onlySide ?? it.side) === it.side &&
    isRead(it) &&
    (line?.test(it.text) ?? true) &&
    (words?.test(it.words) ?? true) &&
    (scope?.test(it.scope) ?? true) &&
    !notLine?.test(it.text);

  return (file) => {
    if (status && file.status !== status) return 0;
    if (!line && !words && !scope) {
      return !isPlaced(file) || (isKind(file, "source") && !changesCode(file))
        ? 0
        : 1 + file.additions + file.deletions;
    }
    if ((path || pathWords) && !isPlaced(file)) return 0;
    let all = 0;
    let onSide = 0;
    for (const { lines, sketch } of file.blocks) {
      if (!mayHaveWords(sketch) || !mayHaveLine(sketch)) continue;
      for (const it of lines) {
        if (!isMatch(it)) continue;
        all++;
        if (it.side === (side ?? "added")) onSide++;
      }
    }
    const hits = side ? onSide : all;
    if (hits === 0 || (uneven && 2 * onSide === all) || !isPlaced(file)) return 0;
    if (share > 0 && hits < share * file.lines.filter(isRead).length) return 0;
    return net ? hits - (all - hits) : hits;
  };
}
