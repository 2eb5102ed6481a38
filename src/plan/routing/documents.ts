import { posix } from "node:path";
import type { Files } from "../../text/files.ts";

/** Answers with these files, and those up to two levels below these folders. Asking may cost a request. */
export type Documents = (paths: readonly string[]) => Files;

const MAX_FOLDERS = 12;
const MAX_READ = 20_000;
const MAX_RECORDS = 200;
/** A README says what the project is at its top. Further down, every one speaks of Docker and tests. */
const README_OPENING = 1500;

const READMES = ["README.md", "readme.md", "Readme.md", "README.rst"];
const RECORDS = [
  {
    name: "the decision records",
    paths: ["docs/adr", "docs/adrs", "docs/decisions", "docs/architecture/decisions", "doc/adr", "adr"],
  },
  {
    name: "the architecture documents",
    paths: ["ARCHITECTURE.md", "docs/ARCHITECTURE.md", "docs/architecture.md", "docs/architecture"],
  },
  { name: ".specs", paths: [".specs", ".specs/features"] },
];

const HIDDEN = /<!--[\s\S]*?(?:-->|$)|(```|~~~)[\s\S]*?(?:\1|$)/g;
const ADDRESS = /https?:\/\/\S+/g;
const NEGATION = /\b(?:not|never|no|avoid|don['’]t)\b/i;

/** What one document, or one kind of them, says. */
export interface Passage {
  readonly source: string;
  readonly sentences: readonly string[];
}

/** The AGENTS.md nearest to a file, then the nearest CLAUDE.md. */
export function instructions(read: Documents, file: string): Passage[] {
  const files = read(firstPaths(file));
  return ["AGENTS.md", "CLAUDE.md"].flatMap((name) => nearest(files, pathsAbove(file, name), MAX_READ));
}

/** The project's documents, most telling first. The later ones are asked for only if somebody reads that far. */
export function* passages(read: Documents, file: string): Generator<Passage> {
  yield* instructions(read, file);
  yield* nearest(read(firstPaths(file)), READMES, README_OPENING);

  const records = [...read(RECORDS.flatMap(({ paths }) => paths))].sort(([a], [b]) => (a < b ? -1 : 1));
  for (const { name, paths } of RECORDS) {
    const headings = records
      .filter(([path]) => /\.mdx?$/i.test(path) && paths.some((named) => `${path}/`.startsWith(`${named}/`)))
      .slice(-MAX_RECORDS)
      .flatMap(([, content]) => linesOf(content, MAX_READ).filter((line) => /^#{1,2} /.test(line)));
    yield { source: name, sentences: affirmed(headings.join("\n").slice(-MAX_READ).split("\n")) };
  }
}

function firstPaths(file: string): string[] {
  return [...pathsAbove(file, "AGENTS.md"), ...pathsAbove(file, "CLAUDE.md"), ...READMES];
}

/** Nearest first. The file's name is untrusted, so its path is followed only as far as it is plain. */
function pathsAbove(file: string, name: string): string[] {
  const folders = file.split("/").slice(0, -1).slice(0, MAX_FOLDERS);
  const odd = folders.findIndex((folder) => /^\.{0,2}$|[\p{Cc}\\]/u.test(folder));
  const plain = odd < 0 ? folders : folders.slice(0, odd);
  return [...plain.map((_, at) => posix.join(...plain.slice(0, plain.length - at), name)), name];
}

function nearest(files: Files, paths: readonly string[], length: number): Passage[] {
  const source = paths.find((path) => files.has(path));
  return source === undefined ? [] : [{ source, sentences: affirmed(linesOf(files.get(source), length)) }];
}

function linesOf(content: unknown, length: number): string[] {
  if (typeof content !== "string") return [];
  return content
    .slice(0, MAX_READ)
    .replace(HIDDEN, "\n")
    .replace(ADDRESS, " ")
    .slice(0, length)
    .split(/[\r\n]+/);
}

/** "Do not use the designer here" is no vote for the designer. */
function affirmed(lines: readonly string[]): string[] {
  return lines.flatMap((line) => line.split(/(?<=[.!?;])\s/)).filter((sentence) => !NEGATION.test(sentence));
}
