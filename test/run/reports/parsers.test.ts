import { describe, expect, it } from "vitest";
import { parseCargo } from "../../../src/run/reports/frameworks/cargo.ts";
import { parseGo } from "../../../src/run/reports/frameworks/go.ts";
import { compileFailures } from "../../../src/run/reports/frameworks/jvm.ts";
import { parseJsonLines } from "../../../src/run/reports/json-lines.ts";
import { parseJUnit } from "../../../src/run/reports/junit.ts";
import { ResultList } from "../../../src/run/reports/limits.ts";
import { parseTap } from "../../../src/run/reports/tap.ts";
import { statuses } from "./project.ts";

/** A worktree at /w with these files. */
function sources(files: Record<string, string> = {}) {
  const fromRoot = (path: string) => (/^\/(?!w\/)/.test(path) ? undefined : path.replace("/w/", ""));
  return {
    fromRoot,
    find: (paths, text = "") => paths.map(fromRoot).find((file) => files[file]?.includes(text)),
    list: (folder) => Object.keys(files).filter((file) => `/w/${file}`.startsWith(`${folder}/`)),
  };
}
const lines = (text: string) => text.split("\n");

describe("JUnit XML", () => {
  const parse = (xml: string, options = {}, size = 7) => [
    ...parseJUnit(xml.match(new RegExp(`.{1,${size}}`, "gs")), { findFile: () => undefined, ...options }),
  ];

  it("gives each case's status, own name and message", () => {
    const tests = parse(`<?xml version="1.0"?><testsuites><testsuite name="run 7">
      <testcase classname="a.Cart" name="adds(Item)[1] Item@1b6d3586"/>
      <testcase classname="a.Cart" name="sums(int)[2]"><failure message="1 &lt; 2"><![CDATA[at \x1b<x>]]></failure></testcase>
      <testcase classname="a.Cart" name="later()"><skipped/><system-out/></testcase>
      <testcase classname="a.Cart" name="retried"><flakyFailure message="once"/></testcase>
      <testcase classname="a.Db" name="initializationError"><error/></testcase>
    </testsuite></testsuites>`);
    expect(statuses(tests)).toEqual({
      "a.Cart > adds(Item)[1] Item": "passed",
      "a.Cart > sums(int)[2]": "failed",
      "a.Cart > later()": "skipped",
      "a.Cart > retried": "passed",
      "a.Db": "failed",
    });
    expect(tests[1]).toMatchObject({ name: "sums", message: "1 < 2\nat \x1b<x>" });
  });

  it("skips logs of any length, and the cases quoted in them", () => {
    const log = `<system-out><![CDATA[<testcase name="quoted"/>${"x".repeat(3e6)}]]></system-out>`;
    expect(statuses(parse(`<testsuite>${log}<testcase name="a"/></testsuite>`, {}, 30_000))).toEqual({ a: "passed" });
  });

  it("expands no entity", () => {
    const doctype = '<!DOCTYPE t [<!ENTITY a "boom"><!ENTITY b SYSTEM "other.xml">]>';
    expect(parse(`${doctype}<testsuite><testcase name="&a;&b;"/></testsuite>`)).toMatchObject([{ name: "&a;&b;" }]);
  });

  it("leaves out a suite from before the run", () => {
    const suite = (time: string) => `<testsuite timestamp="${time}"><testcase name="${time}"/></testsuite>`;
    const xml = `<testsuites>${suite("2020-01-01T10:00:04")}${suite("2020-01-01T10:00:05")}</testsuites>`;
    expect(parse(xml, { notBefore: Date.parse("2020-01-01T10:00:05.5Z") })).toMatchObject([
      { name: "2020-01-01T10:00:05" },
    ]);
  });

  it.each([
    ["malformed", '<testsuite><testcase name="a"/>'],
    ["not JUnit", "<html/>"],
    ["nested too deeply", "<testsuite>".repeat(100)],
    ["too many attributes", `<testsuite ${Array.from({ length: 300 }, (_, at) => `a${at}=""`).join(" ")}/>`],
    ["larger than 1 MB", `<testsuite name="${"x".repeat(2e6)}"/>`],
  ])("is refused if %s", (reason, xml) => expect(() => parse(xml, {}, 30_000)).toThrow(reason));
});

describe("TAP", () => {
  const parse = (text: string, reported = []) => [...parseTap(lines(text), reported)].flat();

  it("gives points, with directives and diagnostics, of several documents", () => {
    const tests = parse(
      "> npm test\nTAP version 13\nok 1 - cart › adds\nnot ok 2 - sums\n  ---\n  got: |\n    ok 9\n  ...\n" +
        "ok 3 - later # SKIP\nnot ok 4 - soon # TODO\n1..4\n# pass 1\n1..1\nok 1 second\nok 1 third\n1..1",
    );
    expect(statuses(tests)).toEqual({
      adds: "passed",
      sums: "failed",
      later: "skipped",
      soon: "skipped",
      second: "passed",
      third: "passed",
    });
    expect(tests[1].message).toContain("got:");
  });

  it("takes a parent for a test only if it fails by itself", () => {
    const parent = (at: number, name: string, child: string) =>
      `# Subtest: ${name}\n    ${child} 1 - x\n    1..1\nnot ok ${at} - ${name}\n`;
    const tests = parse(`TAP version 14\n${parent(1, "a", "not ok")}${parent(2, "b", "ok")}1..2`);
    expect(statuses(tests)).toEqual({ "a > x": "failed", "b > x": "passed", b: "failed" });
  });

  it("joins tape's assertions into tests, and fails the one that did not end", () => {
    const start = "TAP version 13\n# adds\nok 1 equal\nnot ok 2 equal\nok 3 equal\n# sums\nok 4 equal\n";
    expect(statuses(parse(`${start}\n1..4\n# tests 4`))).toEqual({ adds: "failed", sums: "passed" });
    expect(statuses(parse(start))).toEqual({ adds: "failed", sums: "failed", "(TAP)": "failed" });
  });

  it.each(["1..2\nok 1 a", "1..1\nok 1 a\nBail out! no database"])("fails if it ends early: %j", (text) =>
    expect(statuses(parse(text))).toEqual({ a: "passed", "(TAP)": "failed" }),
  );

  it("is not found in stray lines, nor where it repeats a report", () => {
    expect([...parseTap(["1..5", "done"]), ...parseTap(["ok 1 file copied", "ok  \texample.com/n"])]).toEqual([]);
    expect(parse("TAP version 13\nok 1 - a \\# b\n1..1", [{ id: "x.js > a # b", name: "a # b" }])).toEqual([]);
  });
});

