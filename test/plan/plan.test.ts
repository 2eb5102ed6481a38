import { expect, it } from "vitest";
import { builtinFiles } from "../../src/builtin.ts";
import { parseHunks } from "../../src/change/hunks.ts";
import { defaultConfig } from "../../src/config/config.ts";
import { makePlan, planJson } from "../../src/plan/plan.ts";
import { loadRoster } from "../../src/plan/roster/roster.ts";

const PATH = "db/migrate/0042_orders.sql";

it("gives exactly the documented JSON for a migration", () => {
  const hunks = parseHunks("@@ -0,0 +1,2 @@\n+-- Orders\n+CREATE TABLE orders (id int);");
  const files = [{ path: PATH, status: "added", additions: 2, deletions: 0, hunks }];
  const change = { kind: "diff", title: "", body: "", labels: [], files, truncated: false };
  const json = planJson(makePlan(change, defaultConfig(), loadRoster(builtinFiles(), new Map())));

  expect(json).toStrictEqual({
    recipe: "full",
    reasons: [expect.stringContaining(PATH)],
    risk: {
      score: expect.any(Number),
      level: "high",
      signals: [
        {
          id: "migration",
          files: [PATH],
          reason: expect.any(String),
          evidence: [{ file: PATH, line: 2, text: "CREATE TABLE orders (id int);" }],
        },
      ],
    },
    review_order: [PATH],
    reviewers: [],
    roles: [
      { role: "planner", persona: "planner", policy: "read-only", model_profile: "planning" },
      { role: "implementer", persona: "implementer", policy: "writer", model_profile: "coding" },
      { role: "refactorer", persona: "reviewer", policy: "writer", model_profile: "review", checklist: "REFACTOR" },
      { role: "hardener", persona: "reviewer", policy: "writer", model_profile: "hardening", checklist: "DATABASE" },
      { role: "qa", persona: "qa-engineer", policy: "writer", model_profile: "qa" },
      { role: "architect", persona: "architect", policy: "integrator", model_profile: "architecture" },
    ],
    route: { status: "chosen", persona: "data-engineer", lens: null, reason: expect.any(String), candidates: [] },
    score_export: expect.objectContaining({ adapter: "claude" }),
    waves: [{ id: "I", tasks: [{ title: PATH, files: [PATH] }] }],
  });
});
