import { expect, it } from "vitest";
import { scratch, scratchRepository } from "../support/scratch.ts";

const BROKEN = {
  ".github/swarm.yml": "comment: sometimes",
  ".github/agents/dba/AGENT.md": "---\ndescription: [\n---\nYou tune queries.",
  ".github/swarm/recipes/solo.yml": "kind: [",
};

it("passes with no files at all", () => {
  expect(scratch().swarmgate(["validate"])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("the defaults apply"),
  });
});

it("lists what it loaded from the top of the working tree", () => {
  const { write, swarmgate } = scratchRepository();
  write({
    ".github/swarm.yaml": "comment: risky",
    ".github/agents/dba/AGENT.md": "---\nname: dba\ndescription: Tunes queries\n---\nYou tune queries.",
  });
  expect(JSON.parse(swarmgate(["validate", "--json"], { cwd: ".github/agents" }).stdout)).toEqual({
    valid: true,
    problems: [],
    config: ".github/swarm.yaml",
    recipes: expect.arrayContaining(["pair", "team", "full"]),
    personas: expect.arrayContaining(["dba", "planner"]),
  });
});

it("names every broken file, as text and as JSON", () => {
  const { write, swarmgate } = scratchRepository();
  write(BROKEN);
  const text = swarmgate(["validate"]);
  expect(
    text.stderr
      .trim()
      .split("\n")
      .map((line) => line.split(":")[0]),
  ).toEqual(Object.keys(BROKEN));
  const json = swarmgate(["validate", "--json"]);
  expect(JSON.parse(json.stdout)).toMatchObject({
    valid: false,
    problems: Object.keys(BROKEN).map((file) => ({ file })),
  });
  expect([text.status, json.status]).toEqual([2, 2]);
});

it.each([
  ["persona_router: { pin: desiner }", "Did you mean `designer`?"],
  ["run: { runner: command }", "names no program"],
  ["run: { command: [node, agent.mjs] }", "has no effect"],
  ["run: { verify: { test_files: vitest } }", "with `{files}`"],
  ["run: { models: { codng: opus } }", "Did you mean `coding`?"],
  ["run: { runner: { reveiw: codex } }", "Did you mean `review`?"],
])("passes %s with a warning", (config, warning) => {
  const { write, swarmgate } = scratch();
  write({ ".github/swarm.yml": config });
  expect(swarmgate(["validate"])).toMatchObject({ status: 0, stderr: expect.stringContaining(warning) });
});

it("has no warning for a runner and a model that are set by profile", () => {
  const { write, swarmgate } = scratch();
  write({ ".github/swarm.yml": "run: { runner: { qa: command }, command: [agent], models: { default: opus } }" });
  expect(swarmgate(["validate"])).toMatchObject({ status: 0, stderr: "" });
});

it("plan names a broken persona and goes on", () => {
  const { write, swarmgate } = scratchRepository();
  write({ ...BROKEN, ".github/swarm.yml": "" });
  expect(swarmgate(["plan"])).toMatchObject({
    status: 0,
    stderr: expect.stringContaining("Skipped .github/agents/dba/AGENT.md:"),
  });
});

it("warns of a row in OUTCOMES.md that cannot be read", () => {
  const repository = scratchRepository();
  repository.write({
    ".planning/memory/OUTCOMES.md": "| Date | Agent | Outcome |\n|---|---|---|\n| 24/12/2026 | designer | success |\n",
  });
  expect(repository.swarmgate(["validate"])).toMatchObject({
    status: 0,
    stderr: expect.stringContaining("OUTCOMES.md:3"),
  });
});
