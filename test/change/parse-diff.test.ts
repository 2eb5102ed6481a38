import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createTwoFilesPatch } from "diff";
import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { parseHunks } from "../../src/change/hunks.ts";
import { parseDiff } from "../../src/change/parse-diff.ts";
import { catchInputError, InputError } from "../../src/text/input-error.ts";

const outline = (text) =>
  parseDiff(text, "x.diff")
    .map(
      (file) =>
        `${file.status} ${file.previousPath ? `${file.previousPath} > ` : ""}${file.path} ${file.hunks ? `+${file.additions}-${file.deletions}` : "unknown"}`,
    )
    .sort();

describe("parseDiff on git's own output", () => {
  const root = mkdtempSync(join(tmpdir(), "swarmgate-diff-"));
  const env = { PATH: process.env.PATH, HOME: root, GIT_CONFIG_NOSYSTEM: "1" };
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=A", "-c", "user.email=a@example.com", ...args], {
      cwd: root,
      env,
      encoding: "utf8",
    });
  const write = (files) => {
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), content as string);
    }
  };
  const long = (word) => Array.from({ length: 20 }, (_, n) => `${word} ${n}\n`).join("");
  const expected = [
    "added b/empty file +0-0",
    "added café/naïve ü.txt +1-0",
    "added module +1-0",
    "modified a/code.sql +1-1",
    "modified a/run me.sh +0-0",
    "modified dos.txt +1-1",
    "modified logo.bin unknown",
    "removed gone.txt +0-1",
    "renamed a/edited.txt > b/edited too.txt +1-0",
    "renamed old name.txt > new/ñame.txt +0-0",
  ];

  beforeAll(() => {
    git("init", "-q");
    write({
      "a/code.sql": "-- a/x\n",
      "a/run me.sh": "run\n",
      "dos.txt": "one\r\n",
      "logo.bin": "\0a",
      "gone.txt": "bye\n",
    });
    write({ "old name.txt": long("old"), "a/edited.txt": long("edit") });
    git("add", ".");
    git("commit", "-qm", "Start");
    write({
      "a/code.sql": "++ b/x",
      "dos.txt": "two\r\n",
      "logo.bin": "\0b",
      "b/empty file": "",
      "café/naïve ü.txt": "é\n",
    });
    write({ "b/edited too.txt": `${long("edit")}more\n`, "new/ñame.txt": "" });
    renameSync(join(root, "old name.txt"), join(root, "new/ñame.txt"));
    git("rm", "-q", "gone.txt", "a/edited.txt");
    git("add", ".");
    git("update-index", "--chmod=+x", "a/run me.sh");
    git("update-index", "--add", "--cacheinfo", `160000,${"1".repeat(40)},module`);
    git("commit", "-qm", "Change\n\n--- not a header\n@@ nor a hunk\nOnly in spring: flowers");
  });
  afterAll(() => rmSync(root, { recursive: true, force: true }));

  it.each([
    "diff HEAD^ HEAD",
    "diff --no-prefix HEAD^ HEAD",
    "diff --src-prefix=i/ --dst-prefix=w/ HEAD^ HEAD",
    "diff --binary -U0 HEAD^ HEAD",
    "-c core.quotePath=false diff HEAD^ HEAD",
    "format-patch -1 --stdout",
    "show --stat -p",
  ])("reads git %s, also with a BOM and CRLF", (command) => {
    const text = git(...command.split(" "));
    expect(outline(text)).toEqual(expected);
    expect(parseDiff(`\uFEFF${text.replaceAll("\n", "\r\n")}`, "x")).toEqual(parseDiff(text, "x"));
  });

  it("lists a file once, however many patches of a series change it", () => {
    const files = outline(git("format-patch", "--root", "--stdout", "HEAD"));
    expect(files.filter((file) => file.includes("dos.txt"))).toEqual(["added dos.txt +2-1"]);
  });

  it("keeps a submodule that is only summarised", () => {
    expect(outline(git("diff", "--submodule=log", "HEAD^", "HEAD"))).toContain("modified module unknown");
  });

  it("names colour as the cause", () => {
    expect(() => outline(git("diff", "--color", "HEAD^", "HEAD"))).toThrow("--no-color");
  });
});

