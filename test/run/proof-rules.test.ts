import { describe, expect, it } from "vitest";
import { compareTests, mergeRuns, vanishedTests } from "../../src/run/rules/compare-tests.ts";
import { productFolderCandidates } from "../../src/run/rules/product-folders.ts";
import { protectedPathRequested } from "../../src/run/rules/protected-request.ts";
import { isScratchFile } from "../../src/run/rules/scratch-files.ts";
import { isTestFile } from "../../src/run/rules/test-parts.ts";
import { kindOfDiff } from "../../src/run/rules/work-kind.ts";

const edit = (path: string, before: string, after: string) => ({ path, mode: "100644", before, after });
const result = (status: string, file: string | undefined, name: string) => ({
  id: `${file} > ${name}`,
  file,
  name,
  status,
});
const [passed, failed] = ["passed", "failed"].map((status) => (file, name) => result(status, file, name));

describe("a test that passed at the start and is not in the report", () => {
  const judge = (atStart, tests, testerEdits = []) => {
    const { missing, removedByTester } = vanishedTests(tests, { atStart, red: [], testerEdits });
    return missing.length > 0 ? "missing" : removedByTester.length > 0 ? "removed" : "still there";
  };

  it.each([
    ["missing", "if nobody touched its file", [passed("a", "x")], [], []],
    ["missing", "if it is skipped", [passed("a", "x")], [result("skipped", "a", "x")], []],
    [
      "missing",
      "if the tester's file still declares it",
      [passed("a", "one")],
      [passed("a", "two")],
      [edit("a", "one", "two one")],
    ],
    ["missing", "if only its file is reported", [passed("a", "x")], [{ ...passed("a", "a"), wholeFile: true }], []],
    ["removed", "if the tester took it out", [passed("a", "one")], [], [edit("a", "one", "")]],
    [
      "removed",
      "by name, where the runner tells no file",
      [passed(undefined, "TestOne")],
      [],
      [edit("a", "TestOne b", "b")],
    ],
    ["still there", "in another file", [passed("a", "x")], [passed("b", "x")], []],
    ["still there", "under a name that is made at run time", [passed("a", "at 12:00")], [passed("a", "at 12:01")], []],
  ])("is %s %s", (verdict, _, atStart, tests, edits) => expect(judge(atStart, tests, edits)).toBe(verdict));
});

it("keeps an old failure old when the tester moves its file", () => {
  const expected = { atStart: [failed("a", "x")], red: [], testerEdits: [edit("a", "x", ""), edit("b", "", "x")] };
  expect(compareTests([failed("b", "x"), failed("b", "y")], expected)).toMatchObject({
    oldFailures: ["b > x"],
    failing: [{ id: "b > y" }],
  });
});

it("calls a test flaky only if one of two runs passed it", () => {
  const { tests, flaky } = mergeRuns(
    [failed("a", "x"), failed("a", "y"), failed("a", "z")],
    [passed("a", "x"), failed("a", "y")],
  );
  expect([flaky, tests.map(({ status }) => status)]).toEqual([["a > x"], ["passed", "failed", "failed"]]);
});

it.each([
  [undefined, [edit("test/a.test.js", "", "x")], "tests"],
  [undefined, [edit("README.md", "a", "b"), edit("src/a.js", "f();", "// Why.\nf();")], "chore"],
  [undefined, [edit("src/a.js", "f(1);", ""), edit("lib/a.js", "", "f(1);")], "refactor"],
  [undefined, [edit("src/a.js", "check();\nf();", "f();")], "behaviour"],
  ["chore", [edit("src/a.js", "wait(1);", "wait(2);")], "behaviour"],
  ["chore", [edit("package.json", "{}", '{ "dependencies": {} }'), edit("test/a.snap", "a", "b")], "chore"],
  ["tests", [edit("src/a.rs", "fn f() {}\n", "fn f() {}\n\n#[test]\nfn t() { f(); }\n")], "tests"],
  ["tests", [edit("config/production.yml", "a: 1", "a: 2")], "behaviour"],
  ["none", [edit("README.md", "a", "b")], "behaviour"],
])("holds what is declared as %s and changes %j to %s", (declared, edits, kind) => {
  expect(kindOfDiff(declared, edits, { isTest: isTestFile, commands: [] }).kind).toBe(kind);
});

describe("a new file", () => {
  const isScratch = (path: string, others = [], request = "") =>
    isScratchFile(edit(path, "", "x"), {
      rootFiles: ["setup.py", "main.go"],
      request,
      changes: others,
      isTest: isTestFile,
    });

  it.each([
    "reproduce_issue.py",
    "output.txt",
    "a/b.c.orig",
    "npm-debug.log",
    "FIX_SUMMARY.md",
    "scripts/repro.js",
    "tmp/output.txt",
  ])("is scratch as %s", (path) => expect(isScratch(path)).toBe("surely"));
  it.each(["check_fix.py", "test_bug.py", "install.sh"])("may be scratch as %s", (path) =>
    expect(isScratch(path)).toBe("maybe"),
  );
  it.each(["output.go", "CONTRIBUTING.md", "src/debug.js", "eslint.config.js", "llms.txt", "test/fixtures/a.log"])(
    "is work as %s",
    (path) => expect(isScratch(path)).toBe("no"),
  );
  it("is work if the request or the change refers to it", () => {
    expect([
      isScratch("deploy.sh", [], "Add deploy.sh"),
      isScratch("cli.js", [edit("a.js", "", 'require("./cli")')]),
    ]).toEqual(["no", "no"]);
  });
});

it("takes only a nested folder without named tests for possible product code", () => {
  const paths = [
    "tests/test_a.py",
    "tests/util.py",
    "django/test/client.py",
    "src/test/java/ATest.java",
    "src/test/java/Util.java",
  ];
  const others = ["crates/a/Cargo.toml", "crates/a/tests/api.rs", "src/__mocks__/fs.js", "pkg/testdata/a.go"];
  expect([...productFolderCandidates([...paths, ...others]).keys()]).toEqual(["django/test/"]);
});

it.each([
  ["Pin the actions in .github/workflows", "", ".github/workflows"],
  ["Use Node 22", "Please update `.github/workflows/ci.yml`.", ".github/workflows/ci.yml"],
  ["Totals are wrong", "See .github/ISSUE_TEMPLATE/bug.md.\n```\nupdate .github/x.yml failed\n```", undefined],
  ["Fix github.com links", "", undefined],
])("reads the protected path in %j, %j", (title, body, path) => {
  expect(protectedPathRequested({ title, body }, [".github/**"])).toBe(path);
});

it("takes the tests of a suite for its red hook", () => {
  const expected = { atStart: [], red: [{ tests: ["a > cart"], unloaded: [] }], testerEdits: [] };
  expect(compareTests([passed("a", "cart > adds")], expected)).toMatchObject({
    failToPass: ["a > cart > adds"],
    notRun: [],
  });
  expect(compareTests([passed("a", "other")], expected).notRun).toEqual(["a > cart"]);
});
