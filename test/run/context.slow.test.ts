import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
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
  VERIFY,
  writesCode,
  writesTest,
} from "./project.ts";

it("gives every agent the request, the repository's rules, the verify commands and the notes so far", async () => {
  const [plan, test, build] = honestTeam("a");
  const { start, calls } = project(
    [{ ...plan, notes: "Mind the cache" }, test, { ...build, write: { ...build.write, "AGENTS.md": "Rewritten\n" } }],
    {
      files: {
        "AGENTS.md": "Use tabs\n",
        "CLAUDE.md": "No classes\n",
        "src/AGENTS.md": "Export one thing\n",
        "web/AGENTS.md": "No inline styles\n",
      },
      run: { verify: { ...VERIFY, lint: "true lint", build: "true build" } },
    },
  );
  await start("team", { request: { title: "Add a", body: "It is for the invoice.", labels: [], notes: [] } });
  expect(calls()).toHaveLength(5);
  for (const { prompt } of calls())
    expect(prompt).toMatch(/for the invoice[\s\S]*Use tabs[\s\S]*No classes[\s\S]*true build[\s\S]*true lint/);
  for (const { prompt } of calls().slice(1)) expect(prompt).toContain("planner: Mind the cache");
  const [{ prompt }] = calls({ wave: "I" });
  expect(prompt).toMatch(/Export one thing[\s\S]*Their output[\s\S]*Cannot find module/);
  expect(prompt).not.toContain("No inline styles");
});

it("loses nothing that agents say, and keeps their scratch files off the branch", async () => {
  const litter = { "repro.js": "1", "output.txt": "2", "src/a.js.bak": "3" };
  const { cli, calls, git, root } = project([
    writesTest("a"),
    { ...writesCode("a"), write: { "src/a.js": code("a"), ...litter }, status: "partial", notes: "README not done" },
    { when: { role: "integrator" }, notes: `Deploy the worker first.\nghp_${"a1".repeat(18)}\nThen the web.` },
  ]);
  const { json } = await cli(["--title", "Add a", "--json"]);
  expect(json).toMatchObject({
    status: "completed",
    partial: true,
    notes: [{ role: "implementer", text: "README not done", partial: true }, { role: "integrator" }],
  });
  expect(json.left_out.map(({ path }) => path).sort()).toEqual(Object.keys(litter).sort());
  expect(git("diff", "--name-only", "main", json.branch)).toBe("src/a.js\ntest/a.test.js");
  expect(calls({ role: "reviewer" })[0].prompt).toContain("implementer (did only part of its job): README not done");

  const folder = join(root, ".git/swarmgate/runs", json.run_id);
  const read = (path: string) => readFileSync(join(folder, path), "utf8");
  expect(read("summary.md")).toMatch(
    /^The implementer did only part of its job: README not done[\s\S]*repro\.js[\s\S]*Deploy the worker first/,
  );
  expect(readdirSync(join(folder, "turns"))).toHaveLength(8);
  expect(read("turns/002-implementer.prompt.md").trim()).toBe(calls()[1].prompt);
  expect(read("turns/004-integrator.answer.json")).toMatch(/secret was removed\]\\nThen the web/);
});

it("shows terminal escapes in an agent's question as text", async () => {
  const run = await project([{ when: {}, status: "blocked", notes: "Which?\n\u001b[2J\u001b]0;x\u0007" }]).start();
  expect(run.summary).toContain("\\u{1b}[2J");
  expect(run.summary).not.toContain("\u001b");
});

describe("a recipe's own roles", () => {
  const reader = { persona: "architect", policy: "read-only" };
  const builder = { persona: "implementer", policy: "writer", produces: ["commit"] };

  it("send a blocked plan back to the planner, and edit nothing before approval", async () => {
    const { start, roles, calls } = project(
      [
        plans(tasksFor("b"), { prompt: "It is wrong" }),
        plans(tasksFor("a")),
        { ...finds({ role: "critic", call: 1 }), write: { "src/old.js": "edited" } },
        finds({ role: "critic", call: 2 }),
        ...honestWork("a", "b"),
      ],
      {
        files: recipe("careful", {
          planner: { ...reader, produces: ["plan"] },
          critic: { persona: "reviewer", policy: "reviewer-writer", consumes: ["plan"], produces: ["plan-review"] },
          implementer: { ...builder, consumes: ["plan-review"] },
        }),
      },
    );
    const waiting = await start("careful", { planApproved: false });
    expect(waiting).toMatchObject({ status: "awaiting_plan_approval", changed: [] });
    expect(roles().join(" ")).toBe("planner critic critic planner critic");
    expect(calls({ role: "critic" })[0].prompt).toContain("test a (test/a.test.js)");
    const run = await waiting.resume([], true);
    expect(run).toMatchObject({ status: "completed", changed: ["src/b.js", "test/b.test.js"] });
    expect(run.summary).toContain("No checker has seen this work.");
  });

  it("wait for approval before a writer that comes ahead of the builder", async () => {
    const scaffolder = { persona: "designer", policy: "writer", duty: "document", produces: ["sketch"] };
    const { start, calls } = project(
      [{ when: { role: "scaffolder" }, write: { "a.md": "# A\n" }, notes: "Two columns" }, ...HONEST_PAIR],
      {
        files: recipe("early", { scaffolder, implementer: { ...builder, consumes: ["sketch"] } }),
      },
    );
    const waiting = await start("early", { planApproved: false });
    expect([waiting.status, calls()]).toEqual(["awaiting_plan_approval", []]);
    expect((await waiting.resume([], true)).changed).toContain("a.md");
    expect(calls({ wave: "I" })[0].prompt).toMatch(/## sketch\s+```text\nTwo columns/);
  });

  it("hand a document to the tester and the builder that consume it", async () => {
    const { start, calls } = project(
      [{ when: { role: "architect" }, result: { document: "Use a ring buffer" } }, ...HONEST_PAIR],
      {
        files: recipe("designed", {
          architect: { ...reader, produces: ["design"] },
          implementer: { ...builder, consumes: ["design"] },
        }),
      },
    );
    await start("designed");
    expect(calls().map(({ role, prompt }) => [role, prompt.includes("Use a ring buffer")])).toEqual([
      ["architect", false],
      ["tester", true],
      ["implementer", true],
    ]);
  });
});

it("calls work partial until its files change, whatever a later try answers", async () => {
  const write = { "src/a.js": code("a"), "test/a.test.js": "" };
  const { start } = project([
    writesTest("a"),
    { ...writesCode("a", { attempt: 1 }), write, status: "partial", notes: "README not done" },
  ]);
  const run = await start();
  expect(run.status).toBe("completed");
  expect(run.notes).toContainEqual(expect.objectContaining({ text: "README not done", partial: true }));
});

it("keeps a checker's note that it did only part of the review, without the token in it", async () => {
  const notes = `No time for the rest.\nghp_${"aB3x".repeat(9)}`;
  const run = await project([...HONEST_PAIR, { when: { role: "reviewer" }, status: "partial", notes }]).start();
  expect(run.status).toBe("completed");
  expect(run.summary).toContain("No time for the rest");
  expect(run.summary).not.toContain("aB3x");
});
