import { describe, expect, it } from "vitest";
import { builtinFiles } from "../../../src/builtin.ts";
import { loadRoster } from "../../../src/plan/roster/roster.ts";
import { candidate, routingFor } from "./routing-for.ts";

const { personas, recipes } = loadRoster(builtinFiles(), new Map());
const routeOf = (title, options) => routingFor(title, options).route;
const policy = (persona_router) => ({ config: { persona_router } });
const sessions = {
  recipe: "full",
  files: { "src/auth/session.ts": 80, "db/migrate/0042_expiry.sql": 12, "test/session.test.ts": 300 },
  signals: { security: ["src/auth/session.ts"], migration: ["db/migrate/0042_expiry.sql"] },
};

describe("the owner of the main deliverable", () => {
  it("leads, and the other risk gets the lens", () => {
    expect(routeOf("Expire idle sessions", sessions)).toEqual({
      status: "chosen",
      persona: "security-engineer",
      lens: "data-engineer",
      reason: "the change is mainly about sessions",
      candidates: [],
    });
  });

  it("is found from the files when the title says nothing", () => {
    expect(routeOf("wip", sessions).persona).toBe("security-engineer");
  });

  it("is each built-in persona, for each of its primary signals", () => {
    for (const { id, primary_signals } of personas.values()) {
      for (const signal of primary_signals) expect([signal, routeOf(signal).persona]).toEqual([signal, id]);
    }
  });

  it.each([
    ["Add OAuth sign-in with tests", "security-engineer"],
    ["Add dark mode and update the tests", "designer"],
    ["Add CSV export, with unit tests", null],
    ["Add unit and integration tests for the exporter", "qa-engineer"],
    ["Fix SQL injection in search", "security-engineer"],
    ["Migrate to the new logger", null],
    ["Write the migration guide", null],
  ])("of %j is %s", (title, persona) => {
    expect(routeOf(title)).toMatchObject({ persona, status: persona ? "chosen" : "no_match" });
  });

  it("is QA when only tests change, whatever they are about", () => {
    expect(routeOf("Cover password expiry", { files: { "test/auth/session.test.ts": 40 } }).persona).toBe(
      "qa-engineer",
    );
  });

  it("is nobody for docs, and nothing is asked", () => {
    for (const title of ["Fix typo", "Explain authentication"]) {
      expect(routeOf(title, { files: { "docs/auth.md": 2 } })).toMatchObject({ status: "no_match", candidates: [] });
    }
  });

  it("is not QA because a fix says how it was tested", () => {
    const routing = routingFor("Skip empty cookies", { files: { "src/client.ts": 4 }, body: "New tests cover it." });
    expect(routing.score_export).toMatchObject({ task_type_detected: "general" });
    expect(candidate(routing, "qa-engineer")).toBeUndefined();
  });

  it("is about performance only if the title says so", () => {
    const cache = { files: { "src/cache.ts": 4 }, signals: { performance: ["src/cache.ts"] } };
    expect(routeOf("Fix the ref cleanup", cache).persona).toBeNull();
    expect(routeOf("perf: share one buffer", cache).persona).toBe("reviewer");
  });

  it("is not a side concern", () => {
    const files = { "src/export.ts": 200, "src/auth/scopes.ts": 2 };
    expect(routeOf("Add CSV export", { files, signals: { security: ["src/auth/scopes.ts"] } }).persona).toBeNull();
  });

  it.each([
    ["wip", "db/migrate/0042_sessions.sql", ["security", "migration"], "data-engineer", "security-engineer"],
    ["wip", ".github/workflows/test.yml", ["ci-infra"], "platform-engineer", null],
    ["Pin wheels", "benchmark/pyproject.toml", ["dependencies"], null, null],
    ["Tidy up [skip ci]", "src/a.ts", [], null, null],
  ])("of %j in %s goes by what the file is, not by what it is named after", (title, path, ids, persona, lens) => {
    const signals = Object.fromEntries(ids.map((id) => [id, [path]]));
    expect(routeOf(title, { files: { [path]: 5 }, signals })).toMatchObject({ persona, lens });
  });

  it("is the security engineer when a third of the lines bear on security", () => {
    const files = { "src/icons.ts": 10, "src/client.ts": 20 };
    expect(routeOf("Fix host lookup", { files, signals: { security: ["src/icons.ts"] } }).persona).toBe(
      "security-engineer",
    );
  });

  it("never changes a role's persona", () => {
    const labelled = routingFor("Expire idle sessions", { ...sessions, labels: ["persona:designer"] });
    expect(labelled.roles).toEqual(routingFor("Expire idle sessions", sessions).roles);
  });
});

describe("a repository's persona with only a description", () => {
  const agents = {
    "billing-expert": "description: Stripe invoices, refunds and proration",
    scribe: "description: Documentation that explains",
  };

  it.each([
    ["Round billing totals", {}, "billing-expert"],
    ["Show refunds on invoices", {}, "billing-expert"],
    ["Explain the flags", { "docs/flags.md": 30 }, "scribe"],
    ["Add a stripe to the logo", {}, null],
  ])("competes for %j", (title, files, persona) => {
    expect(routeOf(title, { agents, files }).persona).toBe(persona);
  });
});

