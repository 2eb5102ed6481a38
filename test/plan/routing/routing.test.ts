import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { candidate, routingFor } from "./routing-for.ts";

describe("the recommended team", () => {
  it("has two for one domain, three for a feature and four across domains", () => {
    expect(routingFor("Fix session expiry").team).toEqual(["security-engineer", "tdd-guide"]);
    expect(routingFor("Add OAuth").team).toEqual(["security-engineer", "implementer", "tdd-guide"]);
    expect(routingFor("Add OAuth and password buttons").team).toEqual([
      "security-engineer",
      "tdd-guide",
      "planner",
      "designer",
    ]);
  });

  it("stays at two for a style fix and for a dependency bump", () => {
    expect(routingFor("Fix the gap", { files: { "app.css": 2 }, signals: { ui: ["app.css"] } }).team).toEqual([
      "designer",
      "tdd-guide",
    ]);
    expect(routingFor("build(deps): bump zod", { files: { "package.json": 1 } }).team).toHaveLength(2);
  });

  it("marks additions as mandatory, and keeps them against any boost", () => {
    const outcomes = Array(9).fill({
      agent: "security-reviewer",
      outcome: "success",
      task_type: "security-audit",
      date: new Date(0),
    });
    const routing = routingFor("Fix a security hole in sessions", { outcomes });
    expect(routing.team).toEqual(["security-engineer", "tdd-guide"]);
    expect(candidate(routing, "tdd-guide").recommendation_source).toBe("mandatory");
    expect(candidate(routing, "security-engineer")).not.toHaveProperty("recommendation_source");
  });

  it("adds no tester to docs, or where one is there on merit", () => {
    expect(routingFor("Fix typo", { files: { "README.md": 1 } }).team).not.toContain("tdd-guide");
    expect(routingFor("Fix flaky tests").team).toEqual(["qa-engineer", expect.any(String)]);
  });

  it("has no tester for a workflow, and nobody who shares only a passing word", () => {
    expect(routingFor("Pin CI", { files: { ".github/workflows/a.yml": 1 } }).team).not.toContain("tdd-guide");
    expect(routingFor("Trim the prompt", { files: { "src/a.py": 1 } }).team).toEqual(["implementer", "tdd-guide"]);
  });

  it("has two to four different members for any text, and the routing is plain data", () => {
    const word = fc.oneof(fc.string(), fc.constantFrom("add", "ui", "sql", "tests", "roadmap", "seo", "constructor"));
    fc.assert(
      fc.property(fc.array(word), fc.array(word), (title, labels) => {
        const routing = routingFor(title.join(" "), { labels: labels.map((name) => `persona:${name}`) });
        expect([2, 3, 4]).toContain(new Set(routing.team).size);
        expect(JSON.parse(JSON.stringify(routing))).toStrictEqual(routing);
      }),
      { seed: 6 },
    );
  });
});

it.each([
  ["Fix the slow crash", "build", "execution"],
  ["Audit the login", "review", "check"],
  ["Reduce latency", "optimize", "execution"],
  ["Why does the build hang?", "diagnose", "planning"],
  ["Release 2.0", "launch", "execution"],
])("the objective of %j is %s", (title, objective, model_tier) => {
  expect(routingFor(title)).toMatchObject({ objective, score_export: { model_tier } });
});

describe("constraints", () => {
  const constraints = (body) => routingFor("Export", { body }).constraints;

  it("are quoted with their kind", () => {
    expect(
      constraints("It must not break on Windows. Has to run on Node 20.\n- No new dependencies\n- Due Friday"),
    ).toEqual([
      "Platform: It must not break on Windows",
      "Runtime: Has to run on Node 20",
      "Dependencies: No new dependencies",
      "Deadline: Due Friday",
    ]);
  });

  it.each([
    "It crashes only on Windows with Node 20.",
    "Adds a new dependency.",
    "The call fails with deadline exceeded.",
    "The browser shows a read-only field.",
    "<!-- It must run on Linux -->",
  ])("are not found in %j", (body) => {
    expect(constraints(body)).toEqual([]);
  });
});
