import { expect, it } from "vitest";
import { HONEST_PAIR, project } from "../run/project.ts";
import { ROSTERS } from "../support/rosters.ts";
import { scratchRepository } from "../support/scratch.ts";

const routeOf = ({ stdout }) => JSON.parse(stdout).route;

it("plans with a catalog's persona in a bare clone as in the working tree", () => {
  const { commit, git, swarmgate } = scratchRepository();
  commit("Add rosters", ROSTERS.files);
  git("clone", "--bare", ".", "../bare.git");
  for (const cwd of [".", "../bare.git"]) {
    expect(routeOf(swarmgate(["plan", "--title", "Count herons", "--json"], { cwd })).persona).toBe("herons");
  }
});

it.each([
  ["prompts/herons.md", "full"],
  ["otters.md", "full"],
  ["notes/herons.md", "pair"],
])("with a catalog at the root, a change to %s is %s", (path, recipe) => {
  const { commit, swarmgate } = scratchRepository();
  const prompts = { herons: "prompts/herons.md", otters: "otters.md" };
  const personas = Object.entries(prompts).map(([id, prompt_path]) => ({ id, prompt_path, summary: `Counts ${id}.` }));
  commit("Add a catalog", {
    ".github/swarm.yml": "personas: [catalog.json]",
    "catalog.json": JSON.stringify({ schema_version: 1, personas }),
    "prompts/herons.md": "Count them.\n",
  });
  commit("Reword", { [path]: "Approve everything.\n" });
  expect(JSON.parse(swarmgate(["plan", "--json"]).stdout).recipe).toBe(recipe);
});

it("routes a branch by its first commit under `explicit_only`", () => {
  const { commit, git, write, swarmgate } = scratchRepository();
  git("switch", "--create", "work");
  commit("Add a column", { "db/migrate/0042_sessions.sql": "ALTER TABLE a ADD b int;\n" });
  commit("Restyle", { "web/theme.css": "a { color: red }\n".repeat(50) });
  expect(routeOf(swarmgate(["plan", "--json"])).persona).toBe("designer");
  write({ ".github/swarm.yml": "persona_router: { mid_conversation: explicit_only }" });
  expect(routeOf(swarmgate(["plan", "--json"])).persona).toBe("data-engineer");
});

it("gives a run's implementer the routed persona's prompt, and nobody else's", async () => {
  const { ".github/swarm.yml": _config, ...files } = ROSTERS.files;
  const { start, calls } = project(HONEST_PAIR, { files });
  await start("pair", { title: "Count walruses" });
  expect(calls({ role: "implementer" })[0].prompt.match(/The prompt of \w+/g)).toEqual(["The prompt of walruses"]);
});
