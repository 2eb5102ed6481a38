import { describe, expect, it } from "vitest";
import { runJson } from "../../src/run/run-json.ts";
import { ADDS_A, implementer, nodeSuite, suiteOf, tester } from "./node-suite.ts";
import { code, finds, plans, project, task } from "./project.ts";

describe("tests", () => {
  it("are delivered by the tester alone", async () => {
    const { start, roles } = nodeSuite([tester("tests", { "test/more.test.js": suiteOf({ old: "old" }) })]);
    const run = await start();
    expect(roles()).toEqual(["tester", "reviewer", "integrator"]);
    expect(run).toMatchObject({ status: "completed", kind: "tests", changed: ["test/more.test.js"] });
    expect(run.summary).toMatch(/^Kind of task: tests\. .*three times running/);
  });

  it("go back to the tester if they fail on the third run", async () => {
    const { start, calls, home, rescript } = nodeSuite([]);
    const counts = `const fs = require("fs"); fs.appendFileSync("${home}/n", "x");
      require("node:test").test("counts", () => { if (fs.readFileSync("${home}/n").length === 4) throw new Error("flake"); });`;
    rescript([
      tester("tests", { "test/more.test.js": counts }, { when: { wave: "T", attempt: 1 } }),
      tester("tests", { "test/more.test.js": suiteOf({ old: "old" }) }),
    ]);
    expect((await start()).status).toBe("completed");
    expect(calls({ wave: "T" })[1].prompt).toContain("must pass 3 times running");
  });

  it("are not delivered if no command runs them", async () => {
    const script = [tester("tests", { "test/deep/more.test.js": suiteOf({ old: "wrong" }) })];
    const run = await nodeSuite(script, { verify: { test_files: undefined } }).start();
    expect(run).toMatchObject({ status: "failed", changed: [] });
  });

  it("are not delivered if the one that was to be repaired still fails", async () => {
    const script = [tester("tests", { "test/b.test.js": suiteOf({ b: "still wrong" }) })];
    const files = { "src/b.js": code("b"), "test/b.test.js": suiteOf({ b: "wrong" }) };
    expect(await nodeSuite(script, { files }).start()).toMatchObject({ status: "failed", changed: [] });
  });

  it("may set up a project's first suite", async () => {
    const write = {
      "package.json": '{ "scripts": { "test": "node --test" } }',
      "test/old.test.js": suiteOf({ old: "old" }),
    };
    const { start } = project([tester("tests", write)], { base: { "src/old.js": code("old") }, run: { verify: {} } });
    const run = await start();
    expect(run).toMatchObject({ status: "completed", kind: "tests", verification: { report: { passed: 1 } } });
    expect(run.summary).toContain("the tests ran with `npm run test`");
  });

  it("are held to behaviour if product code changes with them", async () => {
    const write = { "test/a.test.js": suiteOf({ a: "a" }), "src/a.js": code("a") };
    const run = await nodeSuite([tester("tests", write)]).start();
    expect(run).toMatchObject({
      status: "failed",
      changed: [],
      reason: expect.stringContaining("held to `behaviour`"),
    });
  });
});

describe("none", () => {
  const SOLVED = tester("none", {}, { notes: "src/old.js does this already." });

  it("ends as no_change within two turns, with the reason and exit code 0", async () => {
    const { cli, roles } = nodeSuite([SOLVED]);
    const { json, exitCode } = await cli(["--title", "Add old", "--json"]);
    expect(json).toMatchObject({ status: "no_change", task_kind: "none", branch: null, reason: SOLVED.notes });
    expect([exitCode, roles()]).toEqual([0, ["tester", "integrator"]]);
  });

  it("needs no approval when a planner says so, and starts again if a person knows better", async () => {
    const { start, roles } = nodeSuite([
      plans([task("t", "test", ["test/a.test.js"]), task("b", "logic", ["src/a.js"], ["t"])], { prompt: "Not for a" }),
      { when: { role: "planner" }, result: { task_kind: "none" }, notes: "Done long ago." },
      ...ADDS_A,
    ]);
    const run = await start("team", { planApproved: false });
    expect(run).toMatchObject({ status: "no_change", reason: "Done long ago." });
    expect(roles()).toEqual(["planner", "architect"]);
    expect(await run.resume(["Not for a"], true)).toMatchObject({ status: "completed", kind: "behaviour" });
  });

  it("goes back to the tester if the checker objects", async () => {
    const { start, calls } = nodeSuite([
      { ...SOLVED, when: { wave: "T", call: 1 } },
      finds({ role: "integrator", call: 1 }),
      ...ADDS_A,
    ]);
    expect(await start()).toMatchObject({ status: "completed", kind: "behaviour" });
    expect(calls({ wave: "T" })[1].prompt).toContain("integrator: A change is needed. It is wrong.");
  });
});

