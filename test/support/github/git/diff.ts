import { mergeBase, readCommit } from "./commits.ts";
import type { GitStore } from "./git-store.ts";

export type FileDiff = {
  filename: string;
  previous_filename?: string;
  status: string;
  sha: string;
  additions: number;
  deletions: number;
  changes: number;
  patch?: string;
};

const STATUSES: Record<string, string> = { A: "added", D: "removed", M: "modified", R: "renamed", T: "changed" };
// GitHub documents these for the diff of one file in the browser; the API's own cut-off is not published.
const MAX_PATCH_LINES = 20_000;
const MAX_PATCH_BYTES = 500_000;
const known = new Map<string, FileDiff[]>();

/** `base...head`: what the head changed since the merge base. */
export function threeDotDiff(git: GitStore, base: string, head: string): FileDiff[] {
  const trees = [mergeBase(git, base, head), head].map((oid) => readCommit(git, oid).tree);
  const files =
    known.get(trees.join()) ?? parse(git.run(["diff-tree", "-r", "-M", "-z", "--raw", "-p", ...trees]).stdout);
  known.set(trees.join(), files);
  return files;
}

function parse(output: Buffer): FileDiff[] {
  if (output.length === 0) return [];
  const gap = output.indexOf("\0\0");
  const fields = output.toString("utf8", 0, gap).split("\0").values();
  const sections = output.toString("utf8", gap + 2, output.length - 1).split("\ndiff --git ");
  const files: FileDiff[] = [];
  for (const field of fields) {
    const [, , before = "", after = "", score = ""] = field.split(" ");
    const letter = score.charAt(0);
    const renamed = letter === "R" ? { previous_filename: String(fields.next().value) } : {};
    // Git prints a change of type as a removal and an addition.
    const lines = sections.splice(0, letter === "T" ? 2 : 1).flatMap((section) => {
      const start = section.indexOf("\n@@ ");
      return start < 0 ? [] : section.slice(start + 1).split("\n");
    });
    const patch = lines.join("\n");
    const shown = patch !== "" && lines.length <= MAX_PATCH_LINES && Buffer.byteLength(patch) <= MAX_PATCH_BYTES;
    const additions = lines.filter((line) => line.startsWith("+")).length;
    const deletions = lines.filter((line) => line.startsWith("-")).length;
    files.push({
      filename: String(fields.next().value),
      ...renamed,
      status: String(STATUSES[letter]),
      sha: letter === "D" ? before : after,
      additions,
      deletions,
      changes: additions + deletions,
      ...(shown && { patch }),
    });
  }
  return files;
}
