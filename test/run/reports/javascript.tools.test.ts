import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { nodeTestCases } from "./node-test-cases.ts";
import { project, scripts } from "./project.ts";

/** .ci/run installs these. */
const tool = (path: string) => join(import.meta.dirname, "../../../.tools", path);
const [NEW, OLD, OWN] = ["runners/node_modules", "older-runners/node_modules", "../node_modules"].map(tool);

function withModules(modules: string, files: Record<string, string>) {
  const made = project(files, { PATH: `${modules}/.bin:${process.env.PATH}` });
  symlinkSync(modules, join(made.root, "node_modules"));
  return made;
}

describe("node:test on Node 24", () => nodeTestCases({ PATH: `${tool("node24/bin")}:${process.env.PATH}` }));

const ONE = 'it("one", () => {});';
const VITEST = "vitest run --globals --no-cache";

describe.each([
  ["Vitest 4", OWN, VITEST, "--reporter=tap-flat", "afterAll"],
  ["Vitest 3", OLD, VITEST, "--reporter=tap", "afterAll"],
  ["Jest 30", NEW, "jest", "--reporters=summary", "afterAll"],
  ["Jest 29", OLD, "jest", "--reporters=summary", "afterAll"],
  ["Mocha 12", NEW, "mocha", "--reporter=tap", "after"],
  ["Mocha 11", OLD, "mocha", "--reporter=tap --parallel --jobs=2", "after"],
])("%s", (_, modules, runner, ownReporter, afterAll) => {
  it("tells how each test ended behind npm test, with the same ids for one file elsewhere", async () => {
    const files = {
      ...scripts(`node -e 0 && NODE_OPTIONS=--no-warnings ${runner}`),
      "test/a.test.js": `describe("cart", () => {
        it("adds", () => {});
        it("adds", () => { throw new Error("one is not two"); });
        it.skip("later", () => {});
      });`,
      "test/b.test.js": ONE,
    };
    const cart = {
      "test/a.test.js > cart > adds": "passed",
      "test/a.test.js > cart > adds (2)": "failed",
      "test/a.test.js > cart > later": "skipped",
    };
    const { statuses, test, exitCode, output } = await withModules(modules, files).run("npm test");
    expect(statuses, output).toEqual({ ...cart, "test/b.test.js > one": "passed" });
    expect(test("test/a.test.js > cart > adds (2)")).toMatchObject({
      name: "adds",
      file: "test/a.test.js",
      message: expect.stringContaining("one is not two"),
    });
    expect(exitCode).toBe(1);
    expect(output).toContain("one is not two");
    expect((await withModules(modules, files).run(`${runner} test/a.test.js ${ownReporter}`)).statuses).toEqual(cart);
  });

  it("shows a file that does not load, a failing hook, and no pass for code that exits", async () => {
    const { run } = withModules(modules, {
      "package.json": "{}",
      "test/broken.test.js": `require("./missing.js"); ${ONE}`,
      "test/hook.test.js": `describe("s", () => { ${afterAll}(() => { throw new Error("no database"); }); ${ONE} });`,
      "test/exits.test.js": `process.exit(0); ${ONE}`,
    });
    expect((await run(`${runner} test/broken.test.js`)).tests).toMatchObject([
      { file: "test/broken.test.js", status: "failed", wholeFile: true, message: expect.stringContaining("missing") },
    ]);
    expect((await run(`${runner} test/hook.test.js`)).tests.filter(({ status }) => status === "failed")).toMatchObject([
      { file: "test/hook.test.js", message: expect.stringContaining("no database") },
    ]);
    expect((await run(`${runner} test/exits.test.js`)).tests.filter(({ status }) => status !== "failed")).toEqual([]);
  });
});

it.each(["c8 mocha", "nyc mocha", `${OWN}/.bin/tsx node_modules/mocha/bin/mocha.js`, "mocha --no-warnings"])(
  "reports through `%s`",
  async (command) => {
    const { statuses, exitCode } = await withModules(NEW, { "package.json": "{}", "test/a.js": ONE }).run(command);
    expect({ statuses, exitCode }).toEqual({ statuses: { "test/a.js > one": "passed" }, exitCode: 0 });
  },
);

it("reports node:test through c8 and tsx", async () => {
  const { run } = withModules(NEW, { "a.test.ts": 'import { test } from "node:test"; test("one", (): void => {});' });
  expect((await run(`c8 ${OWN}/.bin/tsx --test a.test.ts`)).statuses).toEqual({ "a.test.ts > one": "passed" });
});

const VITEST_REPORTERS = {
  "vitest.config.mjs": 'export default { test: { reporters: [["junit", { outputFile: "own.txt" }], "./own.mjs"] } };',
  "own.mjs": "export default class {}",
};

it.each([
  [VITEST, OWN, VITEST_REPORTERS],
  [VITEST, OLD, VITEST_REPORTERS],
  [
    "jest",
    NEW,
    {
      "jest.config.json": '{ "reporters": ["./own.js"] }',
      "own.js": 'module.exports = class { onRunComplete() { require("fs").writeFileSync("own.txt", "x"); } };',
    },
  ],
])("keeps the reporters in the config of `%s`", async (runner, modules, config) => {
  const { run } = withModules(modules, { "package.json": "{}", "a.test.js": ONE, ...config });
  const { statuses, exitCode, output } = await run(`${runner} && test -s own.txt`);
  expect({ statuses, exitCode }, output).toEqual({ statuses: { "a.test.js > one": "passed" }, exitCode: 0 });
});

it.each([
  [VITEST, OWN, "it.fails"],
  ["jest", NEW, "it.failing"],
])("counts todo and expected failures as skipped in `%s`", async (runner, modules, failing) => {
  const text = `it.todo("a"); ${failing}("b", () => { throw new Error(); });`;
  const { statuses } = await withModules(modules, { "package.json": "{}", "a.test.js": text }).run(runner);
  expect(statuses).toEqual({ "a.test.js > a": "skipped", "a.test.js > b": "skipped" });
});

it.each([
  [
    "tape test/a.js",
    `const test = require("tape");
     test("adds", (t) => { t.equal(1, 1); t.equal(2, 2); t.end(); });
     test("subtracts", (t) => { t.equal(1, 1); t.equal(1, 2); t.equal(1, 1); t.end(); });
     test("later", (t) => { t.skip("no"); t.end(); });`,
  ],
  [
    "ava --tap test/a.js",
    `const test = require("ava");
     test("adds", (t) => t.is(1, 1)); test("subtracts", (t) => t.is(1, 2)); test.skip("later", () => {});`,
  ],
])("reads the TAP of `%s`", async (command, text) => {
  const { statuses, output } = await withModules(NEW, { ...scripts(command), "test/a.js": text }).run("npm test");
  expect(statuses, output).toEqual({ adds: "passed", subtracts: "failed", later: "skipped" });
});