describe("a refactor", () => {
  const TWO = { "src/b.js": code("b"), "test/old.test.js": suiteOf({ old: "old", b: "b" }) };

  it("may remove a function with its tests, and the summary lists them", async () => {
    const { start } = nodeSuite(
      [tester("refactor", { "test/old.test.js": suiteOf({ old: "old" }) }), implementer({ "src/b.js": null })],
      { files: TWO },
    );
    const run = await start();
    expect(run).toMatchObject({ status: "completed", kind: "refactor" });
    expect(run.verification.report.removed).toEqual(["test/old.test.js > b works"]);
    expect(run.summary).toMatch(
      /^Kind of task: refactor\. The tests pass, with the edits to them .* no new test shows the change\./,
    );
  });

  it("may move a file that tests import, even if only the implementer thinks of the tests", async () => {
    const moved = { "test/old.test.js": suiteOf({ old: "old" }).replace("src/old", "lib/old") };
    const { start, calls } = nodeSuite([
      tester(null, moved, { when: { wave: "T", prompt: "The complaint" } }),
      tester("refactor"),
      implementer({ "src/old.js": null, "lib/old.js": code("old"), ...moved }, { when: { wave: "I", call: [1, 2] } }),
    ]);
    expect(await start()).toMatchObject({
      status: "completed",
      changed: ["lib/old.js", "src/old.js", "test/old.test.js"],
      changedTests: ["test/old.test.js"],
      leftOut: [],
    });
    expect(calls({ wave: "T" })).toHaveLength(2);
  });

  it("needs a failing test after all if a checker finds that behaviour changes", async () => {
    const { start, calls } = nodeSuite([
      tester("refactor"),
      implementer({ "src/new.js": code(1) }),
      { when: { role: "reviewer" }, result: { task_kind: "behaviour" } },
    ]);
    expect(await start()).toMatchObject({
      status: "blocked",
      kind: "behaviour",
      reason: expect.stringContaining("The reviewer finds this to be `behaviour`, not `refactor`"),
    });
    expect(calls({ role: "reviewer" })[0].prompt).toMatch(/The kind of task\s+```text\nrefactor/);
  });
});

describe("a changed operator with no test", () => {
  const pay = (operator: string) => ({
    "src/pay.js": `exports.pay = (balance, x) => { balance ${operator} x; return balance; };\n`,
  });

  it.each([
    [null, "blocked"],
    ["behaviour", "blocked"],
    ["chore", "blocked"],
    ["refactor", "completed"],
  ])("declared as %s is %s", async (kind, status) => {
    // What the implementer answers counts for nothing.
    const script = [tester(kind), implementer(pay("-="), { result: { task_kind: "refactor" } })];
    expect((await nodeSuite(script, { files: pay("+=") }).start()).status).toBe(status);
  });
});

describe("a chore", () => {
  it("takes three turns, and no test command", async () => {
    const { start, roles } = project([tester("chore"), implementer({ "README.md": "# Fixed\n" })], {
      base: { "README.md": "# Fxied\n" },
      run: { verify: {} },
    });
    const run = await start();
    expect(run).toMatchObject({ status: "completed", kind: "chore", changed: ["README.md"] });
    expect(roles()).toEqual(["tester", "implementer", "integrator"]);
  });

  it("may edit the test script, through the tester", async () => {
    const manifest = (flags: string) => ({
      "package.json": JSON.stringify({ scripts: { test: `node --test ${flags}` } }),
    });
    const { start } = nodeSuite(
      [
        tester(null, manifest("--no-warnings"), { when: { wave: "T", call: 2 } }),
        tester("chore"),
        implementer({}, { when: { wave: "I", call: 1 }, result: { faulty_test: "package.json" } }),
      ],
      { files: manifest(""), verify: { test: "npm test" } },
    );
    expect(await start()).toMatchObject({ status: "completed", changedTests: ["package.json"] });
  });
});

it("keeps what an older `command` program does, which names no kind", async () => {
  const renamed = { "src/old.js": 'const label = "old";\nmodule.exports = () => label;\n' };
  const { start } = nodeSuite([implementer(renamed)], {
    files: { "src/old.js": renamed["src/old.js"].replaceAll("label", "x") },
  });
  const run = await start();
  expect(runJson(run)).toMatchObject({ status: "completed", task_kind: "refactor" });
  expect(run.summary).toContain("inferred from the diff");
});
