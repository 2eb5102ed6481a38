import type { Change, ChangedFile } from "./change.ts";
import { type FileKind, fileKind } from "./file-kind.ts";
import { FRAMEWORKS } from "./frameworks.ts";
import { languageOf } from "./languages.ts";

const HANDWRITTEN_KINDS: readonly FileKind[] = ["source", "test", "config"];

/** The languages and frameworks of a change's files: lower-case, most changed first. */
export function stackOf(change: Change): { languages: string[]; frameworks: string[] } {
  const files = change.files.filter(({ path }) => HANDWRITTEN_KINDS.includes(fileKind(path)));
  return {
    languages: ranked(files, ({ path }) => [languageOf(path) ?? []].flat()),
    frameworks: ranked(files, detectFrameworks),
  };
}

function detectFrameworks(file: ChangedFile): string[] {
  const lines = (file.hunks ?? []).flatMap((hunk) => hunk.lines.map(({ text }) => text.trim()));
  return FRAMEWORKS.filter(
    ({ path, line }) => path?.test(file.path) || (line && lines.some((text) => line.test(text))),
  ).map(({ name }) => name);
}

function ranked(files: readonly ChangedFile[], namesIn: (file: ChangedFile) => string[]): string[] {
  const lines = new Map<string, number>();
  for (const file of files) {
    for (const name of namesIn(file)) lines.set(name, (lines.get(name) ?? 0) + file.additions + file.deletions);
  }
  return [...lines].sort(([a, aLines], [b, bLines]) => bLines - aLines || (a < b ? -1 : 1)).map(([name]) => name);
}
