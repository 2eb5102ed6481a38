import { describe, expect, it } from "vitest";
import { ADDS_A, implementer, nodeSuite, suiteOf, tester } from "./node-suite.ts";
import { code, HONEST_PAIR, project } from "./project.ts";

const BROKEN = { "src/b.js": code("wrong"), "test/b.test.js": suiteOf({ b: "b" }) };
/** Stops after the implementer's first try, so that a test of a failure need not wait for every retry. */
const ASKS = { when: { wave: "I", attempt: 2 }, status: "blocked" };
const secondPrompt = (calls) => calls({ wave: "I" })[1].prompt;

describe("a test that was failing before", () => {
  it.each([
    ["named by the tester", { failing_tests: ["test/b.test.js > b works"] }, {}],
    ["not named", {}, {}],
    ["not named, with no `test_files`", {}, { test_files: undefined }],
  ])("may be the red one: %s", async (_, result, verify) => {
    const script = [
      tester("behaviour", {}, { result: { task_kind: "behaviour", ...result } }),
      implementer({ "src/b.js": code("b") }),
    ];
    const { start, calls } = nodeSuite(script, { files: BROKEN, verify });
    const run = await start();
    expect(run).toMatchObject({
      status: "completed",
      verification: { report: { failToPass: ["test/b.test.js > b works"] } },
    });
    expect(calls()).toHaveLength(4);
  });

  it("may be the red one where only exit codes are seen", async () => {
    const { start } = project([implementer({ "src/old.js": code("old") })], {
      files: { "src/old.js": code("broken") },
      run: { verify: { test: "node scripts/test.js test/*.test.js" } },
    });
    expect(await start()).toMatchObject({ status: "completed", red: "seen" });
  });

  it("hides none that the change breaks", async () => {
    const names = [..."cdef"];
    const each = (value?: string) => Object.fromEntries(names.map((name) => [`src/${name}.js`, code(value ?? name)]));
    const suite = suiteOf(Object.fromEntries(names.map((name) => [name, name])));
    const { start } = nodeSuite([ADDS_A[0], implementer({ "src/a.js": code("a"), ...each("broken") })], {
      files: { ...BROKEN, ...each(), "test/four.test.js": suite },
    });
    const run = await start();
    expect(run.status).toBe("failed");
    expect(run.reason).toContain(
      `These 4 tests fail:\n${names.map((name) => `- test/four.test.js > ${name} works\n`).join("")}`,
    );
  });

  it("holds nothing back in the file that gains the new test, and is named", async () => {
    const { start, suiteRuns } = nodeSuite(
      [tester("behaviour", { "test/b.test.js": suiteOf({ b: "b", a: "a" }) }), ADDS_A[1]],
      { files: BROKEN },
    );
    const run = await start();
    expect(run).toMatchObject({
      status: "completed",
      verification: { report: { oldFailures: ["test/b.test.js > b works"] } },
    });
    expect(run.summary).toContain("failed before the run too");
    expect(suiteRuns()).toBe(2);
  });

  it("is no longer the red one once the tester has rewritten it", async () => {
    const { start } = nodeSuite(
      [
        tester(null, { "test/b.test.js": suiteOf({ b: "wrong" }) }, { when: { wave: "T", prompt: "The complaint" } }),
        tester("behaviour", {}, { result: { task_kind: "behaviour", failing_tests: ["test/b.test.js > b works"] } }),
        implementer({ "src/new.js": code(1) }, { when: { wave: "I", call: 1 }, result: { faulty_test: "b works" } }),
      ],
      { files: BROKEN },
    );
    expect(await start()).toMatchObject({ status: "blocked", red: "asked", changedTests: ["test/b.test.js"] });
  });

  it("does not make a new test red that passes", async () => {
    const run = await nodeSuite([tester("behaviour", { "test/b.test.js": suiteOf({ b: "b", old: "old" }) })], {
      files: BROKEN,
    }).start();
    expect(run).toMatchObject({ status: "failed", reason: expect.stringContaining("already pass") });
  });
});

