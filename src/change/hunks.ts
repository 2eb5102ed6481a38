import { parsePatch, type StructuredPatch, type StructuredPatchHunk } from "diff";
import { InputError } from "../text/input-error.ts";
import type { DiffLine, Hunk } from "./change.ts";

/** Consecutive lines of a diff, and the number of the first in its source. */
export interface Excerpt {
  readonly source: string;
  readonly firstLine: number;
  readonly lines: readonly string[];
}

export type Patch = Omit<StructuredPatch, "hunks"> & { readonly hunks: readonly Hunk[] };

const LINE_KINDS: Readonly<Record<string, DiffLine["kind"]>> = { "+": "added", "-": "removed", " ": "context" };

/**
 * Reads hunks that have no file header, as in the `patch` field of GitHub's REST API.
 * @throws InputError if a hunk is damaged, or the text holds none.
 */
export function parseHunks(patch: string): Hunk[] {
  const source = "The patch";
  const hunks = readPatches({ source, firstLine: 1, lines: diffLines(patch) }).flatMap((read) => read.hunks);
  if (hunks.length === 0 && patch.trim() !== "") {
    throw new InputError({ file: source, message: "Found no hunk. Give text that starts with an `@@` line." });
  }
  return hunks;
}

export function diffLines(text: string): string[] {
  // There are two carriage returns if the diff of a CRLF file was itself saved with CRLF.
  const lines = text.replace(/^\uFEFF/, "").split(/\r{0,2}\n/);
  return lines.at(-1) === "" ? lines.slice(0, -1) : lines;
}

/** Parses with the `diff` package, and adds the text after each `@@`, which that package drops. */
export function readPatches(excerpt: Excerpt): Patch[] {
  const headers = excerpt.lines.filter((line) => /^@@\s/.test(line)).values();
  return parse(excerpt).map((patch) => ({
    ...patch,
    hunks: patch.hunks.map((hunk) => ({
      section: (headers.next().value ?? "").replace(/^@@[^@]*@@/, "").trim(),
      lines: numberedLines(hunk),
    })),
  }));
}

function numberedLines({ lines, oldStart, newStart }: StructuredPatchHunk): DiffLine[] {
  let [old, current] = [oldStart, newStart];
  return lines
    .filter((line) => line[0] !== "\\")
    .map((line) => {
      const kind = LINE_KINDS[line.charAt(0)] ?? "context";
      const number = kind === "removed" ? old : current;
      if (kind !== "added") old++;
      if (kind !== "removed") current++;
      return { kind, text: line.slice(line[1] === "\uFEFF" ? 2 : 1), number };
    });
}

function parse({ source, firstLine, lines }: Excerpt): StructuredPatch[] {
  try {
    return parsePatch(`${lines.join("\n")}\n`);
  } catch (error) {
    // The library's message quotes the diff, which is untrusted and may be huge; only its line number is kept.
    const hunkLine = /^[\w ]{1,60} line (\d+)/.exec(error instanceof Error ? error.message : "")?.[1];
    const problem = hunkLine ? "This hunk's lines do not match its `@@` header" : "A `---` or `+++` line is missing";
    throw new InputError({
      file: source,
      line: firstLine + Number(hunkLine ?? 1) - 1,
      message: `${problem}. The diff was cut short or edited; make it again with \`git diff\`.`,
    });
  }
}
