import { describe, expect, it, vi } from "vitest";
import { routingFor } from "./routing-for.ts";

const zookeeper = (more) => `description: x\nprimary_signals: [penguins, ${more}]`;
const agents = { "day-keeper": zookeeper("feeding"), "night-keeper": zookeeper("roosting") };
const files = { "zoo/pool/count.ts": 9 };
const record = (agent) => Array(3).fill({ agent, outcome: "success", task_type: "general", date: new Date(0) });

const fakeDocuments = (texts) =>
  vi.fn(
    (paths) =>
      new Map(Object.entries(texts).filter(([file]) => paths.some((path) => `${file}/`.startsWith(`${path}/`)))),
  );
const routeOf = (texts, options = {}, title = "Count penguins") =>
  routingFor(title, { agents, files, documents: fakeDocuments(texts), ...options }).route;

describe("two equally strong matches", () => {
  it("stay ambiguous when nothing tells them apart", () => {
    expect(routeOf({ "README.md": "All about penguins." })).toMatchObject({
      status: "ambiguous",
      candidates: ["day-keeper", "night-keeper"],
    });
  });

  const ORDER = [
    ["zoo/pool/AGENTS.md", "zoo/pool/AGENTS.md"],
    ["zoo/AGENTS.md", "zoo/AGENTS.md"],
    ["AGENTS.md", "AGENTS.md"],
    ["CLAUDE.md", "CLAUDE.md"],
    ["README.md", "README.md"],
    ["docs/adr/0001.md", "the decision records"],
    ["ARCHITECTURE.md", "the architecture documents"],
    [".specs/features/pool/spec.md", ".specs"],
  ];
  it.each(ORDER.map((row, at) => [...row, at]))("are settled by %s before all that follow it", (path, name, at) => {
    const later = Object.fromEntries(ORDER.slice(at + 1).map(([file]) => [file, "# Feeding"]));
    expect(routeOf({ ...later, [path]: "# Roosting" })).toMatchObject({
      persona: "night-keeper",
      lens: "day-keeper",
      reason: `the change is mainly about penguins, and its subject leads in ${name}`,
    });
  });

  it("go to the one that a document names, whatever its subjects", () => {
    expect(routeOf({ "AGENTS.md": "Feeding is daily. Ask the Night Keeper." }).reason).toBe(
      "the change is mainly about penguins, and it is named in AGENTS.md",
    );
  });

  it.each([
    ["a denial", { "AGENTS.md": "Never use night-keeper." }],
    ["a list of both", { "AGENTS.md": "- day-keeper\n- night-keeper" }],
    ["comments and code", { "AGENTS.md": "<!-- night-keeper -->\n```\nroosting\n```" }],
    ["the body of a decision record", { "docs/adr/1.md": "# Pools\nRoosting matters." }],
    ["the far end of the README", { "README.md": `${"Hello there. ".repeat(200)}Roosting.` }],
    ["another folder's instructions", { "shop/AGENTS.md": "night-keeper" }],
    ["a file that is too large", { "AGENTS.md": { bytes: 1e6 } }],
  ])("are not settled by %s", (_what, texts) => {
    expect(routeOf(texts).status).toBe("ambiguous");
  });

  it("go to the better record before any document is read", () => {
    const documents = fakeDocuments({ "AGENTS.md": "day-keeper" });
    expect(routeOf({}, { documents, outcomes: record("night-keeper") }).persona).toBe("night-keeper");
    expect(documents).not.toHaveBeenCalled();
  });

  it("go to the catalog's signals last", () => {
    const body = "It is for roosting.";
    expect(routeOf({}, { body }).persona).toBe("night-keeper");
    expect(routeOf({ "README.md": "Feeding" }, { body }).persona).toBe("day-keeper");
  });

  it("are settled by evidence under `no_persona` too", () => {
    const config = { persona_router: { ambiguity: "no_persona" } };
    expect(routeOf({ "CLAUDE.md": "night-keeper" }, { config }).persona).toBe("night-keeper");
  });

  it("under `best_match` go by ownership, then documents, then memory", () => {
    const options = { config: { persona_router: { ambiguity: "best_match" } }, outcomes: record("night-keeper") };
    const texts = { "AGENTS.md": "day-keeper" };
    expect(routeOf({}, options).persona).toBe("night-keeper");
    expect(routeOf(texts, options).persona).toBe("day-keeper");
    const edge = { ...files, "zoo/roosting.ts": 1 };
    expect(routeOf(texts, { ...options, outcomes: [], files: edge }).persona).toBe("night-keeper");
  });
});

describe("documents", () => {
  it.each([
    ["a clear owner", "Feeding times", {}],
    ["a label", "Count penguins", { labels: ["persona:day-keeper"] }],
    ["a pin", "Count penguins", { config: { persona_router: { pin: "day-keeper" } } }],
    ["routing that is off", "Count penguins", { config: { persona_router: { enabled: "off" } } }],
    ["vague text", "Fix it", {}],
    ["an everyday change", "Add pagination", {}],
  ])("are not read for %s", (_what, title, options) => {
    const documents = fakeDocuments({});
    routeOf({}, { ...options, documents }, title);
    expect(documents).not.toHaveBeenCalled();
  });

  it("are read no further than the one that decides", () => {
    const documents = fakeDocuments({ "README.md": "Roosting" });
    routeOf({}, { documents });
    expect(documents.mock.calls.flat(2)).not.toContain("docs/adr");
  });

  it("are not looked for above the repository", () => {
    const documents = fakeDocuments({});
    routeOf({}, { documents, files: { "../../x/a.ts": 1 } });
    expect(documents.mock.calls.flat(2).join()).not.toContain("..");
  });

  it("never overrule the owner, and neither does memory", () => {
    const route = routeOf({ "AGENTS.md": "night-keeper" }, { outcomes: record("night-keeper") }, "Feeding times");
    expect(route.persona).toBe("day-keeper");
  });

  it("give a change without an owner to the only persona that they name, if it bears on the change", () => {
    const texts = { "zoo/AGENTS.md": "Work here goes to night-keeper." };
    expect(routeOf(texts, { body: "For roosting." }, "Round up").reason).toBe("it is named in zoo/AGENTS.md");
    expect(routeOf(texts, { body: "For feeding." }, "Round up").persona).toBeNull();
  });
});

describe("mid_conversation", () => {
  const firstCommit = { kind: "diff", title: "Feeding times", body: "", labels: [], files: [], truncated: false };
  const after = (mid_conversation, labels = []) =>
    routeOf({}, { firstCommit, labels, config: { persona_router: { mid_conversation } } }, "Roosting times").persona;

  it("`task_change` follows the whole change", () => expect(after("task_change")).toBe("night-keeper"));
  it("`explicit_only` keeps to the first commit", () => expect(after("explicit_only", ["docker"])).toBe("day-keeper"));
  it("`explicit_only` is moved by a label", () =>
    expect(after("explicit_only", ["persona:dba"])).toBe("data-engineer"));
});
