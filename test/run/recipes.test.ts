import { expect, it } from "vitest";
import {
  code,
  finds,
  HONEST_PAIR,
  honestTeam,
  honestWork,
  plans,
  project,
  recipe,
  tasksFor,
  testOf,
} from "./project.ts";

const BUILDER = { persona: "implementer", policy: "writer", model_profile: "coding", produces: ["commit"] };

it("runs pair: tests, code, review and integration", async () => {
  const { start, roles, calls } = project([...HONEST_PAIR, finds({ role: "reviewer" }, "src/a.js", false)]);
  const run = await start();
  expect(roles()).toEqual(["tester", "implementer", "reviewer", "integrator"]);
  expect(calls().map(({ persona }) => persona)).toEqual(["tdd-guide", "implementer", "reviewer", "architect"]);
  expect(run).toMatchObject({ status: "completed", red: "seen", changed: ["src/a.js", "test/a.test.js"] });
  expect(run.summary).toContain("On the final commit: tests passed.");
  expect(run.summary).toContain("It is wrong. (reviewer, note)");
});

it("gives each of a team's agents its own task alone, and one agent at a time in sequential mode", async () => {
  const script = honestTeam("a", "b").map((entry) => ({ ...entry, sleep: entry.when.wave ? 200 : 0 }));
  const { start, calls } = project(script, { run: { mode: "sequential" } });
  const run = await start("team");
  expect(run.waves.map(({ id, tasks }) => `${id}:${tasks.length}`)).toEqual(["T:2", "I:2"]);
  const [a, b] = calls({ wave: "I" });
  expect(a.prompt).toContain("node scripts/test.js test/a.test.js");
  expect(a.prompt).not.toMatch(/b\.js|b\.test|build b/);
  expect(b.began - a.began).toBeGreaterThanOrEqual(200);
  expect(run.summary).toContain("The checkers found nothing.");
});

it("runs full with a designer, a refactorer, a hardener and QA, and verifies what each writes", async () => {
  const page = "src/components/Login.tsx";
  const [test, build] = tasksFor("a");
  const { start, roles, calls } = project([
    plans([test, { ...build, files: ["src/a.js", page] }]),
    { when: { title: "build a" }, write: { "src/a.js": code("a"), [page]: "export const Login = () => <form />;\n" } },
    ...honestWork("a"),
    { when: { role: "designer" }, write: { "src/components/login.css": "form { margin: 0 }\n" } },
    { when: { role: "refactorer", attempt: 1 }, write: { "src/a.js": code("broken") } },
    { when: { role: "refactorer" }, write: { "src/a.js": `// Tidy.\n${code("a")}` } },
    { when: { role: "hardener", attempt: 1 }, write: { "src/old.js": `// Hard.\n${code("old")}` } },
    { when: { role: "qa", attempt: 1 }, write: { "test/a.test.js": testOf("old") } },
    { when: { role: "qa" }, write: { "test/more.test.js": testOf("a") } },
  ]);
  const run = await start("full", { title: "Fix the authentication bypass in the login form" });
  expect(roles().join(" ")).toBe(
    "planner tester implementer designer refactorer refactorer hardener hardener qa qa architect",
  );
  expect(calls({ role: "hardener" })[1]).toMatchObject({
    persona: "security-reviewer",
    prompt: expect.stringContaining("src/old.js is not among your files"),
  });
  expect(calls({ role: "qa" })[1].prompt).toContain("you may only add tests");
  expect(run.changed).toEqual(["src/a.js", page, "src/components/login.css", "test/a.test.js", "test/more.test.js"]);
  expect(await run.read("src/a.js")).toBe(`// Tidy.\n${code("a")}`);
});

it("runs epic from the brief to the validator's report, a story after those that it builds on", async () => {
  const stories = [
    { id: "S1", title: "First", acceptance: ["a is a"] },
    { id: "S2", title: "Second", depends_on: ["S1"] },
  ];
  const { start, roles, calls } = project([
    { when: { role: ["ANALYST", "PM", "UX_DESIGNER"] }, result: { document: "Some prose" } },
    { when: { role: "ARCHITECT" }, result: { document: "Two modules" } },
    { when: { role: "SM" }, result: { stories } },
    plans(tasksFor("a"), { role: "PLANNER", title: "S1 First" }),
    plans(tasksFor("b"), { role: "PLANNER", title: "S2 Second" }),
    { when: { role: "IMPLEMENTER", title: "build b" }, status: "failed" },
    ...honestWork("a", "b"),
    { when: { role: "VALIDATOR" }, notes: "a is a: met" },
  ]);
  const planned = await start("epic", { planApproved: false });
  expect(planned.status).toBe("awaiting_plan_approval");
  expect(planned.waves.map(({ tasks }) => tasks)).toEqual([["S1/test a", "S2/test b"], ["S1/build a"], ["S2/build b"]]);
  expect(calls({ role: "SM" })[0].prompt).toContain("Two modules");

  const run = await planned.resume([], true);
  expect(run).toMatchObject({ status: "completed", recipe: "epic" });
  expect(roles().slice(3).join(" ")).toBe(
    "ARCHITECT SM PLANNER PLANNER TESTER TESTER IMPLEMENTER IMPLEMENTER IMPLEMENTER IMPLEMENTER FIXER REVIEWER REVIEWER VALIDATOR",
  );
  expect(calls({ title: "build a" })[0].prompt).toContain("of story S1");
  expect(run.summary).toMatch(/Document: validation-report[\s\S]*a is a: met/);
});

