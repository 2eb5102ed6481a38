import { describe, expect, it } from "vitest";
import { ADDS_A, implementer, nodeSuite, suiteOf, tester } from "./node-suite.ts";
import {
  code,
  honestTeam,
  honestWork,
  plans,
  project,
  task,
  tasksFor,
  testOf,
  writesCode,
  writesTest,
} from "./project.ts";

describe("the tester gets", () => {
  it("an old test that it overlooked", async () => {
    const { start, roles } = nodeSuite([
      tester(
        null,
        { "test/old.test.js": suiteOf({ old: "new" }) },
        { when: { wave: "T", prompt: "It expects the old text" } },
      ),
      tester("behaviour", { "test/new.test.js": suiteOf({ old: "new" }) }),
      implementer(
        { "src/old.js": code("new") },
        {
          when: { wave: "I", call: 1 },
          status: "blocked",
          result: { faulty_test: "test/old.test.js:3" },
          notes: "It expects the old text",
        },
      ),
    ]);
    expect(await start()).toMatchObject({ status: "completed", changedTests: ["test/old.test.js"] });
    expect(roles().join(" ")).toBe("tester implementer tester implementer reviewer integrator");
  });

  it("snapshots, regenerates them against the draft code, and they are then the red tests", async () => {
    const SNAPSHOT = "test/__snapshots__/old.snap";
    const compares = `require("node:test").test("matches", () => require("assert").strictEqual(
      require("../src/old.js")(), require("fs").readFileSync("${SNAPSHOT}", "utf8")));\n`;
    const regenerates = `node -e 'require("fs").writeFileSync("${SNAPSHOT}", require("./src/old.js")())'`;
    const { start } = nodeSuite(
      [
        { when: { wave: "T", prompt: "The complaint" }, shell: regenerates },
        tester("behaviour"),
        implementer({ "src/old.js": code("new") }, { when: { wave: "I", call: [1, 2] }, shell: regenerates }),
      ],
      { files: { "test/old.test.js": compares, [SNAPSHOT]: "old" } },
    );
    const run = await start();
    expect(run).toMatchObject({
      status: "completed",
      verification: { report: { failToPass: ["test/old.test.js > matches"] } },
    });
    expect(await run.read(SNAPSHOT)).toBe("new");
  });

  it("a test again after a person's answer", async () => {
    const { start } = nodeSuite([
      tester(null, { "test/a.test.js": suiteOf({ a: "a" }) }, { when: { wave: "T", prompt: "Yes, change it" } }),
      tester("behaviour", { "test/a.test.js": suiteOf({ a: "typo" }) }),
      implementer(
        {},
        { when: { wave: "I", prompt: '"typo"' }, status: "blocked", result: { faulty_test: "test/a.test.js" } },
      ),
      ADDS_A[1],
    ]);
    const blocked = await start();
    expect(blocked.status).toBe("blocked");
    expect(await blocked.resume(["Yes, change it"])).toMatchObject({ status: "completed", red: "seen" });
  });
});

describe("a task's files", () => {
  it("grow by one that the plan forgot", async () => {
    const write = { "src/a.js": 'module.exports = require("./impl.js");\n', "src/impl.js": code("a") };
    const { start, calls } = project([{ when: { title: "build a" }, write }, ...honestTeam("a")]);
    const run = await start("team");
    expect(run).toMatchObject({ status: "completed", remarks: ['The task "build a" also changed src/impl.js.'] });
    expect(calls({ attempt: 2 })).toEqual([]);
  });

  it("grow by another task's file once a person has answered", async () => {
    const { start, calls } = project([
      {
        when: { title: "build a", prompt: "Yes, edit it" },
        write: { "src/a.js": code("a"), "src/b.js": `// A.\n${code("b")}` },
      },
      { when: { title: "build a" }, status: "blocked", notes: "May I edit src/b.js?", afterCalls: 5 },
      ...honestTeam("a", "b"),
    ]);
    const run = await (await start("team")).resume(["Yes, edit it"]);
    expect(await run.read("src/b.js")).toContain("// A.");
    expect(calls({ attempt: 2 })).toEqual([]);
  });

  it("may lie in a folder with a test's name", async () => {
    const path = "src/test/runner.js";
    const test = suiteOf({ "test/runner": "new" });
    const { start } = nodeSuite(
      [tester("behaviour", { "test/runner.test.js": test }), implementer({ [path]: code("new") })],
      {
        files: { [path]: code("old") },
      },
    );
    const run = await start();
    expect(run).toMatchObject({ status: "completed", changed: [path, "test/runner.test.js"] });
    expect(run.summary).toContain("Taken for product code");
  });
});

it("keeps the rest of a turn that touched a protected path, and names the key", async () => {
  const { start, calls } = project([
    writesTest("a"),
    { when: { wave: "I", attempt: 1 }, write: { "src/a.js": code("a"), ".github/x.yml": "a: 1\n" } },
  ]);
  const run = await start();
  expect(calls({ wave: "I" })[1].prompt).toContain(".github/x.yml is a protected path (`run.protected_paths`)");
  expect(run).toMatchObject({ status: "completed", changed: ["src/a.js", "test/a.test.js"] });
  expect(run.summary).toMatch(/Left off the branch.*run.protected_paths.*\.github\/x\.yml/);
});

it("pays no agent to find out that a request is for a protected path", async () => {
  const { start, calls } = project([writesTest("a"), writesCode("a")]);
  const run = await start("pair", { title: "Add a, and test it in `.github/workflows/ci.yml`" });
  expect(run).toMatchObject({ status: "blocked", reason: expect.stringMatching(/ci\.yml.*`run\.protected_paths`/) });
  expect(calls()).toEqual([]);
  expect((await run.resume()).status).toBe("completed");
});

