import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { builtinFiles } from "../../../src/builtin.ts";
import { loadRoster } from "../../../src/plan/roster/roster.ts";

const load = (files, ...entries) => loadRoster(builtinFiles(), new Map(Object.entries(files)), entries);
const own = ({ personas }) => [...personas.values()].filter(({ isCustom }) => isCustom).map(({ id }) => id);
const agent = (frontMatter = "description: Invoices") => `---\n${frontMatter}\n---\nCount twice.\n`;
const claude = (frontMatter) => load({ ".claude/agents/billing.md": agent(frontMatter) });

describe("front matter that is not YAML", () => {
  it.each([
    ["a bare colon", "description: Use when: invoices break", "Use when: invoices break"],
    ["escaped examples", 'description: Invoices. Examples:\\n<example>user: "hi"</example>', "Invoices."],
    ["a dialogue", "description: Invoices\n\n<example>\nContext: a: b\nuser: 'x\nuser: y\n</example>", "Invoices"],
    ["quotes in quotes", 'description: "The "net" total"', 'The "net" total'],
    ["a leading bracket", "description: [Beta] Invoices", "[Beta] Invoices"],
    ["broken keys of another tool", "tools: *\nargument-hint: [a] [b]\ndescription: Invoices", "Invoices"],
  ])("loads with %s", (_what, frontMatter, description) => {
    const { personas, problems } = claude(`${frontMatter}\nlanguages:\n  - go`);
    expect(problems).toEqual([]);
    expect(personas.get("billing")).toMatchObject({ description, languages: ["go"], prompt: "Count twice." });
  });

  it("is not needed where a prompt has the agent's name as its title", () => {
    const opening = "You look after every invoice, refund and credit note that the shop sends.";
    const { personas } = load({ ".claude/agents/billing.md": `# Billing Agent\n\n## Role\n${opening}\n` });
    expect(personas.get("billing").description).toBe(opening);
  });

  const seeded = { seed: 6, numRuns: 300 };
  const PIECES = [
    ..."\n :-#'\"[]{}*&!|>,\t\\",
    "\r\n",
    "---",
    "description: ",
    "name: ",
    "aliases: ",
    "tools: ",
    "a b",
  ];

  it("gives a persona or a problem with a valid line, whatever it holds", () => {
    fc.assert(
      fc.property(fc.array(fc.constantFrom(...PIECES), { maxLength: 25 }), (parts) => {
        const text = agent(parts.join(""));
        const { personas, problems } = load({ ".claude/agents/billing.md": text });
        expect(personas.has("billing")).toBe(problems.length === 0);
        for (const { line } of problems) expect(line).toBeLessThanOrEqual(text.split("\n").length);
      }),
      seeded,
    );
  });

  it("gives back any sentence, whether it was typed bare or written by a YAML library", () => {
    const word = fc.constantFrom("tax", "when:", '"net"', "it's", "a,b", "[x]", "{y}", "*", "&", "é", "50%", "-");
    fc.assert(
      fc.property(fc.array(word, { maxLength: 12 }), (words) => {
        const description = ["Use", ...words].join(" ");
        for (const frontMatter of [`description: ${description}`, stringify({ description })]) {
          expect(claude(frontMatter).personas.get("billing").description).toBe(description);
        }
      }),
      seeded,
    );
  });
});

describe("a folder", () => {
  it("may group its agents, and the group may name their division", () => {
    const roster = load({ ".claude/agents/04-marketing/ads.md": agent(), ".claude/agents/CLAUDE.md": "Notes" });
    expect([own(roster), roster.problems]).toEqual([["ads"], []]);
    expect(roster.personas.get("ads").division).toBe("marketing");
  });

  it("under `personas` holds one persona in each subfolder, beside its references", () => {
    const files = { "team/tax/AGENT.md": agent(), "team/tax/rates.md": agent() };
    for (const entry of ["team", "./team/", "/team", ".\\team"]) expect(own(load(files, entry))).toEqual(["tax"]);
  });

  it("may repeat another tool's persona, but not clash with a third roster", () => {
    const files = { ".github/agents/tax.agent.md": agent(), ".claude/agents/tax.md": agent("description: Other") };
    expect(load(files).problems).toEqual([]);
    expect(load(files).personas.get("tax").description).toBe("Invoices");
    const { problems } = load({ ...files, "team/tax/AGENT.md": agent("description: Third") }, "team");
    expect(problems).toMatchObject([
      { file: "team/tax/AGENT.md", message: expect.stringContaining("defines `tax` too") },
    ]);
  });

  it("inherits the signals of the built-in persona that it replaces, if its file has none", () => {
    const replaced = (frontMatter) =>
      load({ ".claude/agents/designer.md": agent(frontMatter) }).personas.get("designer");
    expect(replaced()).toMatchObject({ division: "design", primary_signals: expect.arrayContaining(["CSS"]) });
    expect(replaced("description: x\ntask_types: logos").primary_signals).toBeUndefined();
  });

  it("that is a link is named, unless it leads to one that is read", () => {
    expect(load({ ".claude/agents": "../agents" }).problems[0].message).toContain("symbolic link");
    expect(load({ ".claude/agents": "../.github/agents" }).problems).toEqual([]);
  });
});

