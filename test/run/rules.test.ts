import { describe, expect, it } from "vitest";
import { subjectOf } from "../../src/run/rules/commit-message.ts";
import { changedTests, rejectedEdits } from "../../src/run/rules/edits.ts";
import { ownError } from "../../src/run/rules/red.ts";
import { planRefusal } from "../../src/run/rules/task-contract.ts";
import { isTestFile, runnable } from "../../src/run/rules/test-parts.ts";

describe("failing tests", () => {
  const judge = (output: string, rest = {}) =>
    ownError({ exitCode: 1, output, tests: "", paths: ["test/a.test.js", "test_a.py"], planned: [], ...rest });

  it.each([
    ["an assertion", "AssertionError: 1 !== 2", {}],
    ["a module that is still to be written", "Cannot find module '../src/a.js'", { planned: ["src/a.ts"] }],
    ["a Python module that is still to be written", "No module named 'shop.cart'", { planned: ["shop/cart.py"] }],
    ["a package that a task will add", "Cannot find package 'zod'", { planned: ["package.json"] }],
    ["a path alias", "Cannot find module 'lib/cart'", { planned: ["app/lib/cart.js"] }],
    [
      "a missing export",
      "/w/test/a.test.js:1\nimport { a }\n  ^\nSyntaxError: It does not provide an export named 'a'",
      {},
    ],
    ["a parser's own error", "Error: Parse error: unexpected `?`\nsyntax error: at 1:3", {}],
    ["a SyntaxError that the code throws", "/w/src/parse.js:9\n  throw new SyntaxError(x)\n  ^\n\nSyntaxError: no", {}],
    ["one that Python code raises", '  File "/w/test_a.py", line 3, in test\n    parse()\nSyntaxError: no', {}],
    ["words that the test expects", "expected 'No tests found'", { tests: "expect(out).toBe('No tests found')" }],
    ["another package without tests", "No tests found, exiting with code 0\nAssertionError", {}],
    ["a name that the code lacks", "NameError: name 'os' is not defined", { tests: "import os\nos.getcwd()" }],
    ["a Go function that is still to be written", "./a_test.go:6:5: undefined: Double", {}],
  ])("are red for %s", (_, output, rest) => expect(judge(output, rest)).toBeUndefined());

  it.each([
    ["a hang", "", { exitCode: null }],
    ["a command that cannot be started", "", { exitCode: 127 }],
    ["a syntax error", "# file:///w/test/a.test.js:3\n# f(1 +);\n#      ^\n# SyntaxError: Unexpected token", {}],
    ["a syntax error", "/w/test/a.test.js:9\n\n\n\nSyntaxError: Unexpected end of input", {}],
    [
      "a syntax error",
      'E     File "/w/test_a.py", line 2\nE       def f(\nE            ^\nE   SyntaxError: never closed',
      {},
    ],
    ["a syntax error", "a_test.go:7:2: expected '}', found 'EOF'", {}],
    ["code that does not compile", './a_test.go:4:2: "fmt" imported and not used', {}],
    ["a missing fixture", "fixture 'db' not found", {}],
    ["no test to run", "No test files found, exiting with code 1", {}],
    ["a package that is not installed", "Cannot find package 'chai'", {}],
    ["which no task will write", "Cannot find module '../src/typo.js'", { planned: ["src/a.js", "package.json"] }],
    ["never define or import, expect", "ReferenceError: expect is not defined", { tests: "expect(1).toBe(2)" }],
  ])("are at fault for %s", (fault, output, rest) => expect(judge(output, rest)).toContain(fault));
});

