import { existsSync } from "node:fs";
import { describe, expect, it } from "vitest";
import {
  code,
  finds,
  HONEST_PAIR,
  honestWork,
  plans,
  project,
  task,
  tasksFor,
  testOf,
  until,
  VERIFY,
  writesCode,
  writesTest,
} from "./project.ts";

const SOLO = { prompt: "Splitting this work did not succeed" };
const reworks = (call: number) => ({
  when: { title: "Address the findings", call },
  write: { "src/a.js": `// Take ${call}.\n${code("a")}` },
});

describe("round trips", () => {
  it("blocks after two, and goes on once a person overrules the finding", async () => {
    const { start, roles, calls } = project([
      { when: { role: "reviewer", prompt: "It is meant so" } },
      finds({ role: "reviewer" }),
      reworks(1),
      reworks(2),
      ...HONEST_PAIR,
    ]);
    const blocked = await start();
    expect(blocked).toMatchObject({ status: "blocked", reason: expect.stringContaining("2 round trips are used up") });
    expect(roles().slice(2)).toEqual(["reviewer", "implementer", "reviewer", "implementer", "reviewer"]);
    expect(calls()[3].prompt).toContain("src/a.js:1: It is wrong.");
    expect((await blocked.resume(["It is meant so"])).status).toBe("completed");
    expect(roles().slice(7)).toEqual(["reviewer", "integrator"]);
  });

  it("sends a finding in a test to the test's author, and then has the code catch up", async () => {
    const { start, roles } = project([
      finds({ role: "reviewer", call: 1 }, "test/a.test.js"),
      { when: { title: "Address findings in the tests" }, write: { "test/a.test.js": testOf("a", "A") } },
      writesCode("a", { title: "Address the findings" }, "A"),
      ...HONEST_PAIR,
    ]);
    const run = await start();
    expect(roles().slice(2)).toEqual(["reviewer", "tester", "implementer", "reviewer", "integrator"]);
    expect(run.status).toBe("completed");
    expect(run.remarks).toEqual(["The tests in test/a.test.js were changed after a checker's finding."]);
  });
});

describe("a faulty test", () => {
  const faulty = { when: { wave: "T", call: 1 }, write: { "test/a.test.js": testOf("a", "typo") } };
  const complains = (when = {}) => ({
    when: { role: "implementer", ...when },
    status: "failed",
    result: { faulty_test: "test/a.test.js" },
  });

  it("goes back to its author, even if the run stops in between", async () => {
    const { start, roles } = project([
      faulty,
      { when: { wave: "T", call: 2 }, status: "blocked" },
      complains({ prompt: '"typo"' }),
      ...HONEST_PAIR,
    ]);
    const run = await (await start()).resume();
    expect(roles().slice(0, 6).join(" ")).toBe("tester implementer tester implementer tester implementer");
    expect(run.status).toBe("completed");
    expect(run.summary).toContain("went to the tester after a complaint; it changed test/a.test.js");
  });

  it("goes back only once", async () => {
    const { start, calls } = project([faulty, complains()]);
    const run = await start();
    expect(run).toMatchObject({ status: "failed", remarks: [expect.stringContaining("they stand as written")] });
    expect(calls({ wave: "T" })).toHaveLength(2);
  });
});