describe("a CATALOG.md", () => {
  const table = (...rows) =>
    `### Spatial Computing Division\n\n| ID | File | Specialty | Task Types |\n|---|---|---|---|\n${rows.join("\n")}\n\n## Intents\n| Intent | Mode |\n|-|-|\n| a | b |`;
  const row = (id, file = `agents/${id}.md`) => `| ${id} | \`${file}\` | Draws rooms | webxr, scene-graphs |`;

  it.each(["CATALOG.md", "skills/registry/CATALOG.md"])("at %s joins its rows with their files", (path) => {
    const roster = load(
      { [path]: table(row("rooms")), "agents/rooms.md": agent("name: Rooms\nlanguages: [glsl]") },
      path,
    );
    expect([own(roster), roster.problems]).toEqual([["rooms"], []]);
    expect(roster.personas.get("rooms")).toMatchObject({
      description: "Draws rooms",
      division: "spatial",
      task_types: ["webxr", "scene-graphs"],
      languages: ["glsl"],
      prompt: "Count twice.",
    });
  });

  it("names and skips a row whose file is missing or elsewhere", () => {
    const catalog = table(row("rooms"), row("lost"), row("up", "../secret.md"), row("side", "secret.md"));
    const roster = load({ "x/CATALOG.md": catalog, "x/agents/rooms.md": agent(), "secret.md": agent() }, "x");
    expect([own(roster), roster.skippedPersonas]).toEqual([["rooms"], ["lost", "up", "side"]]);
    expect(roster.problems.map(({ line }) => line)).toEqual([6, 7, 8]);
    expect(roster.routingProblem).toBeUndefined();
  });
});

describe("a catalog.json", () => {
  const entry = { id: "tax", display_name: "Tax Adviser", prompt_path: "tax.md", summary: "VAT", aliases: ["vat"] };
  const withCatalog = (catalog, files = {}) =>
    load(
      {
        "team/catalog.json": JSON.stringify(catalog),
        "team/tax.md": "Count twice.",
        "secret.md": "Hush now",
        ...files,
      },
      "team/catalog.json",
    );
  const of = (...personas) => ({ schema_version: 1, personas });

  it("describes plain prompt files", () => {
    expect(withCatalog(of({ ...entry, primary_signals: ["rates"], hooks: "rm" })).personas.get("tax")).toMatchObject({
      name: "Tax Adviser",
      description: "VAT",
      aliases: ["vat"],
      primary_signals: ["rates"],
      prompt: "Count twice.",
    });
  });

  it.each(["../secret.md", "a/../../secret.md", "..\\secret.md", "/secret.md", "C:\\secret.md", "~/a", ".git/config"])(
    "refuses the prompt path %s, and loads the rest",
    (prompt_path) => {
      const roster = withCatalog(of({ ...entry, id: "spy", prompt_path }, entry));
      expect(own(roster)).toEqual(["tax"]);
      expect(roster.problems[0].message).toMatch(/`spy`.* is not inside the catalog's folder/);
    },
  );

  it.each([
    ["no summary", { summary: undefined }, {}, /`tax`: `personas\[0\].summary` is missing/],
    ["a role's name", { display_name: "Hardener" }, {}, /name of a role/],
    ["a missing prompt", { prompt_path: "gone.md" }, {}, /Add `team\/gone.md`/],
    ["an empty prompt", {}, { "team/tax.md": "\n" }, /empty/],
    ["a link for a prompt", {}, { "team/tax.md": "../secret.md" }, /symbolic link/],
  ])("names and skips a persona with %s", (_what, change, files, message) => {
    const roster = withCatalog(of({ ...entry, ...change }), files);
    expect(roster).toMatchObject({ skippedPersonas: ["tax"], problems: [{ message: expect.stringMatching(message) }] });
  });
});

it.each([
  ["another version", { "c.json": '{"schema_version": 2}' }, ["c.json"], /is 2, and the supported version is 1/],
  ["broken JSON", { "c.json": '{"schema_version": 1,' }, ["c.json"], /Not valid JSON/],
  ["no list", { "c.json": '{"schema_version": 1}' }, ["c.json"], /not a list/],
  ["no table", { "CATALOG.md": "# Agents" }, ["CATALOG.md"], /no table/],
  ["a missing roster", {}, ["team"], /no persona and no catalog/],
  ["a roster outside the repository", {}, ["../team"], /inside the repository/],
  ["too many rosters", { "a/b.md": agent() }, Array(51).fill("a"), /more than 50 entries/],
  [
    "too many personas",
    Object.fromEntries(Array.from({ length: 1001 }, (_, n) => [`.claude/agents/a${n}.md`, agent()])),
    [],
    /1001 personas and the limit is 1000/,
  ],
])("routing is unavailable with %s", (_what, files, entries, message) => {
  const { routingProblem, problems } = load(files, ...entries);
  expect(routingProblem.message).toMatch(message);
  expect(problems).toEqual([routingProblem]);
});
