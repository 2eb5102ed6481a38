import { chmodSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, it } from "vitest";
import { parseDiff } from "../../src/change/parse-diff.ts";
import { scratchRepository } from "../support/scratch.ts";

// Names that git quotes or pads, and content that looks like a diff's own syntax.
const name = fc
  .array(fc.constantFrom("a", "b", " ", " b", "é", "日", '"', "\\", "\t", "\n", "-", "@@", ".ts"), {
    minLength: 1,
    maxLength: 4,
  })
  .map((parts) => parts.join(""));
const folder = fc.constantFrom("", "a/", "b/", "x b/", "dev/null/");
const line = fc.constantFrom(
  ...["", " ", "code();", "é", "-- a/x", "++ b/x", "--- a/x", "+++ b/x", "@@ -1 +1 @@", "diff --git a/x b/x", "- "],
  ...["\\ No newline at end of file", "Binary files a and b differ", "GIT binary patch", `commit ${"a".repeat(40)}`],
);
const content = fc.oneof(
  {
    weight: 6,
    arbitrary: fc
      .tuple(fc.array(line), fc.constantFrom("\n", "\r\n"), fc.boolean())
      .map(([lines, end, ends]) => lines.join(end) + (ends ? end : "")),
  },
  { weight: 1, arbitrary: fc.constantFrom("\0one", "\0two") },
);
const edit = fc.record({
  folder,
  name,
  before: content,
  after: content,
  action: fc.constantFrom("add", "change", "change", "remove", "rename", "chmod"),
});

const STATUSES = { A: "added", M: "modified", D: "removed", R: "renamed" };

/** What git itself says of each file, in its formats for programs. */
function filesAccordingToGit(git) {
  const fields = (format) => git("diff", "-z", format, "HEAD^", "HEAD").split("\0");
  const [names, counts] = [fields("--name-status"), fields("--numstat")];
  const files = [];
  while (names[0]) {
    const status = STATUSES[names.shift()[0]];
    const [plus, minus] = counts.splice(0, status === "renamed" ? 3 : 1)[0].split("\t");
    const previousPath = status === "renamed" ? names.shift() : undefined;
    files.push({
      previousPath,
      path: names.shift(),
      status,
      additions: Number(plus) || 0,
      deletions: Number(minus) || 0,
    });
  }
  return files;
}

it.each([1, 2, 3, 4])("reads real diffs as git itself counts them (seed %i)", (seed) => {
  const { root, git, write, commit } = scratchRepository();
  const edits = fc
    .sample(edit, { seed, numRuns: 150 })
    .map((it, index) => ({ ...it, path: `${it.folder}${index}${it.name}` }));
  commit(
    "Before",
    Object.fromEntries(edits.filter(({ action }) => action !== "add").map((it) => [it.path, it.before])),
  );
  for (const { path, action, before, after } of edits) {
    if (action === "remove" || action === "rename") rmSync(join(root, path));
    if (action === "rename") write({ [`b/new ${path}`]: before });
    if (action === "add" || action === "change") write({ [path]: after });
    if (action === "chmod") chmodSync(join(root, path), 0o755);
  }
  commit("After\n\n--- a/x\n+++ b/x\n@@ -1 +1 @@");

  const expected = filesAccordingToGit(git);
  expect(new Set(expected.map(({ status }) => status)).size).toBe(4);
  const out = join(root, "..", "out.diff");
  for (const command of [
    ["diff", "HEAD^", "HEAD"],
    ["diff", "-U0", "HEAD^", "HEAD"],
    ["diff", "--binary", "HEAD^", "HEAD"],
    ["-c", "core.quotePath=false", "diff", "HEAD^", "HEAD"],
    ["format-patch", "-1"],
    ["log", "-1", "-p"],
  ]) {
    git(...command, `--output=${out}`);
    const files = parseDiff(readFileSync(out, "utf8"), "diff").map(({ hunks: _, ...file }) => file);
    expect(files, command.join(" ")).toEqual(expected);
  }
});
