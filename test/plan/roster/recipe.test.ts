import { describe, expect, it } from "vitest";
import { builtinFiles } from "../../../src/builtin.ts";
import { dutyOf, producerRoles } from "../../../src/plan/roster/roles.ts";
import { loadRoster } from "../../../src/plan/roster/roster.ts";

const FILE = ".github/swarm/recipes/quick.yml";
const QUICK = `apiVersion: agent-toolkit.dev/v1alpha1
kind: SwarmRecipe
metadata:
  name: quick
spec:
  roles:
    checker:
      persona: reviewer
      policy: reviewer-writer
      consumes: [commit]
      produces: [feedback]
    builder:
      persona: implementer
      policy: writer
      consumes: [task-contract]
      produces: [commit]
`;

const load = (text, others = {}) => loadRoster(builtinFiles(), new Map(Object.entries({ [FILE]: text, ...others })));
const inChecker = (line) => QUICK.replace("      consumes: [commit]", `      ${line}\n$&`);

describe("the built-in recipes", () => {
  const { recipes } = loadRoster(builtinFiles(), new Map());

  it("ask for plan approval, except pair", () => {
    const asks = ["pair", "team", "full"].map((name) => recipes.get(name).require_plan_approval);
    expect(asks).toEqual([false, true, true]);
  });

  it.each(["pair", "team", "full"])("keep %s in order when its conditional roles are skipped", (name) => {
    const { roles } = recipes.get(name);
    const always = roles.filter(({ when }) => when.length === 0);
    for (const [at, role] of always.slice(1).entries()) expect(producerRoles(role, roles)).toContain(always[at]);
    expect(roles.at(-1)).toMatchObject({ duty: "integrate" });
  });
});

describe("a repository's recipe", () => {
  it("gets defaults, and its roles in working order", () => {
    expect(load(QUICK).recipes.get("quick")).toMatchObject({
      max_concurrency: 5,
      max_role_round_trips: 2,
      require_plan_approval: true,
      budget: { max_total_tokens: 6_000_000, max_cost_usd: 12, max_wall_seconds: 7200 },
      roles: [
        { name: "builder", duty: "build" },
        { name: "checker", duty: "check" },
      ],
    });
  });

  it("may carry the settings of agent-toolkit's runtime", () => {
    const text = `${inChecker("worktree: null\n      skills: [a]")}
  ui: auto
  transport: filesystem
  workspace: { strategy: worktree-per-writer }
  execution: { lazy_start: true, resumable: true }
  gates: { allow_push: false }`;
    expect(load(text)).toEqual(load(QUICK));
  });

  it("reads a BOM, CRLF, another case, an alias and one string for a list as the clean file", () => {
    const typed = QUICK.replace("quick", "Quick")
      .replace("policy: writer", "policy: Writer")
      .replace("persona: reviewer", "persona: Refactor Cleaner")
      .replace("[commit]", "Commit");
    expect(load(`\uFEFF${typed.replaceAll("\n", "\r\n")}`)).toEqual(load(QUICK));
  });

  it("gives a role its own budget", () => {
    const { roles } = load(`${QUICK}  budget: { per_role: { builder: { max_tokens: 80_000 } } }`).recipes.get("quick");
    expect(roles.map(({ budget }) => budget.max_total_tokens)).toEqual([80_000, undefined]);
  });

  it("may use the repository's personas, and replace a built-in recipe", () => {
    const text = QUICK.replace("quick", "pair").replace("persona: reviewer", "persona: billing");
    const { recipes } = load(text, { ".github/agents/billing.md": "---\ndescription: Invoices\n---" });
    expect(recipes.get("pair").roles.map(({ persona }) => persona)).toEqual(["implementer", "billing"]);
  });

  it.each([
    ["an unknown persona", QUICK.replace("persona: reviewer", "persona: reveiwer"), 8, /Use `reviewer`/],
    ["an unknown persona in a variant", inChecker("variants: { persona: desiner }"), 10, /Use `designer`/],
    ["an unknown backer", inChecker("backed_by: [{ persona: e2e-runer }]"), 10, /Use `e2e-runner`/],
    ["an unknown checklist", inChecker("variants: [{ checklist: SEO }]"), 10, /Use DATABASE or/],
    ["an unknown signal", inChecker("when: [secuirty]"), 10, /Use security or/],
    ["a misspelt key", inChecker("paralel: true"), 10, /Did you mean `parallel`/],
    ["the implementer as checker", QUICK.replace("persona: reviewer", "persona: coder"), 8, /checks its own work/],
    ["the implementer as a checker's variant", inChecker("variants: [{ persona: implementer }]"), 10, /own work/],
    ["no final approval", `${QUICK}  gates:\n    require_final_approval: no`, 18, /Set it to true/],
    ["a base merge", `${QUICK}  gates:\n    allow_direct_base_merge: true`, 18, /Set it to false/],
    ["a cycle", QUICK.replace("[task-contract]", "[feedback]"), 10, /`checker`, `builder` can never start/],
    ["a budget for nobody", `${QUICK}  budget:\n    per_role:\n      bulder: {}`, 19, /Did you mean `builder`/],
    ["another version", QUICK.replace("v1alpha1", "v2"), 1, /Use agent-toolkit.dev\/v1alpha1/],
    ["a command's name", QUICK.replace("quick", "fix"), 4, /is a command/],
    ["no roles", QUICK.replace(/roles:[\s\S]*/, "roles: {}"), 6, /at least one role/],
  ])("is named and skipped for %s", (_what, text, line, message) => {
    const { recipes, problems } = load(text);
    expect(problems).toEqual([{ file: FILE, line, message: expect.stringMatching(message) }]);
    expect(recipes.size).toBe(4);
  });
});

it.each([
  ["read-only", ["task-contract"], "plan"],
  ["read-only", ["brief"], "document"],
  ["read-only", ["findings"], "check"],
  ["writer", ["commit", "review-notes"], "build"],
  ["writer", ["failing-tests"], "test"],
  ["writer", ["refactored-commit"], "check"],
  ["writer", ["fixed-commit"], "fix"],
  ["writer", [], "build"],
  ["reviewer-writer", ["commit"], "check"],
  ["integrator", [], "integrate"],
])("a %s role that produces %j has the duty %s", (policy, produces, duty) => {
  expect(dutyOf({ policy, produces })).toBe(duty);
});
