import { expect, it } from "vitest";
import { builtinFiles } from "../../../src/builtin.ts";
import { recipeWarnings } from "../../../src/plan/roster/recipe-warnings.ts";
import { loadRoster } from "../../../src/plan/roster/roster.ts";

const builder = { persona: "implementer", policy: "writer", produces: ["commit"] };
const tester = { persona: "tdd-guide", policy: "writer", duty: "test" };
const planner = { persona: "planner", policy: "read-only", produces: ["plan"] };

function warningsOf(roles: object) {
  const recipe = {
    apiVersion: "agent-toolkit.dev/v1alpha1",
    kind: "SwarmRecipe",
    metadata: { name: "mine" },
    spec: { roles },
  };
  const { recipes } = loadRoster(builtinFiles(), new Map([[".github/swarm/recipes/mine.yml", JSON.stringify(recipe)]]));
  return recipeWarnings(recipes.get("mine"));
}

it("finds nothing in the built-in recipes", () => {
  expect([...loadRoster(builtinFiles(), new Map()).recipes.values()].flatMap(recipeWarnings)).toEqual([]);
});

it.each([
  ["no role always builds", { builder: { ...builder, when: ["ui"] } }],
  [
    "consumes `paln`, which no role produces. Did you mean `plan`?",
    { planner, builder: { ...builder, consumes: ["paln"] } },
  ],
  ["no role produces `stories`", { builder: { ...builder, for_each: "story" } }],
  ["`second` never runs", { builder, first: tester, second: tester }],
  ["may edit nothing", { builder: { ...builder, policy: "read-only", duty: "build" } }],
  ["plans after the work is built", { builder, planner: { ...planner, consumes: ["commit"] } }],
  ["tests are written first", { builder, tester: { ...tester, consumes: ["commit"] } }],
  [
    "comes before the planner",
    {
      sketcher: { ...builder, duty: "document", produces: ["sketch"] },
      planner: { ...planner, consumes: ["sketch"] },
      builder,
    },
  ],
])("warns that %s", (warning, roles) => expect(warningsOf(roles)).toEqual([expect.stringContaining(warning)]));
