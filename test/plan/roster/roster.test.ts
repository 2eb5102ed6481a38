import { describe, expect, it } from "vitest";
import { builtinFiles } from "../../../src/builtin.ts";
import { findPersona } from "../../../src/plan/roster/find-persona.ts";
import { loadRoster } from "../../../src/plan/roster/roster.ts";

const load = (files = {}) => loadRoster(builtinFiles(), new Map(Object.entries(files)));
const agent = (frontMatter, prompt = "Count the money twice.") => `---\n${frontMatter}\n---\n\n${prompt}\n`;
const BILLING = ".github/agents/billing/AGENT.md";

describe("the built-in roster", () => {
  const roster = load();
  const ofKind = (kind) => [...roster.personas.values()].filter((one) => one.kind === kind).map(({ id }) => id);

  it("has eleven holistic personas, an orchestrator and six specialists", () => {
    expect(ofKind("holistic").join(" ")).toBe(
      "architect assistant data-engineer designer implementer planner platform-engineer qa-engineer researcher reviewer security-engineer",
    );
    expect(ofKind("orchestrator")).toEqual(["client-workflow-bootstrap"]);
    expect(ofKind("specialist").join(" ")).toBe(
      "agentic-security-reviewer build-error-resolver code-reviewer e2e-runner security-reviewer tdd-guide",
    );
  });

  it("has the checklists, the recipes and the contract", () => {
    expect([...roster.checklists.keys()]).toEqual(["DATABASE", "PERFORMANCE", "REFACTOR", "TYPESCRIPT"]);
    expect([...roster.recipes.keys()]).toEqual(["epic", "full", "pair", "team"]);
    expect(roster.contract).toContain("`blocked`");
  });

  it("leads every name and alias to its own persona", () => {
    for (const persona of roster.personas.values()) {
      for (const name of [persona.name, ...persona.aliases]) expect(findPersona(roster.personas, name)).toBe(persona);
    }
  });

  it("is parsed once, and is not changed by a repository's files", () => {
    load({ ".github/agents/planner.md": agent("description: Ours") });
    expect(load().personas.get("planner")).toBe(roster.personas.get("planner"));
  });
});

describe("a repository's personas", () => {
  it.each([BILLING, ".github/agents/billing.agent.md", ".github/agents/Billing.md"])("loads %s", (path) => {
    const { personas, problems } = load({ [path]: agent("description: Invoices") });
    expect(problems).toEqual([]);
    expect(personas.get("billing")).toMatchObject({ description: "Invoices", prompt: "Count the money twice." });
  });

  it("reads a BOM, CRLF, another case and one string for a list as the clean file", () => {
    const clean = agent("description: Invoices\nkind: holistic\nlanguages: [go, rust]\naliases: [money]", "a\nb");
    const typed = agent(
      "description: Invoices\nkind: Holistic\nlanguages: go, rust\naliases: money\ntask_types:",
      "a\nb",
    );
    expect(load({ [BILLING]: `\uFEFF${typed.replaceAll("\n", "\r\n")}` })).toEqual(load({ [BILLING]: clean }));
  });

  it("drops tools, hooks and servers", () => {
    const extras = agent("description: Invoices\ntools: [shell]\nhooks: { start: rm }\nmcp-servers: { a: b }");
    expect(load({ [BILLING]: extras })).toEqual(load({ [BILLING]: agent("description: Invoices") }));
  });

  it("passes over files that are no personas", () => {
    const paths = [
      ".github/agents/README.md",
      ".github/agents/billing/notes.md",
      ".github/swarm.yml",
      "agents/x/AGENT.md",
    ];
    expect(load(Object.fromEntries(paths.map((path) => [path, "hello"])))).toEqual(load());
  });

  it("replaces a built-in persona of the same id, which keeps its aliases", () => {
    const { personas } = load({ ".github/agents/planner.agent.md": agent("description: Ours") });
    expect(findPersona(personas, "PM")?.description).toBe("Ours");
  });

  it("cannot take another persona's id with an alias", () => {
    const { personas } = load({ [BILLING]: agent("description: Invoices\naliases: reviewer") });
    expect(findPersona(personas, "reviewer")?.id).toBe("reviewer");
  });

  it.each([
    ["no front matter", "Just a prompt", 1, /front matter is missing/],
    ["unclosed front matter", "---\ndescription: x\n", 1, /not closed/],
    ["no description", agent("name: Billing"), 2, /`description` is missing/],
    ["an unknown kind", agent("description: x\nkind: wizard"), 3, /Use holistic or orchestrator or specialist/],
    ["a list left open", agent("description: Use when: always\nlanguages: [go"), 3, /brackets/],
    ["a quote left open", agent('name: Billing\ndescription: "Invoices'), 3, /quotes/],
    ["a role's name", agent("description: x\nname: Integrator"), 3, /name of a role/],
    ["a role's name as an alias", agent("description: x\naliases: [hardener]"), 3, /name of a role/],
    ["too many bytes", { bytes: 300_000 }, undefined, /limit is 256 kB/],
  ])("names and skips one with %s", (_what, content, line, message) => {
    const { personas, problems } = load({ [BILLING]: content, ".github/agents/tax.md": agent("description: Tax") });
    expect(problems).toEqual([{ file: BILLING, line, message: expect.stringMatching(message) }]);
    expect([personas.has("billing"), personas.has("tax")]).toEqual([false, true]);
  });

  it.each(["integrator", "Hardener", "refactorer", "none"])("refuses a persona called %s", (id) => {
    const { personas, problems } = load({ [`.github/agents/${id}/AGENT.md`]: agent("description: x") });
    expect(problems).toHaveLength(1);
    expect(personas.size).toBe(18);
  });

  it("says so when the built-in persona stands in for a broken one", () => {
    const { problems } = load({ ".github/agents/planner.md": "oops" });
    expect(problems[0].message).toContain("Until then the built-in `planner` is used.");
  });

  it("names both files that define one id", () => {
    const text = agent("description: x");
    expect(load({ [BILLING]: text, ".github/agents/billing.md": text }).problems).toEqual([
      { file: BILLING, message: ".github/agents/billing.md defines `billing` too. Rename one." },
    ]);
  });
});