describe("parseDiff", () => {
  const hunk = "@@ -1 +1 @@\n-a\n+b\n";

  it.each([
    ["", []],
    ["\uFEFF\r\n", []],
    ["diff --git a/x b/y\nsimilarity index 100%\ncopy from x\ncopy to y\n", ["added y +0-0"]],
    [`--- src/x.c.orig\t2020-01-01\n+++ src/x.c\t2020-01-02\n${hunk}`, ["modified src/x.c +1-1"]],
    ["--- /dev/null\n+++ b/x\n@@ -0,0 +1 @@\n+a\n", ["added x +1-0"]],
    ["--- old/x\t2020-01-01\n+++ new/x\t1970-01-01 00:00:00\n@@ -1 +0,0 @@\n-a\n", ["removed x +0-1"]],
    [
      `diff -ru old/x new/x\n--- old/x\n+++ new/x\n${hunk}Binary files old/y and new/y differ\n`,
      ["modified x +1-1", "modified y unknown"],
    ],
    ["--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\rdiff --git a/y b/y\n", ["modified x +1-1"]],
  ])("reads %j", (text, files) => {
    expect(outline(text)).toEqual(files);
  });

  it.each([
    ["Dear reader,\n", "x.diff: This is not a diff"],
    ["d\0i\0f\0f\0", "not UTF-8"],
    [hunk, "x.diff:1: This change names no file"],
    ["\ndiff --git a/x b/x\n--- a/x\n+++ b/x\n@@ -1,5 +1,5 @@\n-a\n", "x.diff:5: This hunk's lines do not match"],
    ["diff --cc x\n", "combined diff"],
    [`Only in new: y\n--- old/x\n+++ new/x\n${hunk}`, "diff -ruN"],
  ])("refuses %j", (text, message) => {
    expect(() => outline(text)).toThrow(InputError);
    expect(() => outline(text)).toThrow(message);
  });

  const line = fc.oneof(
    fc.string(),
    fc.constantFrom("-- a/x", "++ b/x", "@@ -1 +1 @@", "diff --git a/x b/x", "\\ x", "- "),
  );
  const text = (lines) => lines.map((each) => `${each}\n`).join("");

  it("recovers both sides of any edit, however much its lines look like a diff", () => {
    const property = fc.property(fc.array(line), fc.array(line), (before, after) => {
      fc.pre(text(before) !== text(after));
      const patch = createTwoFilesPatch("a/f", "b/f", text(before), text(after), "", "", { context: 99 });
      const files = parseDiff(patch, "x");
      const without = (side) =>
        files[0].hunks.flatMap(({ lines }) => lines.filter(({ kind }) => kind !== side).map((it) => it.text));
      expect(files.map(({ path }) => path)).toEqual(["f"]);
      expect([without("added"), without("removed")]).toEqual([before, after]);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });

  it("answers any jumble of lines with files or an InputError", () => {
    const pieces = fc.oneof(line, fc.constantFrom("--- a/x", "+++ b/x", "+a", "-a", "rename to y", 'diff --git "a'));
    const property = fc.property(fc.array(pieces), (lines) => {
      const result = catchInputError(() => parseDiff(text(lines), "x"));
      expect(result.ok ? result.value.every(({ path }) => path) : result.problems[0].file === "x").toBe(true);
    });
    fc.assert(property, { seed: 1, numRuns: 1000 });
  });
});

describe("parseHunks", () => {
  it("reads GitHub's patch field, with each hunk's section", () => {
    expect(parseHunks("@@ -1 +1 @@ def a():\n-x\r\n+y\r\n@@ -9 +9 @@\n z\n\\ No newline at end of file")).toEqual([
      {
        section: "def a():",
        lines: [
          { kind: "removed", text: "x", number: 1 },
          { kind: "added", text: "y", number: 1 },
        ],
      },
      { section: "", lines: [{ kind: "context", text: "z", number: 9 }] },
    ]);
  });

  it("numbers a removed line as in the old file, and the others as in the new one", () => {
    const [{ lines }] = parseHunks("@@ -10,3 +20,4 @@\n a\n-b\n+c\n+d\n e");
    expect(lines.map(({ number }) => number)).toEqual([20, 11, 21, 22, 23]);
    expect(parseHunks("@@ -5,0 +6 @@\n+a")[0].lines[0].number).toBe(6);
  });

  it("takes an empty patch as no hunks, and refuses other text", () => {
    expect(parseHunks("")).toEqual([]);
    expect(() => parseHunks("hello")).toThrow(InputError);
  });
});

it("refuses a path that no file system allows", () => {
  const diff = (path) => `diff --git a/${path} b/${path}\nold mode 100644\nnew mode 100755\n`;
  expect(parseDiff(diff("x".repeat(4096)), "diff")).toHaveLength(1);
  expect(() => parseDiff(diff("x".repeat(4097)), "diff")).toThrow("past the limit of 4096 characters");
});