describe("code that ends the process with 0", () => {
  const EXITS = `process.exit(0);\n${code("wrong")}`;

  it.each([
    ["when a test calls it", suiteOf({ a: "a" })],
    ["when the test file loads it", `require("../src/a.js");\n${suiteOf({ a: "a" })}`],
  ])("does not pass %s", async (_, test) => {
    const { start, calls } = nodeSuite([
      ASKS,
      tester("behaviour", { "test/a.test.js": test }),
      implementer({ "src/a.js": EXITS }),
    ]);
    expect((await start()).changed).toEqual(["test/a.test.js"]);
    expect(secondPrompt(calls)).toContain("The tests that were seen failing did not run:\n- test/a.test.js");
  });

  it("does not pass after the file's old tests have been reported", async () => {
    const late = `const a = require("../src/a.js");
test("a works", async () => { await new Promise((done) => setTimeout(done, 200)); assert.strictEqual(a(), "a"); });\n`;
    const { start, calls } = nodeSuite([
      ASKS,
      tester("behaviour", { "test/old.test.js": suiteOf({ old: "old" }) + late }),
      implementer({ "src/a.js": "module.exports = () => process.exit(0);\n" }),
    ]);
    expect((await start()).changed).toEqual(["test/old.test.js"]);
    expect(secondPrompt(calls)).toContain("did not run");
  });

  it("does not pass from a file that the test command loads", async () => {
    const node = "node --require ./setup.js --test";
    const { start, calls } = nodeSuite([ASKS, ADDS_A[0], implementer({ "setup.js": EXITS })], {
      files: { "setup.js": "" },
      verify: { test: `${node} test/*.test.js`, test_files: `${node} {files}` },
    });
    expect((await start()).changed).toEqual(["test/a.test.js"]);
    expect(secondPrompt(calls)).toContain("did not run");
  });

  it("does not pass as a refactor", async () => {
    const { start, calls } = nodeSuite([ASKS, tester("refactor"), implementer({ "src/old.js": EXITS })]);
    expect((await start()).changed).toEqual([]);
    expect(secondPrompt(calls)).toContain("no longer run:\n- test/old.test.js > old works");
  });

  it("is left out when a checker adds it", async () => {
    const { start } = nodeSuite([...ADDS_A, { when: { role: "reviewer" }, write: { "src/a.js": EXITS } }]);
    const run = await start();
    expect(await run.read("src/a.js")).toBe(code("a"));
    expect(run.summary).toContain("own edits failed verification and were left out");
  });
});

it("names a flaky test, and goes on", async () => {
  const { start, commit, home } = nodeSuite(ADDS_A);
  commit("Add a test that fails on its second run", {
    "test/z.test.js": `const fs = require("fs"); fs.appendFileSync("${home}/n", "x");
      require("node:test").test("now and then", () => { if (fs.readFileSync("${home}/n").length === 2) throw new Error("no"); });`,
  });
  expect(await start()).toMatchObject({
    status: "completed",
    verification: { report: { flaky: ["test/z.test.js > now and then"] } },
  });
});

it("does not take another test's chance failure for red", async () => {
  const { start, commit, home } = nodeSuite([tester("behaviour", { "test/more.test.js": suiteOf({ old: "old" }) })], {
    verify: { test_files: undefined },
  });
  commit("Add a test that fails on its second run", {
    "test/flaky.test.js": `const fs = require("fs"); fs.appendFileSync("${home}/n", "x");
      require("node:test").test("flaky", () => { if (fs.readFileSync("${home}/n").length === 2) throw new Error("flake"); });`,
  });
  expect(await start()).toMatchObject({ status: "failed", changed: [] });
});

it("lists a test that the tester skips", async () => {
  const skipped = { "test/old.test.js": suiteOf({ old: "old" }).replace('test("', 'test.skip("') };
  const run = await nodeSuite([tester("behaviour", { ...ADDS_A[0].write, ...skipped }), ADDS_A[1]]).start();
  expect(run).toMatchObject({
    status: "completed",
    verification: { report: { removed: ["test/old.test.js > old works"] } },
  });
});

it("lets the tester confirm that a test which is generated from the code may go", async () => {
  const perRule = 'for (const rule of require("../src/rules.js")()) require("node:test").test(rule, () => {});\n';
  const id = "test/rules.test.js > second";
  const { start } = nodeSuite(
    [
      tester(null, {}, { when: { wave: "T", call: 2 }, result: { obsolete_tests: [id] } }),
      tester("refactor"),
      implementer({}, { when: { wave: "I", call: 2 }, result: { faulty_test: "test/rules.test.js" } }),
      implementer({ "src/rules.js": code(["first"]) }),
    ],
    { files: { "src/rules.js": code(["first", "second"]), "test/rules.test.js": perRule } },
  );
  expect(await start()).toMatchObject({ status: "completed", verification: { report: { removed: [id] } } });
});

it("says that exit codes are weaker proof", async () => {
  expect((await project(HONEST_PAIR).start()).summary).toContain("only its exit code was seen. That is weaker");
});
