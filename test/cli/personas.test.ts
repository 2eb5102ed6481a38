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