describe("go test -json", () => {
  const events = (...rows: string[][]) =>
    rows.map(([Action, Test, Output]) => JSON.stringify({ Action, Package: "n/a", Test, Output }));
  const parse = (rows: string[]) => [
    ...parseGo(["module n /w/api", ...rows], sources({ "api/a/a_test.go": "func TestA(t" })),
  ];

  it("gives subtests in place of their parent", () => {
    const rows = [
      ["run", "TestA"],
      ["run", "TestA/x"],
      ["output", "TestA/x", "no\n"],
      ["fail", "TestA/x"],
    ];
    expect(parse(events(...rows, ["fail", "TestA"], ["fail"]))).toEqual([
      { id: "n/a > TestA > x", name: "TestA", file: "api/a/a_test.go", status: "failed", message: "no\n" },
    ]);
  });

  it("fails a test that never ends, and a package that fails by itself", () => {
    expect(statuses(parse(events(["run", "TestA"], ["pass"])))).toEqual({ "n/a > TestA": "failed" });
    expect(parse(events(["fail"]))).toMatchObject([{ id: "n/a", status: "failed", wholeFile: true }]);
    expect(parse(["FAIL\tn/a [build failed]"])).toMatchObject([{ id: "n/a", status: "failed", wholeFile: true }]);
  });
});

describe("cargo's output", () => {
  const target = { name: "n", src_path: "/w/src/lib.rs", doctest: true };
  const artifact = (executable) => JSON.stringify({ reason: "compiler-artifact", target, executable });
  const parse = (text: string) => [
    ...parseCargo(
      ["folder /w", artifact(null), artifact("/w/target/debug/deps/n-1f"), ...lines(text)],
      sources({ "src/lib.rs": "mod a;", "src/a/mod.rs": "fn one()" }),
    ),
  ];
  const UNIT = "     Running unittests src/lib.rs (target/debug/deps/n-1f)\n\nrunning 2 tests\n";

  it("takes the status from the list of failures where tests print into their own line", () => {
    const tests = parse(
      `${UNIT}test a::tests::one ... hello\nok\ntest two ... hello\nFAILED\n\nfailures:\n\nfailures:\n    two\n\n` +
        "test result: FAILED. 1 passed; 1 failed",
    );
    expect(statuses(tests)).toEqual({ "src/lib.rs > a::tests::one": "passed", "src/lib.rs > two": "failed" });
    expect(tests[0]).toMatchObject({ name: "one", file: "src/a/mod.rs" });
  });

  it("orders doc tests by line, and keeps the line out of the id", () => {
    const tests = parse(
      "   Doc-tests n\nrunning 2 tests\ntest src/lib.rs - two (line 10) - compile ... FAILED\n" +
        "test src/lib.rs - two (line 9) ... ok\ntest result: FAILED. 1 passed; 1 failed",
    );
    const id = "src/lib.rs > two (doc test)";
    expect(tests).toMatchObject([
      { id, status: "passed" },
      { id, status: "failed" },
    ]);
  });

  it("fails a program that ends early", () =>
    expect(statuses(parse(`${UNIT}test two ... `))).toEqual({ "src/lib.rs > two": "failed", "src/lib.rs": "failed" }));
});

it("names each Java file that does not compile once", () => {
  const output = "COMPILATION ERROR\n[ERROR] /w/A.java:[1,2] cannot find symbol\n[ERROR] /w/A.java:[3,4] again";
  expect(compileFailures(output, sources())).toMatchObject([{ file: "A.java", status: "failed", wholeFile: true }]);
});

it("names no file outside the worktree, and refuses a line that is no result", () => {
  const line = JSON.stringify({ file: "/elsewhere/a.js", titles: ["one"], status: "passed" });
  expect([...parseJsonLines([line], sources())]).toEqual([{ id: "one", name: "one", status: "passed" }]);
  expect(() => [...parseJsonLines([line, "{}"], sources())]).toThrow("not a test result");
});

it("makes ids unique and free of the worktree's path, and bounds messages", () => {
  const list = new ResultList("/w");
  for (const id of ["a", "a (2)", "a", "a", "reads /w/x"]) {
    list.add({ id, name: id, status: "failed", message: "x".repeat(9_000) });
  }
  expect(list.results.map(({ id }) => id)).toEqual(["a", "a (2)", "a (3)", "a (4)", "reads ./x"]);
  expect(list.results[0].message).toHaveLength(2_000);
});
