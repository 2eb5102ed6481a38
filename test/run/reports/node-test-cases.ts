import { expect, it } from "vitest";
import { project, scripts } from "./project.ts";

const HEAD = 'const { test, describe, before, after } = require("node:test"); const assert = require("assert");\n';
const ONE = `${HEAD}test("one", () => {});`;

/** `variables` choose the version of Node. */
export function nodeTestCases(variables = {}) {
  it("tells how each test ended, and leaves the output and the files as they were", async () => {
    const { run, files } = project(
      {
        "test/a.test.js": `${HEAD}
          describe("cart", () => {
            test("adds", () => {});
            test("adds", () => assert.equal(1, 2, "one is not two"));
            test("later", { skip: true }, () => {});
            test("some day", { todo: true }, () => assert.fail());
          });
          test("parent", async (t) => { await t.test("child", () => {}); });
          test("throws", async (t) => { await t.test("child", () => {}); throw new Error("own"); });
          describe("hooked", () => { after(() => { throw new Error("no database"); }); test("fine", () => {}); });`,
        "test/broken.test.js": 'require("./missing.js");',
        "test/empty.test.js": "",
      },
      variables,
    );
    const before = files();
    const { statuses, test, exitCode, output } = await run("node --test");
    expect(statuses).toEqual({
      "test/a.test.js > cart > adds": "passed",
      "test/a.test.js > cart > adds (2)": "failed",
      "test/a.test.js > cart > later": "skipped",
      "test/a.test.js > cart > some day": "skipped",
      "test/a.test.js > parent > child": "passed",
      "test/a.test.js > throws > child": "passed",
      "test/a.test.js > throws": "failed",
      "test/a.test.js > hooked > fine": "passed",
      "test/a.test.js > hooked": "failed",
      "test/broken.test.js": "failed",
      "test/empty.test.js": "passed",
    });
    expect(test("test/a.test.js > cart > adds (2)")).toMatchObject({
      name: "adds",
      file: "test/a.test.js",
      message: expect.stringContaining("one is not two"),
    });
    expect(test("test/broken.test.js")).toMatchObject({ wholeFile: true, message: expect.stringMatching(/missing/) });
    expect(test("test/empty.test.js").wholeFile).toBe(true);
    expect(exitCode).toBe(1);
    expect(output).toContain("one is not two");
    expect(files()).toEqual(before);
  });

  it.each([
    "npm test",
    "make test",
    "node -e 0 && node --test a.test.js # a comment",
    "node --test --test-reporter=dot",
    "node --test --test-reporter=tap",
    "node a.test.js",
    "sleep 60 & node --test",
  ])("gives the same id for `%s`", async (command) => {
    const files = { ...scripts("NODE_OPTIONS=--no-warnings node --test"), Makefile: "test:\n\tnode --test\n" };
    const { tests, exitCode } = await project({ ...files, "a.test.js": ONE }, variables).run(command);
    expect(tests).toEqual([{ id: "a.test.js > one", name: "one", file: "a.test.js", status: "passed" }]);
    expect(exitCode).toBe(0);
  });

  it("joins several runners, with paths from the root, also where a helper declares the tests", async () => {
    const { run } = project(
      {
        "a/x.test.js": ONE,
        "b/helper.js": 'module.exports = (name) => require("node:test")(name, () => {});',
        "b/x.test.js": 'require("./helper.js")("two");',
      },
      variables,
    );
    const { statuses } = await run("(cd a && node --test) && cd b && node --test");
    expect(statuses).toEqual({ "a/x.test.js > one": "passed", "b/x.test.js > two": "passed" });
  });

  it("hides itself from the tests, keeps the user's options, and ignores runners that tests start", async () => {
    const outer = `${HEAD}test("outer", () => {
      assert.equal(process.env.NODE_OPTIONS, "--no-deprecation");
      assert.doesNotMatch(process.env.PATH, /report-/);
      const env = { ...process.env, NODE_TEST_CONTEXT: undefined };
      assert.equal(require("child_process").spawnSync("node", ["--test", "fixture.js"], { env }).status, 1);
    });`;
    const files = { "a.test.js": outer, "fixture.js": `${HEAD}test("inner", () => assert.fail());` };
    const { run } = project(files, { ...variables, NODE_OPTIONS: "--no-deprecation" });
    expect((await run("node --test a.test.js")).statuses).toEqual({ "a.test.js > outer": "passed" });
  });

  it("shows no test of a file whose code exits on import", async () => {
    const { run } = project({ "a.test.js": `require("./a.js");${ONE}`, "a.js": "process.exit(0)" }, variables);
    expect(await run("node --test")).toMatchObject({ exitCode: 0, tests: [{ id: "a.test.js", wholeFile: true }] });
    expect(await run("node --require ./a.js --test")).toMatchObject({ exitCode: 0, tests: [] });
  });

  it("adds nothing to the coverage", async () => {
    const { run } = project({ "a.test.js": ONE }, variables);
    const { output } = await run("node --test --experimental-test-coverage");
    expect(output).toContain("coverage report");
    expect(output).not.toContain(".cjs");
  });

  it("shows a failing hook of the whole file", async () => {
    const { run } = project({ "a.test.js": `${ONE} after(() => { throw new Error("no database"); });` }, variables);
    const { tests } = await run("node --test");
    expect(tests.filter(({ status }) => status === "failed")).toMatchObject([{ id: "a.test.js", wholeFile: true }]);
  });
}
