import type { FileKind } from "../../../change/file-kind.ts";
import { evidenceFrom } from "../evidence.ts";
import { isKind, type ScannedFile } from "../scanned-file.ts";
import type { SignalRule } from "../signal-rule.ts";

const LARGE_CHANGE = 400;

/** How much an added line counts towards the size. Other kinds of file add no size. */
const WEIGHTS: Readonly<Partial<Record<FileKind, number>>> = { source: 1, config: 1, test: 0.25 };
const REMOVED_LINE_WEIGHT = 0.25;

export const size: SignalRule = {
  name: "Size",
  // `scoreRisk` adds points for size by itself, whether or not this signal is raised.
  points: 0,
  comment: { describesWholeChange: true },
  find: (files) => {
    const sized = files.filter((file) => weightOf(file) > 0);
    if (sizeOf(files) < LARGE_CHANGE)
      return evidenceFrom("is binary or too large to show, so its lines were not read", files.filter(hasUnknownLines));
    const lines = sized.reduce((sum, file) => sum + file.additions + file.deletions, 0);
    return evidenceFrom(
      `${sized.length > 1 ? "is the largest part of" : "holds"} a change of ${lines.toLocaleString("en")} lines`,
      sized,
    );
  },
};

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