it("moves a Rust file with its inline tests, and lets the tester edit those inside the draft", async () => {
  const rust = (value: number, expected: number) =>
    `pub fn f() -> u8 { ${value} }\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn works() { assert_eq!(super::f(), ${expected}); }\n}\n`;
  const { start, calls } = project(
    [
      { when: { wave: "T", prompt: "The complaint" }, write: { "src/new.rs": rust(2, 2) } },
      tester("refactor"),
      {
        when: { wave: "I", call: 1 },
        write: { "src/old.rs": null, "src/new.rs": rust(2, 1) },
        result: { faulty_test: "src/new.rs" },
      },
    ],
    { files: { "src/old.rs": rust(1, 1) } },
  );
  const run = await start();
  expect(run).toMatchObject({ status: "completed", changed: ["src/new.rs", "src/old.rs"], leftOut: [] });
  expect(await run.read("src/new.rs")).toBe(rust(2, 2));
  expect(calls({ attempt: 2 })).toEqual([]);
});

it("takes a test that imports a missing file through an alias for red", async () => {
  const { start, calls } = project(
    [
      {
        when: { wave: "T" },
        write: { "test/a.test.js": 'require("fs").existsSync("src/a.js") || require("@app/a");\n' },
      },
      writesCode("a"),
    ],
    { files: { "tsconfig.json": '{ "compilerOptions": { "paths": { "@app/*": ["src/*"] } } }' } },
  );
  expect((await start()).status).toBe("completed");
  expect(calls({ wave: "T" })).toHaveLength(1);
});

it("lets a planner declare a chore, which needs no tester and no reviewer", async () => {
  const { start, roles } = project([
    { when: { role: "planner" }, result: { task_kind: "chore", tasks: [task("docs", "docs", ["a.md"])] } },
    implementer({ "a.md": "# A\n" }),
  ]);
  expect(await start("team")).toMatchObject({ status: "completed", kind: "chore" });
  expect(roles()).toEqual(["planner", "implementer", "architect"]);
});

it("asks for no other kind from a tester once the planner has named one", async () => {
  const { start } = project([
    { when: { role: "planner" }, result: { task_kind: "behaviour", tasks: tasksFor("a") } },
    ...honestWork("a").map((entry) => ({ ...entry, result: { task_kind: "refactor" } })),
  ]);
  expect(await start("team")).toMatchObject({ status: "completed", kind: "behaviour", red: "seen" });
});

it("asks for a test command when the first test needs one, and repeats no turn once it is set", async () => {
  const { start, configure, roles } = project([writesTest("a"), writesCode("a")], { run: { verify: {} } });
  const blocked = await start();
  expect(blocked).toMatchObject({ status: "blocked", reason: expect.stringContaining("Set `run.verify.test`") });
  configure({});
  expect(await blocked.resume()).toMatchObject({ status: "completed", red: "seen" });
  expect(roles()).toEqual(["tester", "implementer", "reviewer", "integrator"]);
});

it("does not complete on a suite that was failing and reports nothing, and names the way out", async () => {
  const run = await project([writesTest("a"), writesCode("a")], { run: { verify: { test: "false" } } }).start();
  expect(run).toMatchObject({ status: "failed", reason: expect.stringContaining("`run.verify.test_files`") });
});

it("hands the tester a person's answer to the question for a test command", async () => {
  const { start, configure, calls } = project([writesTest("a"), writesCode("a")], { run: { verify: {} } });
  const blocked = await start();
  configure({});
  await blocked.resume(["Use the runner in scripts/"]);
  expect(calls({ wave: "T" })[1].prompt).toContain("Use the runner in scripts/");
});

it("lets a planned task update old tests that stay green, while another task is red", async () => {
  const { start } = project([
    plans([task("update old", "test", ["test/old.test.js"]), ...tasksFor("a")]),
    { when: { title: "update old" }, write: { "test/old.test.js": `// Still holds.\n${testOf("old")}` } },
    ...honestWork("a"),
  ]);
  expect(await start("team")).toMatchObject({ status: "completed", red: "seen" });
});

it("does not ask a fix to repair a check that fails on the base too", async () => {
  const { start, git, commit } = nodeSuite([implementer({ "src/old.js": code("old") })], { verify: { lint: "false" } });
  const base = git("rev-parse", "HEAD");
  commit("Break old", { "src/old.js": code("broken") });
  expect(await start("pair", { purpose: "fix", base })).toMatchObject({
    status: "completed",
    changed: ["src/old.js"],
    failingBefore: ["lint"],
  });
});

it("builds an epic in which one story only adds tests", async () => {
  const stories = [
    { id: "S1", title: "First" },
    { id: "S2", title: "Second" },
  ];
  const { start } = project([
    { when: { role: ["ANALYST", "PM", "UX_DESIGNER", "ARCHITECT"] }, result: { document: "Some prose" } },
    { when: { role: "SM" }, result: { stories } },
    { when: { title: "S1 First" }, result: { task_kind: "behaviour", tasks: tasksFor("a") } },
    {
      when: { title: "S2 Second" },
      result: { task_kind: "tests", tasks: [task("cover", "test", ["test/c.test.js"])] },
    },
    { when: { title: "cover" }, write: { "test/c.test.js": testOf("old") } },
    ...honestWork("a"),
  ]);
  expect(await start("epic")).toMatchObject({
    status: "completed",
    kind: "behaviour",
    changed: ["src/a.js", "test/a.test.js", "test/c.test.js"],
  });
});
