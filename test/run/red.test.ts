import { describe, expect, it } from "vitest";
import { missingImportPrefix, ownError } from "../../src/run/rules/red.ts";

const judge = (output: string, rest = {}) =>
  ownError({ exitCode: 1, output, tests: "", paths: ["test/a.test.js", "test_a.py"], planned: [], ...rest });
const rustc = (error: string) => `${error}\n --> tests/a.rs:1:28\n  |`;

describe("a test that does not parse is its own error", () => {
  it.each([
    [
      "Jest 30",
      '● Test suite failed to run\n\n    SyntaxError: /w/test/a.test.js: Unexpected token, expected "," (3:0)',
    ],
    ["Vitest 4", "RolldownError: Parse failure: Parse failed with 1 error:\nUnexpected token"],
    ["Mocha", " Exception during run: /w/test/a.test.js:2\n  f(1 +);\n       ^\n\nSyntaxError: Unexpected token ')'"],
    ["Mocha", " Exception during run: SyntaxError[ @/w/test/a.test.mjs ]: Unexpected token ')'"],
    ["Node 24", "SyntaxError [ERR_INVALID_TYPESCRIPT_SYNTAX]: Expression expected"],
    [
      "pytest",
      'E     File "/w/test_a.py", line 1\nE       def test_a(:\nE          ^\nE   SyntaxError: invalid syntax',
    ],
    ["Go", "a_test.go:3:33: raw string literal not terminated"],
    ["Go", "a_test.go:3:30: illegal character U+003F '?'"],
    ["rustc", rustc("error: expected `;`, found keyword `let`")],
    ["rustc", rustc("error[E0765]: unterminated double quote string")],
    ["rustc", rustc("error: unexpected closing delimiter: `}`")],
    ["rustc", rustc("error: mismatched closing delimiter: `]`")],
    ["rustc", rustc("error: unknown start of token: `")],
    ["javac", "/w/ATest.java:1: error: ';' expected"],
    ["javac", "/w/ATest.java:1: error: class, interface, enum, or record expected"],
    ["javac", "/w/ATest.java:1: error: reached end of file while parsing"],
    ["javac", "/w/ATest.java:1: error: unclosed string literal"],
    ["Maven", "[ERROR] /w/ATest.java:[5,44] illegal start of expression"],
  ])("under %s: %s", (_, output) => expect(judge(output)).toBe("a syntax error"));
});

it.each([
  rustc("error[E0425]: cannot find function `double` in this scope"),
  rustc("error[E0432]: unresolved import `crate::m`"),
  rustc("error[E0423]: expected function, found module `double`"),
  rustc("error: cannot find macro `double` in this scope"),
  "error: expected `;` at 1:3\nthread 'parses' panicked at src/lib.rs:9:5",
  "/w/ATest.java:1: error: cannot find symbol",
  "[ERROR] /w/ATest.java:[3,13] package com.y does not exist",
  "/w/ATest.java:1: error: incompatible types: String cannot be converted to int",
  "SyntaxError: /w/fixtures/input.js: Missing semicolon. (2:9)",
])("code that is still to be written is red: %s", (output) => expect(judge(output)).toBeUndefined());

describe("an import of a file that does not exist yet", () => {
  it.each([
    ["$lib/mean", "module '$lib/mean'", false],
    ["$lib/mean", "package '$lib'", false],
    ["@/mean", "package '@/mean'", false],
    ["~/mean", "package '~'", false],
    ["#mean", "module '#mean'", false],
    ["@app/mean", "package '@app/mean'", true],
    ["lib/mean", "module 'lib/mean'", true],
    ["lib/mean", "package 'lib'", true],
  ])("is red through the alias %s, reported as %s", (path, reported, isImportedElsewhere) => {
    const rest = { tests: `import { mean } from "${path}";`, isImportedElsewhere };
    const output = `Cannot find ${reported} imported from /w/test/a.test.js`;
    expect(judge(output, rest)).toBeUndefined();
    expect(judge(output, { ...rest, planned: ["app/mean.ts"] })).toBeUndefined();
    expect(judge(output, { ...rest, planned: ["app/median.ts"] })).toContain(`${path}, which no task will write`);
  });

  it("is a missing package if nothing else imports from there, or if it names no file", () => {
    expect(judge("Cannot find package '@app/mean'")).toContain("not installed");
    const chai = { tests: 'import "chai";', isImportedElsewhere: true };
    expect(judge("Cannot find package 'chai'", chai)).toContain("not installed");
  });

  it.each([
    ["Cannot find package '@app/mean'", "@app/"],
    ["Cannot find module 'lib/stats/mean' from 'a.test.js'", "lib/"],
    ["Cannot find package 'lib' imported from /w/a.test.js", "lib/"],
    ["Cannot find module 'chai'", undefined],
    ["Cannot find module '../mean.js'", undefined],
    ["No module named 'shop.cart'", undefined],
    ["AssertionError", undefined],
  ])("has a prefix to search for in: %s", (output, prefix) => expect(missingImportPrefix(output)).toBe(prefix));
});
