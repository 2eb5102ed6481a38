import { posix } from "node:path";
import { join } from "shlex";

/** `{files}` or `{files:backend}`, with any quotes that were put around it. */
const PLACEHOLDER = /(["']?)\{files(?::([^{}\n]+))?\}\1/g;

/** The folder as a prefix of paths: `backend/`, or nothing for the root. */
const prefixOf = (folder = "."): string => posix.join(folder.trim(), "./").replace(/^\.\/$/, "");

const prefixesIn = (text: string): string[] => [...text.matchAll(PLACEHOLDER)].map(([, , folder]) => prefixOf(folder));

export const hasFilesPlaceholder = (template: string): boolean => prefixesIn(template).length > 0;

/**
 * `verify.test_files` for these files. `{files:backend}` takes the files in that folder, relative to it, and `{files}`
 * takes the rest. A line that gets no file is left out. Undefined where the whole suite must run instead: no line takes
 * one of the files, or a line gets files for only some of its folders.
 */
export function fillTestFiles(template: string | undefined, files: readonly string[]): string | undefined {
  if (template === undefined || files.length === 0) return undefined;
  const prefixes = prefixesIn(template).sort((a, b) => b.length - a.length);
  if (prefixes.length === 0) return template;
  const ownerOf = (file: string): string | undefined => prefixes.find((prefix) => file.startsWith(prefix));
  if (files.some((file) => ownerOf(file) === undefined)) return undefined;

  const filesOf = (prefix: string): string[] =>
    files.filter((file) => ownerOf(file) === prefix).map((file) => file.slice(prefix.length).replace(/^-/, "./-"));
  const hasFiles = (prefix: string): boolean => filesOf(prefix).length > 0;
  const lines = template
    .split(/(?<!\\)\n/)
    .filter((line) => !hasFilesPlaceholder(line) || prefixesIn(line).some(hasFiles));
  if (!lines.flatMap(prefixesIn).every(hasFiles)) return undefined;
  return lines.join("\n").replace(PLACEHOLDER, (_match, _quote, folder?: string) => join(filesOf(prefixOf(folder))));
}
