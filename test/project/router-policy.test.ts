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