describe("one agent takes over", () => {
  const SHARING = [
    plans([...tasksFor("a"), task("build b", "logic", ["src/b.js"], ["test a"]), task("docs", "docs", ["a.md"])]),
    {
      when: { wave: "T" },
      write: { "test/a.test.js": `${testOf("a")}assert.strictEqual(require("../src/b.js")(), "b");\n` },
    },
    { when: { title: "docs" }, write: { "a.md": "# A\n" } },
    writesCode("b", { title: "build b" }, "wrong"),
    ...honestWork("a"),
  ];

  it("when the fixer fails too, and a resume goes on with that agent", async () => {
    const { start, roles, rescript } = project([writesTest("a"), writesCode("a", {}, "wrong")]);
    const failed = await start();
    expect(roles().slice(1)).toEqual(["implementer", "implementer", "implementer", "fixer", "implementer"]);
    expect(failed).toMatchObject({ status: "failed", changed: ["test/a.test.js"] });
    expect(failed.summary).not.toContain("passed");
    rescript([writesCode("a", SOLO)]);
    const run = await failed.resume();
    expect(roles().slice(6)).toEqual(["implementer", "reviewer", "integrator"]);
    expect(run).toMatchObject({
      status: "completed",
      drafts: {},
      fallbackReason: expect.stringContaining("the fixer"),
    });
  });

  it("when a wave fails verification twice, and blames neither of two tasks that share a test", async () => {
    const { start, roles } = project([writesCode("b", SOLO), ...SHARING]);
    const run = await start("team");
    expect(roles().slice(2, 6)).toEqual(["implementer", "implementer", "fixer", "implementer"]);
    expect(run).toMatchObject({ status: "completed", fallbackReason: "Wave I failed verification twice in a row." });
    expect(run.remarks).toEqual(['No file of the task "docs" was changed.']);
  });

  it("when a task loses the race for a lockfile on every try", async () => {
    const names = [..."abcde"];
    // One task lands in each round, so after the planner's call 5, 4, 3 and then 2 agents start.
    const rounds = [
      [{ role: "implementer", attempt: 1 }, 6],
      [{ attempt: 2 }, 10],
      [{ attempt: 3 }, 13],
      [{ role: "fixer" }, 15],
    ] as const;
    const { start, calls } = project([
      plans(names.map((name) => task(name, "docs", [`${name}.md`]))),
      { when: SOLO, write: Object.fromEntries(names.map((name) => [`${name}.md`, name])) },
      ...rounds.flatMap(([when, afterCalls]) =>
        names.map((title) => ({
          when: { ...when, title },
          write: { [`${title}.md`]: title, "yarn.lock": title },
          afterCalls,
        })),
      ),
    ]);
    const run = await start("team");
    expect(calls({ attempt: 2 })[0].prompt).toContain("Another task changed yarn.lock meanwhile");
    expect(run).toMatchObject({
      status: "completed",
      fallbackReason: "Wave D has a conflict that could not be resolved.",
    });
    expect(run.changed).toHaveLength(6);
  });

  it("not if the fixer makes the wave's tasks work together", async () => {
    const { start, roles } = project([writesCode("b", { role: "fixer" }), ...SHARING]);
    const run = await start("team");
    expect(roles().slice(2)).toEqual(["implementer", "implementer", "fixer", "implementer", "reviewer", "architect"]);
    expect(run.fallbackReason).toBeUndefined();
    expect(run.waves[1]).toMatchObject({ status: "completed", verification: { tests: "passed" } });
  });

  it("when the planner cannot split the work", async () => {
    const { start, calls } = project([
      { when: { role: "planner" }, result: { tasks: [], cannot_split: "It is one function." } },
      ...HONEST_PAIR,
    ]);
    const run = await start("team");
    expect(run).toMatchObject({ status: "completed", fallbackReason: expect.stringContaining("It is one function.") });
    expect(calls({ wave: "I" })).toMatchObject([{ title: "Add a", files: [] }]);
  });

  it("when the final verification fails, and the summary says that no checker followed", async () => {
    const { start, configure, rescript } = project([
      ...HONEST_PAIR,
      { when: { role: "integrator" }, status: "blocked" },
    ]);
    const blocked = await start();
    configure({ verify: { ...VERIFY, lint: "test -f NOTICE" } });
    rescript([{ when: SOLO, write: { NOTICE: "Ours\n" } }]);
    const run = await blocked.resume();
    expect(run).toMatchObject({ status: "completed", verification: { lint: "passed" } });
    expect(run.summary).toContain("came after the checkers");
  });
});

describe("edits that are not verified yet", () => {
  it("are verified on resume without another agent, if their agent had finished", async () => {
    const { start, calls, configure, home } = project(HONEST_PAIR);
    const slow = `if [ -f src/a.js ]; then touch ${home}/verifying; sleep 600; fi; ${VERIFY.test}`;
    configure({ verify: { ...VERIFY, test: slow } });
    const cancel = new AbortController();
    const running = start("pair", { signal: cancel.signal });
    await until(() => existsSync(`${home}/verifying`));
    cancel.abort();
    const cancelled = await running;
    expect(cancelled).toMatchObject({ status: "cancelled", changed: ["test/a.test.js"] });
    configure({});
    expect((await cancelled.resume()).status).toBe("completed");
    expect(calls({ role: "implementer" })).toHaveLength(1);
  });

  it("are there for the next agent, with the question and a person's answer", async () => {
    const { start, calls } = project([
      writesTest("a"),
      { ...writesCode("a", { call: 1 }), status: "blocked", notes: "Which a?" },
    ]);
    const blocked = await start();
    expect(blocked.reason).toBe("The implementer asks: Which a?");
    expect(await blocked.resume(["The first"])).toMatchObject({
      status: "completed",
      changed: ["src/a.js", "test/a.test.js"],
    });
    expect(calls({ wave: "I" })[1].prompt).toMatch(/Which a\?\s+The first[\s\S]*already in your folder/);
  });

  it("are verified after `partial` like any others", async () => {
    const { start, calls } = project([
      writesTest("a"),
      { ...writesCode("a", { attempt: 1 }, "half"), status: "partial" },
      { ...writesCode("a"), status: "partial" },
    ]);
    expect((await start()).status).toBe("completed");
    expect(calls({ wave: "I" })).toHaveLength(2);
  });
});