it("runs a repository's own recipe, whatever its roles, documents and tasks are called", async () => {
  const reader = { persona: "planner", policy: "read-only", model_profile: "planning" };
  const [test, build] = tasksFor("a");
  const { start, roles } = project(
    [
      { when: { role: "valueOf" }, result: { document: "Notes" } },
      plans([
        { ...test, id: "__proto__" },
        { ...build, id: "constructor", depends_on: ["__proto__"] },
      ]),
      ...honestWork("a"),
      finds({ role: "constructor", call: 1 }),
      { when: { title: "Address the findings" }, write: { "src/a.js": `// Better.\n${code("a")}` } },
    ],
    {
      files: recipe("mine", {
        valueOf: { ...reader, produces: ["constructor"] },
        planner: { ...reader, consumes: ["constructor"], produces: ["plan"] },
        toString: { ...BUILDER, consumes: ["plan"] },
        constructor: { persona: "reviewer", policy: "reviewer-writer", model_profile: "review", consumes: ["commit"] },
      }),
    },
  );
  const run = await start("mine");
  expect(roles()).toEqual(["valueOf", "planner", "tester", "toString", "constructor", "toString", "constructor"]);
  expect(run.status).toBe("completed");
  expect([run.documents, run.roundTrips].map(Object.entries)).toEqual([
    [["constructor", "Notes"]],
    [["constructor", 1]],
  ]);
  expect(run.spent.roles.constructor.tokens).toBe(2000);
});

it("stops at a role's own budget, and does not speak of checkers that a recipe lacks", async () => {
  const files = recipe("lone", { builder: BUILDER }, { budget: { per_role: { builder: { max_tokens: 1000 } } } });
  const { start } = project([{ when: { wave: "I", call: 1 }, status: "failed" }, ...HONEST_PAIR], { files });
  const stopped = await start("lone");
  expect(stopped).toMatchObject({
    status: "budget_exhausted",
    reason: "The builder's budget of 1,000 tokens is spent.",
  });
  const run = await stopped.resume();
  expect(run.status).toBe("completed");
  expect(run.summary).toContain("No checker has seen this work.");
});

it("reviews a change with read-only checkers, and runs nothing of the project", async () => {
  const { start, calls, git, commit, home, configure } = project([
    { when: { role: "reviewer", attempt: 1 }, write: { "src/a.js": "edited" } },
    finds({ role: "reviewer" }, "$FOLDER/src/a.js"),
  ]);
  const base = git("rev-parse", "HEAD");
  const lockfile = '"entry": 1,\n'.repeat(20_000);
  commit("Add a", { "package-lock.json": lockfile, "src/a.js": code("under review"), "yarn.lock": lockfile });
  configure({ setup: `touch ${home}/work/ran`, verify: { test: `touch ${home}/work/ran` } });
  const run = await start("team", { purpose: "review", base });
  expect(calls().map(({ role, policy }) => `${role} ${policy}`)).toEqual([
    "reviewer read-only",
    "reviewer read-only",
    "architect read-only",
  ]);
  expect(calls()[0].prompt).toContain("under review");
  expect(run).toMatchObject({ status: "completed", changed: [], findings: [{ file: "src/a.js", blocking: true }] });
  expect(run.summary).not.toContain("passed");
  expect(git("ls-files", "--others")).toBe("");
});

it("fixes a change whose suite is red with no planner, and takes that red for no new test's", async () => {
  const { start, roles } = project(
    [{ when: { wave: "T" }, write: { "test/more.test.js": testOf("old") } }, ...HONEST_PAIR],
    { files: { "test/a.test.js": testOf("a") }, run: { verify: { test: "node scripts/test.js test/*.test.js" } } },
  );
  const run = await start("team", { purpose: "fix" });
  expect(roles()).toEqual(["tester", "implementer", "reviewer", "architect"]);
  expect(run).toMatchObject({ status: "completed", verification: { tests: "passed" } });
  expect(run.summary).toContain("No new test was seen to fail without this fix.");
  expect(run.summary).not.toContain("without the change");
});

it("completes a fix that only corrects a test", async () => {
  const { start } = project([{ when: { wave: "T" }, write: { "test/old.test.js": testOf("old") } }], {
    files: { "test/old.test.js": testOf("old", "a typo") },
  });
  expect(await start("pair", { purpose: "fix" })).toMatchObject({
    status: "completed",
    changedTests: ["test/old.test.js"],
  });
});