describe("edits", () => {
  const commands = ["npm test", "bash -e ./scripts/suite.sh", "eslint bin/cli.js && node test.js"];
  const guards = {
    protectedPaths: [".github/**"],
    isTest: isTestFile,
    commands,
    holdsSecret: () => false,
    hasReport: false,
  };
  const judge = (path: string, before: string, after: string, scope = {}) =>
    rejectedEdits([{ path, mode: "100644", before, after }], { files: "any", tests: "frozen", ...scope }, guards)[0]
      ?.reason;
  const manifest = (scripts: object, rest = {}) => JSON.stringify({ scripts, ...rest });
  const rust = (body: string, test: string) => `fn f() { ${body} }\n#[cfg(test)]\nmod tests {\n${test}\n}\n`;
  const [write, add] = [{ tests: "write" }, { tests: "add" }];

  it.each([
    [
      "a new dependency",
      "package.json",
      manifest({ test: "a" }),
      manifest({ test: "a", dev: "b" }, { dependencies: {} }),
      {},
    ],
    ["a new package of a workspace", "packages/b/package.json", "", manifest({ test: "a" }), {}],
    ["a tester's change to the suite's script", "scripts/suite.sh", "a", "b", { tests: "only" }],
    ["a tester's change to inline tests", "src/lib.rs", rust("", "a(1);"), rust("", "a(2);"), { tests: "only" }],
    ["a file that no other task holds", "src/c.js", "", "a", { files: ["a.js"], heldByOthers: ["src/b.js"] }],
    ["a file that is only linted", "bin/cli.js", "a", "b", {}],
    ["code beside inline tests", "src/lib.rs", rust("", "a(1, 2);"), rust("1", "a(\n1,\n2,\n);"), {}],
    [
      "a large lockfile outside the task",
      "yarn.lock",
      "a\n".repeat(200_000),
      "b\n".repeat(200_000),
      { files: ["a.js"] },
    ],
    ["a test that the test command names", "test.js", "a", "a\nb", write],
    [
      "an added test in a CRLF file",
      "test/a.js",
      "a();\r\nb();\r\n",
      "a();\nc();\nb();\n",
      { ...add, files: ["a.js"] },
    ],
    [
      "the rest of pyproject.toml",
      "pyproject.toml",
      "[tool.pytest]\na=1\n[project]\n",
      "[tool.pytest]\na=1\n[project]\nb=2",
      {},
    ],
  ])("may hold %s", (_, path, before, after, scope) => expect(judge(path, before, after, scope)).toBeUndefined());

  it.each([
    ["protected", ".github/workflows/ci.yml", "", "a", {}],
    ["read-only", "a.js", "", "a", { files: [] }],
    ["not among your files", "src/ab.js", "", "a", { files: ["src/a"] }],
    [
      "frozen",
      "package.json",
      manifest({ test: "npm run unit", unit: "a" }),
      manifest({ test: "npm run unit", unit: "b" }),
      {},
    ],
    ["frozen", "package.json", manifest({ test: "a" }), manifest({ test: "a", pretest: "rm -r test" }), {}],
    ["frozen", "scripts/suite.sh", "a", "exit 0", add],
    ["another task holds it", "src/b/c.js", "", "a", { files: ["a.js"], heldByOthers: ["src/b"] }],
    ["product code", "src/lib.rs", rust("", "a(1);"), rust("2", "a(2);"), { tests: "only" }],
    ["frozen", "vitest.config.ts", "", "a", {}],
    ["frozen", "pyproject.toml", "", "[tool.pytest.ini_options]\naddopts = '-k old'", {}],
    ["frozen", "conftest.py", "", "collect_ignore = []", {}],
    ["frozen", "src/lib.rs", rust("", "a(1);"), rust("", "a(2);"), {}],
    ["skips tests", "test/a.js", "it('a')", "it.skip('a')", write],
    ["shuts out the rest", "test/a.js", "", "it.only('a')", add],
    ["only add tests", "test/a.js", "equal(require('./a')(), 1);", "", add],
  ])("are rejected as %s: %s", (why, path, before, after, scope) =>
    expect(judge(path, before, after, scope)).toContain(why),
  );

  it("are reported if they change a test's line or a runner's settings, and not if they add a test", () => {
    const alters = (path: string, before: string, after: string) =>
      changedTests([{ path, mode: "", before, after }], guards).length > 0;
    expect([
      alters("test/a.js", "a", "b"),
      alters("jest.config.js", "a", "b"),
      alters("test/a.js", "a", "a\nb"),
    ]).toEqual([true, true, false]);
  });
});

it("hands a runner tests, and not what they use", () => {
  const tests = ["tests/test_utils.py", "test/helpers/date.test.js", "tests/typing/test_a.py", "a_test.go"];
  const support = ["test/helpers/db.js", "tests/conftest.py", "test/rows.sql", "test/a.png", "test/fixtures/a.test.js"];
  const typeTests = ["tests/typing/edit.py", "test/type-tests/a.ts"];
  expect(runnable([...support, ...typeTests, ...tests, ...tests])).toEqual(tests);
});

it.each([
  ["/etc/passwd", "outside"],
  ["a\\..\\..\\b", "outside"],
  ["C:/a", "outside"],
  [".GIT/config", "outside"],
  ["src/*.js", "not patterns"],
  [".github/workflows/a.yml", "protected"],
  ["test/a.test.js", "Only tasks of kind"],
])("refuses a plan that builds %s", (file, why) => {
  const task = { id: "a", title: "a", kind: "logic", files: [file], depends_on: [], acceptance: [] };
  expect(planRefusal([task], [".github/**"], isTestFile)).toContain(why);
});

it.each([
  ["Add totals", "feat", true, "feat: add totals"],
  ["fix(cart): Round totals", "fix", true, "fix(cart): round totals"],
  ["fix: round totals", "fix", false, "Round totals"],
  ["Closes #1\n@team [skip ci]", "docs", false, "Closes # 1 @ team (skip ci)"],
])("makes a commit's subject of %j", (title, type, conventional, subject) => {
  expect(subjectOf(title, type, conventional)).toBe(subject);
});

it("lists a test in which only a comma inside a string changed", () => {
  const edit = { path: "test/a.test.js", mode: "100644", before: 'is(f(), "1,000");', after: 'is(f(), "1000");' };
  expect(changedTests([edit], { isTest: isTestFile, commands: [] })).toEqual(["test/a.test.js"]);
});
