import { InputError } from "../text/input-error.ts";
import type { ChangedFile, DiffLine, Hunk } from "./change.ts";
import { diffLines, type Excerpt, type Patch, readPatches } from "./hunks.ts";

/** No file system allows a longer path. */
const MAX_PATH = 4096;
const GIT_HEADER = "diff --git ";
const COMMIT_HEADER = /^(?:From|commit) [0-9a-f]{40}/;
/** How `diff -N` dates a file that does not exist, in any time zone. */
const EPOCH = /^(?:1970-01-01|1969-12-31) /;

/** Output that hides part of the change. Reading the rest of it would understate the risk. */
const INCOMPLETE: readonly (readonly [RegExp, string])[] = [
  [/^\p{Cc}\[[\d;]{0,20}m/u, "The text holds colour codes. Make the diff with `git diff --no-color`."],
  [/^diff --(?:cc|combined) /, "This is a merge's combined diff. Compare with one parent: `git diff MERGE^ MERGE`."],
  [/^Only in .{1,4096}: /, "The diff leaves out added or removed files. Make it with `diff -ruN`."],
];

/**
 * Reads a git diff, `git format-patch` or `git log -p` output, or a plain unified diff.
 * @param source what to call the text in an error, such as its file name.
 * @throws InputError if the text is no diff, or a damaged one.
 */
export function parseDiff(text: string, source: string): ChangedFile[] {
  if (text.trim() === "") return [];
  const files = splitByFile(diffLines(text), source).flatMap((excerpt) => [
    ...filesWithPatches(excerpt),
    ...filesWithoutPatches(excerpt),
  ]);
  if (files.length === 0) throw new InputError({ file: source, message: notADiffMessage(text) });
  return mergeRepeats(files);
}

/**
 * Splits git's output into one excerpt for each file. Commit messages are left out, because their text can look like a
 * diff.
 */
function splitByFile(lines: readonly string[], source: string): Excerpt[] {
  let current: string[] | null = [];
  const excerpts: Excerpt[] = [{ source, firstLine: 1, lines: current }];
  for (const [index, line] of lines.entries()) {
    if (line.startsWith(GIT_HEADER) || line.startsWith("diff --cc ")) {
      current = [];
      excerpts.push({ source, firstLine: index + 1, lines: current });
    } else if (COMMIT_HEADER.test(line)) current = null;
    if (current === null) continue;
    const message = INCOMPLETE.find(([pattern]) => pattern.test(line))?.[1];
    if (message) throw new InputError({ file: source, line: index + 1, message });
    current.push(line);
  }
  return excerpts;
}

function filesWithPatches(excerpt: Excerpt): ChangedFile[] {
  return readPatches(excerpt)
    .filter((patch) => patch.isGit || patch.hunks.length > 0)
    .map((patch) => {
      const binary = patch.isGit && (patch.isBinary || excerpt.lines.includes("GIT binary patch"));
      const { path, previousPath } = fileNames(patch, excerpt);
      return {
        path,
        ...(previousPath !== undefined && { previousPath }),
        status: statusOf(patch),
        additions: count(patch.hunks, "added"),
        deletions: count(patch.hunks, "removed"),
        hunks: binary ? null : patch.hunks,
      };
    });
}

function fileNames(patch: Patch, excerpt: Excerpt): Pick<ChangedFile, "path" | "previousPath"> {
  // If the `---` and `+++` lines differ from git's header, the header is parsed by itself. It never says /dev/null, and
  // a rename's names in it do not depend on the prefix.
  const matchesHeader =
    !patch.isRename && !patch.isCopy && excerpt.lines[0] === `${GIT_HEADER}${patch.oldFileName} ${patch.newFileName}`;
  const end = matchesHeader ? -1 : excerpt.lines.findIndex((line) => line.startsWith("--- "));
  const [header] = patch.isGit && end > 0 ? readPatches({ ...excerpt, lines: excerpt.lines.slice(0, end) }) : [patch];
  const { oldFileName, newFileName } = header ?? patch;
  const [oldName, newName] =
    oldFileName === undefined
      ? ((patch.isGit ? namesInHeader(excerpt.lines[0] ?? "") : undefined) ?? [patch.oldFileName, patch.newFileName])
      : [oldFileName, newFileName];
  if (!oldName || !newName) {
    const message = "This change names no file. Give the whole output of `git diff`, with its `---` and `+++` lines.";
    throw new InputError({ file: excerpt.source, line: excerpt.firstLine, message });
  }
  if (Math.max(oldName.length, newName.length) > MAX_PATH + "a/".length) {
    const message = `This file's path is past the limit of ${MAX_PATH} characters. Make the diff again with \`git diff\`.`;
    throw new InputError({ file: excerpt.source, line: excerpt.firstLine, message });
  }
  if (patch.isRename) return { path: withoutPrefix(newName), previousPath: withoutPrefix(oldName) };
  return { path: repositoryPath(oldName, newName) };
}

function statusOf(patch: Patch): ChangedFile["status"] {
  if (patch.isRename) return "renamed";
  if (patch.isCreate || patch.isCopy || patch.oldFileName === NO_FILE || EPOCH.test(patch.oldHeader ?? "")) {
    return "added";
  }
  return patch.isDelete || patch.newFileName === NO_FILE || EPOCH.test(patch.newHeader ?? "") ? "removed" : "modified";
}

function count(hunks: readonly Hunk[], kind: DiffLine["kind"]): number {
  return hunks.reduce((sum, { lines }) => sum + lines.filter((line) => line.kind === kind).length, 0);
}

/**
 * Changes that appear as one line without a header: a binary in `diff -r`, or a submodule with `diff.submodule=log`.
 */
function filesWithoutPatches({ lines }: Excerpt): ChangedFile[] {
  const isGit = lines[0]?.startsWith(GIT_HEADER);
  return lines.flatMap((line) => {
    const binary = isGit ? null : /^Binary files (.{1,1000}?) and (.{1,1000}) differ$/.exec(line);
    const submodule = /^Submodule (.{1,1000}?) [0-9a-f]{7,64}\.{2,3}[0-9a-f]{7}/.exec(line);
    const path = binary ? repositoryPath(binary[1] ?? "", binary[2] ?? "") : submodule?.[1];
    return path ? [{ path, status: "modified", additions: 0, deletions: 0, hunks: null }] : [];
  });
}

/** A patch series may change one file several times, and git shows a file that became a link as two changes. */
function mergeRepeats(files: readonly ChangedFile[]): ChangedFile[] {
  const histories = new Map<string, [ChangedFile, ...ChangedFile[]]>();
  for (const file of files) {
    const history = histories.get(file.path);
    if (history) history.push(file);
    else histories.set(file.path, [file]);
  }
  return [...histories.values()].map((history) => {
    const [first] = history;
    if (history.length === 1) return first;
    const restored = first.status === "removed" ? "modified" : first.status;
    return {
      ...first,
      status: history.at(-1)?.status === "removed" ? "removed" : restored,
      additions: history.reduce((sum, file) => sum + file.additions, 0),
      deletions: history.reduce((sum, file) => sum + file.deletions, 0),
      hunks: history.some((file) => file.hunks === null) ? null : history.flatMap((file) => file.hunks ?? []),
    };
  });
}

function notADiffMessage(text: string): string {
  if (text.includes("\0")) return "This is not UTF-8 text. Write the diff with `git diff --output=FILE`.";
  return "This is not a diff. Give the output of `git diff`, `git format-patch` or `diff -u`.";
}

const NO_FILE = "/dev/null";

/**
 * The repository path for a diff's old and new file name. Their first folder is dropped as a prefix (`a/` and `b/`,
 * `i/` and `w/`, `old/` and `new/`) only if it differs between the two, so a diff without prefixes keeps a real folder
 * called `a`.
 */
function repositoryPath(oldName: string, newName: string): string {
  if (newName === NO_FILE) return oldName.replace(/^[a.]\//, "");
  if (oldName === NO_FILE) return newName.replace(/^[b.]\//, "");
  const prefixed =
    oldName !== newName &&
    oldName.includes("/") &&
    (withoutPrefix(oldName) === withoutPrefix(newName) || (oldName.startsWith("a/") && newName.startsWith("b/")));
  return prefixed ? withoutPrefix(newName) : newName.replace(/^\.\//, "");
}

function withoutPrefix(name: string): string {
  return name.slice(name.indexOf("/") + 1);
}

/** The two names in a `diff --git` line. The `diff` package reads them only if they start with `a/` and `b/`. */
function namesInHeader(line: string): [string, string] | undefined {
  const names = line.slice("diff --git ".length);
  const middle = (names.length - 1) / 2;
  return names[middle] === " " ? [names.slice(0, middle), names.slice(middle + 1)] : undefined;
}
