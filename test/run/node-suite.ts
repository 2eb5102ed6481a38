import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { code, project } from "./project.ts";

/** A file for node:test in which each named test expects that `src/<name>.js` returns the given value. */
export const suiteOf = (expected: Record<string, unknown>) =>
  [
    'const { test } = require("node:test");\nconst assert = require("assert");\n',
    ...Object.entries(expected).map(
      ([name, value]) =>
        `test("${name} works", () => assert.strictEqual(require("../src/${name}.js")(), ${JSON.stringify(value)}));\n`,
    ),
  ].join("");

const BASE = { "src/old.js": code("old"), "test/old.test.js": suiteOf({ old: "old" }) };

/** A project whose suite reports each test, and counts how often it is run whole. */
export function nodeSuite(script: object[], { files = {}, verify = {}, run = {}, base = BASE as object } = {}) {
  const made = project(script, { base, files });
  const counter = join(made.home, "suite-runs");
  const commands = { test: `echo >> ${counter}; node --test test/*.test.js`, test_files: "node --test {files}" };
  made.configure({ verify: { ...commands, ...verify }, ...run });
  return { ...made, suiteRuns: () => (existsSync(counter) ? readFileSync(counter, "utf8").length : 0) };
}

export const tester = (task_kind: string | null, write = {}, rest = {}) => ({
  when: { wave: "T" },
  result: { task_kind },
  write,
  ...rest,
});
export const implementer = (write = {}, rest = {}) => ({ when: { wave: ["I", "D", "R"] }, write, ...rest });

/** The tester and the implementer of a plain feature. */
export const ADDS_A = [
  tester("behaviour", { "test/a.test.js": suiteOf({ a: "a" }) }),
  implementer({ "src/a.js": code("a") }),
];
