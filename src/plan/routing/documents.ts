import { posix } from "node:path";
import type { Files } from "../../text/files.ts";

/** Reads the named files, and the files up to two levels below the named folders. A call may cost an API request. */
export type ReadDocuments = (paths: readonly string[]) => Files;

const MAX_FOLDERS = 12;
const MAX_CHARACTERS = 20_000;
const MAX_RECORDS = 200;
/** Only the start of a README says what the project is. Further down, nearly all mention Docker and tests. */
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

const COMMENT_OR_CODE_BLOCK = /<!--[\s\S]*?(?:-->|$)|(```|~~~)[\s\S]*?(?:\1|$)/g;
const URL_PATTERN = /https?:\/\/\S+/g;
const NEGATION = /\b(?:not|never|no|avoid|don['’]t)\b/i;

/** The sentences of one document, or of one group such as the decision records. */
export interface DocumentText {
  readonly source: string;
  readonly sentences: readonly string[];
}

/** The AGENTS.md nearest to a file, then the nearest CLAUDE.md. */
export function agentInstructions(read: ReadDocuments, file: string): DocumentText[] {
  const files = read(instructionAndReadmePaths(file));
  return ["AGENTS.md", "CLAUDE.md"].flatMap((name) => firstExisting(files, pathsAbove(file, name), MAX_CHARACTERS));
}

/** The project's documents, the most relevant first. It is a generator, so later ones are fetched only if needed. */
export function* projectDocuments(read: ReadDocuments, file: string): Generator<DocumentText> {
  yield* agentInstructions(read, file);
  yield* firstExisting(read(instructionAndReadmePaths(file)), READMES, README_OPENING);

  const records = [...read(RECORDS.flatMap(({ paths }) => paths))].sort(([a], [b]) => (a < b ? -1 : 1));
  for (const { name, paths } of RECORDS) {
    const headings = records
      .filter(([path]) => /\.mdx?$/i.test(path) && paths.some((named) => `${path}/`.startsWith(`${named}/`)))
      .slice(-MAX_RECORDS)
      .flatMap(([, content]) => linesOf(content, MAX_CHARACTERS).filter((line) => /^#{1,2} /.test(line)));
    yield { source: name, sentences: sentencesWithoutNegation(headings.join("\n").slice(-MAX_CHARACTERS).split("\n")) };
  }
}

function instructionAndReadmePaths(file: string): string[] {
  return [...pathsAbove(file, "AGENTS.md"), ...pathsAbove(file, "CLAUDE.md"), ...READMES];
}

/**
 * The path of `name` in each folder above a file, nearest first. The file's path is untrusted, so it is followed only
 * up to a part such as `..`.
 */
function pathsAbove(file: string, name: string): string[] {
  const folders = file.split("/").slice(0, -1).slice(0, MAX_FOLDERS);
  const firstUnsafe = folders.findIndex((folder) => /^\.{0,2}$|[\p{Cc}\\]/u.test(folder));
  const safe = firstUnsafe < 0 ? folders : folders.slice(0, firstUnsafe);
  return [...safe.map((_, at) => posix.join(...safe.slice(0, safe.length - at), name)), name];
}

function firstExisting(files: Files, paths: readonly string[], length: number): DocumentText[] {
  const source = paths.find((path) => files.has(path));
  return source === undefined
    ? []
    : [{ source, sentences: sentencesWithoutNegation(linesOf(files.get(source), length)) }];
}

function linesOf(content: unknown, length: number): string[] {
  if (typeof content !== "string") return [];
  return content
    .slice(0, MAX_CHARACTERS)
    .replace(COMMENT_OR_CODE_BLOCK, "\n")
    .replace(URL_PATTERN, " ")
    .slice(0, length)
    .split(/[\r\n]+/);
}

/** Drops sentences such as "Do not use the designer here", which must not count in the designer's favour. */
function sentencesWithoutNegation(lines: readonly string[]): string[] {
  return lines.flatMap((line) => line.split(/(?<=[.!?;])\s/)).filter((sentence) => !NEGATION.test(sentence));
}
