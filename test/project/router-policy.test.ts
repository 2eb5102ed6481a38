import { expect, it } from "vitest";
import { loadProject } from "../../src/project/project.ts";

const load = (agents, config = "") =>
  loadProject(async () => new Map(Object.entries({ "AGENTS.md": agents, ".github/swarm.yml": config })));
const pinOf = async (...files) => (await load(...files)).config.value.persona_router.pin;
const BLOCK = "# Rules\n\n```yaml\npersona_router:\n  pin: dba\n```\n\nMore: text: here\n";

it.each([
  ["in a fence", BLOCK],
  ["with a BOM and CRLF", `\uFEFF${BLOCK.replaceAll("\n", "\r\n")}`],
  ["without a fence", "persona_router:\n  pin: dba\n\n## Next\nSome: more: text"],
  ["in a list item", "- Policy:\n  ~~~\n  persona_router:\n    # ours\n    pin: dba\n  other: 1\n  ~~~"],
  ["on one line", "```\npersona_router: { pin: dba }\n```"],
  ["as a list item", "- Be brief\n- persona_router: { pin: dba }\n  since we own a database\n- Be kind"],
  ["as a numbered item with a block", "1. persona_router:\n     pin: dba\n2. Be kind"],
  ["in backticks", "`persona_router: { pin: dba }`"],
  ["in backticks in a list", "* `persona_router: { pin: dba }`."],
  ["in bold", "**persona_router: { pin: dba }**"],
  ["in a quotation", "> ```yaml\n> persona_router:\n>   pin: dba\n> ```"],
  ["with no-break spaces", "persona_router:\n\u00a0\u00a0pin:\u00a0dba"],
  ["after an example of a comment", `Start a comment with \`<!--\`.\n${BLOCK}`],
  ["after one that is commented out", `<!--\npersona_router:\n  pin: qa\n-->\n${BLOCK}`],
])("the block of AGENTS.md is read %s", async (_how, text) => {
  expect(await pinOf(text)).toBe("dba");
});

it("the config's block replaces it whole, unless that is empty", async () => {
  expect(await pinOf(BLOCK, "persona_router: { ambiguity: ask }")).toBeUndefined();
  expect(await pinOf(BLOCK, "persona_router:\ncomment: risky")).toBe("dba");
});

it("a mention in a sentence is no block", async () => {
  expect((await load("See persona_router: it is in the config.")).roster.problems).toEqual([]);
});

it("a broken block stops the routing and leaves the config valid", async () => {
  const { config, roster } = await load(BLOCK.replace("pin", "pni"));
  expect(config.ok).toBe(true);
  expect(roster.routingProblem).toEqual({ file: "AGENTS.md", line: 5, message: expect.stringContaining("`pin`") });
});

it.each([
  "Never set `persona_router: { enabled: off }`.",
  "persona_router.enabled: off",
  "persona_router: off",
  "Persona-Router:\n  enabled: off",
  "persona_router:\nenabled: off",
  "## persona_router\n\n- enabled: off",
  '{ "persona_router": { "enabled": "off" } }',
])("%j is reported, and neither followed nor passed over", async (text) => {
  const { config, roster } = await load(`# Rules\n${text}`);
  expect(config.value.persona_router.enabled).toBe("auto");
  expect(roster.routingProblem).toEqual({ file: "AGENTS.md", line: 2, message: expect.stringContaining("no YAML") });
});

it.each([
  ["in UTF-16", Buffer.from(BLOCK, "utf16le").toString(), "Save it as UTF-8"],
  ["past the limit", { bytes: 300_000 }, "the limit is 256 kB"],
])("a file %s is reported, unless the config has the policy", async (_how, content, message) => {
  expect((await load(content)).roster.routingProblem.message).toContain(message);
  expect((await load(content, "persona_router: { pin: dba }")).roster.problems).toEqual([]);
});
