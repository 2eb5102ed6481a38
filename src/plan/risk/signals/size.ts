import type { FileKind } from "../../../change/file-kind.ts";
import { evidenceFrom } from "../evidence.ts";
import { isKind, type ScannedFile } from "../scanned-file.ts";
import type { Evidence, SignalRule } from "../signal-rule.ts";

const LARGE_CHANGE = 400;
/** Vulnerabilities mostly arrive in new code that no pattern marks out, so the amount of it counts by itself. */
const MUCH_NEW_CODE = 100;

/** How much an added line counts towards the size. Other kinds of file add no size. */
const WEIGHTS: Readonly<Partial<Record<FileKind, number>>> = { source: 1, config: 1, test: 0.25 };
const REMOVED_LINE_WEIGHT = 0.25;

export const size: SignalRule = {
  name: "Size",
  // `scoreRisk` adds points for size by itself, whether or not this signal is raised.
  points: 0,
  comment: { describesWholeChange: true },
  find: (files) =>
    findLargeChange(files) ??
    findMuchNewCode(files) ??
    evidenceFrom("is binary or too large to show, so its lines were not read", files.filter(hasUnknownLines)),
};

function findLargeChange(files: readonly ScannedFile[]): Evidence | undefined {
  if (sizeOf(files) < LARGE_CHANGE) return undefined;
  const sized = files.filter((file) => weightOf(file) > 0);
  const lines = sized.reduce((sum, file) => sum + file.additions + file.deletions, 0);
  return largestFirst(sized, `a change of ${lines.toLocaleString("en")} lines`);
}

function findMuchNewCode(files: readonly ScannedFile[]): Evidence | undefined {
  const grown = files.filter((file) => isKind(file, "source") && file.additions > 0);
  const lines = grown.reduce((sum, file) => sum + file.additions, 0);
  return lines < MUCH_NEW_CODE ? undefined : largestFirst(grown, `${lines} added lines of source`);
}

/** No one line shows that a change is large. */
function largestFirst(files: readonly ScannedFile[], what: string): Evidence {
  return {
    reason: `${files.length > 1 ? "is the largest part of" : "holds"} ${what}`,
    files: files
      .map((file) => ({ path: file.path, size: sizeOf([file]) }))
      .sort((a, b) => b.size - a.size)
      .map(({ path }) => path),
    lines: [],
  };
}

/** The size of a change, in added lines of source. */
export function sizeOf(files: readonly ScannedFile[]): number {
  return files.reduce((sum, file) => sum + weightOf(file) * (file.additions + file.deletions * REMOVED_LINE_WEIGHT), 0);
}

function weightOf({ kinds }: ScannedFile): number {
  return Math.max(...kinds.map((kind) => WEIGHTS[kind] ?? 0));
}

/** A binary file or a withheld patch could hold anything. A binary that is removed hides nothing. */
function hasUnknownLines(file: ScannedFile): boolean {
  const removedBinary = file.status === "removed" && file.deletions === 0;
  return file.hunks === null && !removedBinary && isKind(file, "source", "config", "test", "vendored");
}
