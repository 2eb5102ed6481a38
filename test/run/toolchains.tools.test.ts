import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { expect, it } from "vitest";
import { detectCommands } from "../../src/config/detect-commands.ts";
import { HONEST_PAIR, plans, project, task, writesCode } from "./project.ts";

const TEAM = ["--title", "Add a", "--json", "--recipe", "team", "--yes"];

/** With the commands that `swarmgate` itself suggests for these files. */
const projectOf = (base: Record<string, string>, script: object[]) =>
  project(script, { base, run: detectCommands(new Map(Object.entries(base))) });

it("keeps an agent's write outside its worktree from happening", async () => {
  const { cli, calls, rescript, root, git } = project([], { run: { sandbox: "auto" } });
  const escapes = (path: string, attempt: number) => ({ when: { wave: "I", attempt }, write: { [path]: "out" } });
  rescript([
    escapes(join(root, "src/old.js"), 1),
    escapes(join(root, "../.bashrc"), 2),
    writesCode("a"),
    ...HONEST_PAIR,
  ]);
  const { json } = await cli(["--title", "Add a", "--json"]);
  expect(json.status).toBe("completed");
  expect(calls({ wave: "I" })).toHaveLength(3);
  expect(git("status", "--porcelain")).toBe("");
  expect(existsSync(join(root, "../.bashrc"))).toBe(false);
});

it("completes in Go, where tests of one package need functions that do not exist yet", {
  timeout: 240_000,
}, async () => {
  const names = ["Two", "Three", "Four"];
  const { cli, calls } = projectOf({ "go.mod": "module example.com/n\n\ngo 1.20\n", "n.go": "package n\n" }, [
    plans(
      names.flatMap((name) => [
        task(`test ${name}`, "test", [`${name}_test.go`]),
        task(`build ${name}`, name === "Four" ? "integration" : "logic", [`${name}.go`], [`test ${name}`]),
      ]),
    ),
    ...names.flatMap((name, at) => [
      {
        when: { title: `test ${name}` },
        write: {
          [`${name}_test.go`]: `package n\nimport "testing"\nfunc Test${name}(t *testing.T) { if ${name}() != ${at} { t.Fail() } }\n`,
        },
      },
      {
        when: { title: `build ${name}` },
        write: { [`${name}.go`]: `package n\nfunc ${name}() int { return ${at} }\n` },
      },
    ]),
  ]);
  const { json, stderr } = await cli(TEAM);
  expect(json, stderr).toMatchObject({
    status: "completed",
    legion: {
      waves: { T: { verification: { tests: "red" } }, I: { verification: { tests: "passed", typeCheck: "passed" } } },
    },
  });
  expect(calls({ attempt: 2 })).toEqual([]);
});

it("completes in Rust, and freezes the inline tests but not the code beside them", async () => {
  const lib = (body: string, expected: number) =>
    `pub fn two() -> i32 {\n    ${body}\n}\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn is_two() {\n        assert_eq!(super::two(), ${expected});\n    }\n}\n`;
  const { cli, calls, git } = projectOf(
    {
      "Cargo.toml": '[package]\nname = "n"\nversion = "0.1.0"\nedition = "2021"\n',
      ".gitignore": "target\n",
      "src/lib.rs": "\n",
    },
    [
      { when: { wave: "T" }, write: { "src/lib.rs": lib("todo!()", 2) } },
      { when: { wave: "I", attempt: 1 }, write: { "src/lib.rs": lib("3", 3) } },
      { when: { wave: "I" }, write: { "src/lib.rs": lib("2", 2) } },
    ],
  );
  const variables = { RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), ".rustup") };
  const { json, stderr } = await cli(["--title", "Add a", "--json"], { variables });
  expect(json?.status, stderr).toBe("completed");
  expect(calls({ wave: "I" })[1].prompt).toContain("src/lib.rs has tests in it, which are frozen");
  expect(git("diff", "--name-only", "main", json.branch)).toBe("src/lib.rs");
});

it("does not let Python judge new code by the bytecode of the old", async () => {
  // Every checkout gets the same time, as happens within one second.
  const test = "touch -t 202001010000 *.py && python3 -m unittest";
  const { cli, calls } = project(
    [
      {
        when: { wave: "T" },
        write: {
          "test_n.py": "import unittest, n\nclass T(unittest.TestCase):\n  def test(self): self.assertEqual(n.N, 2)\n",
        },
      },
      { when: { wave: "I" }, write: { "n.py": "N = 2\n" } },
    ],
    {
      base: {
        "n.py": "N = 1\n",
        "test_old.py": "import unittest\nclass T(unittest.TestCase):\n  def test(self): pass\n",
      },
      run: { verify: { test } },
    },
  );
  const { json, stderr } = await cli(["--title", "Add a", "--json"]);
  expect(json?.status, stderr).toBe("completed");
  expect(calls({ wave: "I" })).toHaveLength(1);
});
