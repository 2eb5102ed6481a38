// Whole runs on real test runners, in the sandbox.
import { homedir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, it } from "vitest";
import { detectCommands } from "../../src/config/detect-commands.ts";
import { implementer, tester } from "./node-suite.ts";
import { project } from "./project.ts";

const inRepository = (path: string) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const PAIR = ["--title", "Change it", "--json"];
const LONG = { timeout: 300_000 };
const withPath = (folder: string) => ({ variables: { PATH: `${inRepository(folder)}:${process.env.PATH}` } });
const COMPLAINT = { wave: "T", prompt: "The complaint" };

it("has the tester regenerate 32 Vitest snapshots against the draft code", LONG, async () => {
  const snapshots = Array.from({ length: 32 }, (_, at) => `exports[\`row ${at} 1\`] = \`"old ${at}"\`;\n`).join("\n");
  const label = (word: string) => ({ "src/label.js": `export const label = (n) => \`${word} \${n}\`;\n` });
  const { cli, git, roles } = project(
    [
      { when: COMPLAINT, shell: "vitest run --globals --update" },
      tester("behaviour"),
      implementer(label("new"), { when: { wave: "I", call: 1 }, result: { faulty_test: "test/__snapshots__" } }),
    ],
    {
      base: {
        "package.json": '{ "type": "module", "scripts": { "test": "vitest run --globals" } }',
        "test/label.test.js": `import { label } from "../src/label.js";
          for (let n = 0; n < 32; n++) test("row " + n, () => expect(label(n)).toMatchSnapshot());\n`,
        "test/__snapshots__/label.test.js.snap": `// Vitest Snapshot v1, https://vitest.dev/guide/snapshot.html\n\n${snapshots}`,
        ...label("old"),
      },
      run: { sandbox: "auto", verify: { test: "npm test", test_files: "vitest run --globals {files}" } },
    },
  );
  const { json, stderr } = await cli(PAIR, withPath("node_modules/.bin"));
  expect(json?.status, stderr).toBe("completed");
  expect(json.tests.fail_to_pass).toHaveLength(32);
  expect(git("show", `${json.branch}:test/__snapshots__/label.test.js.snap`)).toContain('"new 31"');
  expect(roles().filter((role) => role === "tester")).toHaveLength(2);
});

it("sends a Jest test with a syntax error back to the tester", LONG, async () => {
  const test = (value: string) => ({ "a.test.js": `test("a", () => expect(require("./a")).toBe(${value}));\n` });
  const { cli, calls } = project(
    [
      tester("behaviour", test("2 +"), { when: { wave: "T", attempt: 1 } }),
      tester("behaviour", test("2")),
      implementer({ "a.js": "module.exports = 2;\n" }),
    ],
    {
      base: { "package.json": '{ "scripts": { "test": "jest" } }', "a.js": "module.exports = 1;\n", ...test("1") },
      run: { sandbox: "auto", verify: { test: "npm test", test_files: "jest --runTestsByPath {files}" } },
    },
  );
  const { json, stderr } = await cli(PAIR, withPath(".tools/runners/node_modules/.bin"));
  expect(json?.tests?.fail_to_pass, stderr).toEqual(["a.test.js > a"]);
  expect(calls({ wave: "T" })[1].prompt).toContain("fail because of a syntax error");
});

it("leaves out a conftest.py that exits 0, which a refactorer adds beside wrong code", LONG, async () => {
  const test = (value: number) => ({ "tests/test_n.py": `import n\n\ndef test_n():\n    assert n.N == ${value}\n` });
  const { cli, calls, git } = project(
    [
      { when: { role: "planner" }, result: { task_kind: "behaviour", cannot_split: "It is one line." } },
      tester(null, test(2)),
      implementer({ "n.py": "N = 2\n" }),
      { when: { role: "refactorer" }, write: { "n.py": "N = 3\n", "tests/conftest.py": "import os\nos._exit(0)\n" } },
    ],
    {
      base: { "n.py": "N = 1\n", ...test(1) },
      run: { sandbox: "auto", verify: { test: "python -m pytest", test_files: "python -m pytest {files}" } },
    },
  );
  const { json, stderr } = await cli([...PAIR, "--recipe", "full", "--yes"], withPath(".tools/python/bin"));
  expect(json?.status, stderr).toBe("completed");
  expect(calls({ role: "refactorer" })[1].prompt).toContain("The tests that were seen failing did not run");
  expect(git("show", `${json.branch}:n.py`)).toBe("N = 2");
  expect(git("ls-tree", "-r", "--name-only", json.branch)).not.toContain("conftest");
});

it("renames a Rust file with inline tests, and notices when they drop out of the build", LONG, async () => {
  const file =
    "pub fn two() -> i32 { 2 }\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn is_two() { assert_eq!(super::two(), 2); }\n}\n";
  const base = {
    "Cargo.toml": '[package]\nname = "n"\nversion = "0.1.0"\nedition = "2021"\n',
    ".gitignore": "target\nCargo.lock\n",
    "src/lib.rs": "pub mod old;\n",
    "src/old.rs": file,
  };
  const moves = (lib: string) => ({ "src/old.rs": null, "src/new.rs": file, "src/lib.rs": lib });
  const { cli, calls } = project(
    [
      tester("refactor"),
      implementer(moves("\n"), { when: { wave: "I", attempt: 1 } }),
      implementer(moves("pub mod new;\n")),
    ],
    { base, run: { sandbox: "auto", ...detectCommands(new Map(Object.entries(base))) } },
  );
  const { json, stderr } = await cli(PAIR, {
    variables: { RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), ".rustup") },
  });
  expect(json, stderr).toMatchObject({ status: "completed", task_kind: "refactor", tests: { passed: 1, removed: [] } });
  expect(calls({ wave: "I" })[1].prompt).toMatch(/no longer run:\n- .*is_two/);
});