describe("labels", () => {
  it.each(["persona:qa-engineer", "Persona : QA Engineer", "persona:TESTER"])("%j overrides the scores", (label) => {
    const { route, score_export } = routingFor("Expire idle sessions", { ...sessions, labels: [label] });
    expect(route).toMatchObject({ persona: "qa-engineer", lens: "security-engineer" });
    expect(score_export.recommendation_source).toBe("override");
    expect(score_export.candidates[0].agent_id).toBe("qa-engineer");
  });

  it("of two, the deliverable's owner leads in either order", () => {
    const labels = ["persona:designer", "persona:security-engineer"];
    for (const order of [labels, labels.toReversed()]) {
      expect(routeOf("wip", { ...sessions, labels: order })).toMatchObject({
        persona: "security-engineer",
        lens: "designer",
      });
    }
  });

  it("persona:none chooses nobody, even against a pin", () => {
    const route = routeOf("Sessions", { labels: ["persona:None"], ...policy({ pin: "designer" }) });
    expect(route).toMatchObject({ status: "none", persona: null, lens: null, candidates: [] });
  });

  it("an unknown name gets the nearest id, and does not score", () => {
    const { route, notes } = routingFor("Fix it", { labels: ["persona:security-enginer"] });
    expect(notes).toEqual([expect.stringContaining("Did you mean `security-engineer`?")]);
    expect(route.persona).toBeNull();
  });

  it("a name that resembles nothing gets no guess", () => {
    expect(routingFor("Fix it", { labels: ["persona:wizard"] }).notes).toEqual([
      "The label `persona:wizard` names no known persona. `swarmgate validate --json` lists them.",
    ]);
  });

  it("each of the epic's role names works as a label for the persona that fills it", () => {
    for (const { name, persona } of recipes.get("epic").roles) {
      expect(routeOf("wip", { labels: [`persona:${name}`] }).persona).toBe(persona);
    }
  });

  it("a broken persona is not replaced by another", () => {
    const route = routeOf("Sessions", { labels: ["persona:billing"], agents: { billing: "name: no description" } });
    expect(route).toMatchObject({ status: "unavailable", persona: null });
  });
});

describe("the policy", () => {
  it("forbid beats a label, and removes the persona from everything but the recipe's roles", () => {
    const routing = routingFor("Public API", { labels: ["persona:architect"], ...policy({ forbid: "Architect" }) });
    expect(routing.notes).toEqual([expect.stringContaining("`persona_router.forbid` lists `architect`")]);
    expect(candidate(routing, "architect")).toBeUndefined();
    expect([routing.route.persona, routing.route.lens, ...routing.team]).not.toContain("architect");
    expect(routing.roles.at(-1).persona).toBe("architect");
  });

  it("survives everyone being forbidden", () => {
    expect(routingFor("Sessions", policy({ forbid: [...personas.keys()] }))).toMatchObject({
      team: [],
      confidence: "LOW",
    });
  });

  it("pin beats ownership, and a label beats the pin", () => {
    expect(routeOf("Sessions", policy({ pin: "dba" })).persona).toBe("data-engineer");
    expect(routeOf("Sessions", { labels: ["persona:qa"], ...policy({ pin: "dba" }) }).persona).toBe("qa-engineer");
  });

  it("off keeps only labels", () => {
    const off = { ...sessions, ...policy({ enabled: "off" }) };
    expect(routeOf("Sessions", off).status).toBe("none");
    expect(routeOf("Sessions", { ...off, labels: ["persona:qa"] })).toMatchObject({
      persona: "qa-engineer",
      lens: null,
    });
  });

  it("settles a tie as `ambiguity` says", () => {
    const tie = (ambiguity) => routeOf("Dark mode and Docker", policy({ ambiguity }));
    expect(tie("ask").status).toBe("ambiguous");
    expect(tie("ask").candidates.toSorted()).toEqual(["designer", "platform-engineer"]);
    expect(tie("no_persona")).toMatchObject({ persona: null, candidates: [] });
    expect([tie("best_match").persona, tie("best_match").lens]).toEqual(tie("ask").candidates);
  });

  it("asks about a change that nobody owns only if `no_match` says so", () => {
    expect(routeOf("Add pagination")).toMatchObject({ status: "no_match", candidates: [] });
    expect(routeOf("Add pagination", policy({ no_match: "ask" })).candidates[0]).toBe("implementer");
  });

  it.each([{}, { "src/a.ts": 3 }])("on LOW chooses nobody and offers three divisions, with files %j", (files) => {
    const { persona, candidates } = routeOf("it is broken and I do not know why", { files });
    expect(persona).toBeNull();
    expect(new Set(candidates.map((id) => personas.get(id).division)).size).toBe(3);
  });
});
