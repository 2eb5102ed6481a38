import type { ChangedFile } from "../../change/change.ts";
import { isKind, type ScannedFile, scanFile } from "../../plan/risk/scanned-file.ts";

/** What can change behaviour without a new name: literals, operators and the words that steer control. */
const TOKEN =
  /"[^"]*"|'[^']*'|`[^`]*`|\b\d[\w.]*|=>|->|[=!]==?|[<>]=|&&|\|\||\?\?|(?<= )[-+*/%<>&|^?](?= )|!(?=[\w(])|\.\w+(?=\()|\b(?:if|else|while|for|throw|raise|await|not|and|or|true|false|null|nil|none|undefined)\b/gi;
const NEUTRAL = new Set(["=>", "->"]);
const NAME = /(?<![\w$])[A-Za-z_$][\w$]*/g;
/** A line that brings names into being: a function with its parameters, a type, or the left side of a variable. */
const DECLARATION =
  /\b(?:function|def|fn|func|fun|class|interface|type|struct|enum|public|private|protected|static)\b[^{]*|\b(?:const|let|var|val)\b[^=]*|^[\w$, ]+:?= |\([\w$:, ]*\) ?=>/g;
/** What comes and goes when code is cut into functions or moved between files. */
const STRUCTURE = new Set(["return", "export", "default", "module", "exports", "async", "pub", "this", "self", "end"]);

/**
 * Why a change needs no failing test, judged by its diff: it holds no code, or its code reads as moved or renamed.
 * When in doubt, it needs one.
 */
export function whyNoRed(files: readonly ChangedFile[]): "no-code" | "refactor" | undefined {
  const source = files.map(scanFile).filter((file) => isKind(file, "source"));
  if (source.some(({ hunks }) => hunks === null)) return undefined;
  const [added, removed] = [codeOf(source, "added"), codeOf(source, "removed")];
  if (added.length === 0 && removed.length === 0) {
    if (source.some(({ status }) => status === "renamed")) return "refactor";
    return source.some(({ lines }) => lines.some(({ role }) => role === "import")) ? undefined : "no-code";
  }
  if (added.length === 0 || removed.length === 0) return undefined;
  const isAlike = addsNothing(added, removed) && addsNothing(removed, added) && !reorders(added, removed);
  return isAlike ? "refactor" : undefined;
}

function codeOf(files: readonly ScannedFile[], side: "added" | "removed"): string[] {
  return files.flatMap(({ lines }) =>
    lines.flatMap((line) => (line.side === side && line.role === "code" ? line.text : [])),
  );
}

/** Whether these lines hold no token that the others lack, and no such name unless they declare it themselves. */
function addsNothing(lines: readonly string[], others: readonly string[]): boolean {
  const declared = lines.flatMap((line) => line.match(DECLARATION) ?? []).flatMap(namesOf);
  const known = new Set([...others.flatMap(tokensOf), ...others.flatMap(namesOf), ...declared, ...STRUCTURE]);
  return lines.every((line) => [...tokensOf(line), ...namesOf(line)].every((word) => known.has(word)));
}

/** `a - b` to `b - a`: the same words, in another order. */
function reorders(added: readonly string[], removed: readonly string[]): boolean {
  const wordsOf = (line: string): string[] => line.match(/[\w$]+/g) ?? [];
  const before = new Set(removed.map((line) => wordsOf(line).join()));
  const unordered = new Set(removed.map((line) => wordsOf(line).sort().join()));
  return added.map(wordsOf).some((words) => !before.has(words.join()) && unordered.has(words.toSorted().join()));
}

function tokensOf(line: string): string[] {
  const tokens = (line.match(TOKEN) ?? []).filter((token) => !NEUTRAL.has(token));
  return tokens.map((token) => token.replace(/^['`]|['`]$/g, '"'));
}

function namesOf(line: string): string[] {
  return line.match(NAME) ?? [];
}
