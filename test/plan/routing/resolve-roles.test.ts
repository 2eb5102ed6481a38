import { expect, it } from "vitest";
import { builtinFiles } from "../../../src/builtin.ts";
import { loadRoster } from "../../../src/plan/roster/roster.ts";
import { resolveRoles } from "../../../src/plan/routing/resolve-roles.ts";

const { recipes } = loadRoster(builtinFiles(), new Map());
const rolesFor = (name, ...signals) => resolveRoles(recipes.get(name), signals);
const table = (...args) =>
  rolesFor(...args).map(({ role, persona, policy, model_profile }) => `${role} ${persona} ${policy} ${model_profile}`);
const resolvedRole = (role, ...args) => rolesFor(...args).find((one) => one.role === role);

it("resolves each recipe's roles in working order", () => {
  expect(table("pair")).toEqual([
    "implementer implementer writer coding",
    "reviewer reviewer reviewer-writer review",
    "integrator architect integrator architecture",
  ]);
  expect(table("team")).toEqual([
    "planner planner read-only planning",
    "implementer implementer writer coding",
    "reviewer reviewer reviewer-writer review",
    "architect architect integrator architecture",
  ]);
  expect(table("full", "security", "ui")).toEqual([
    "planner planner read-only planning",
    "implementer implementer writer coding",
    "designer designer writer design",
    "refactorer reviewer writer review",
    "hardener security-reviewer writer hardening",
    "qa qa-engineer writer qa",
    "architect architect integrator architecture",
  ]);
});

it("leaves out the hardener and the designer where there is no such risk", () => {
  expect(
    rolesFor("full", "release")
      .map(({ role }) => role)
      .join(" "),
  ).toBe("planner implementer refactorer qa architect");
});

it.each([
  [["types", "performance", "migration", "security"], "security-reviewer", undefined],
  [["types", "performance", "migration"], "reviewer", "DATABASE"],
  [["schema"], "reviewer", "DATABASE"],
  [["types", "performance"], "reviewer", "PERFORMANCE"],
  [["types"], "reviewer", "TYPESCRIPT"],
])("has exactly one hardener for %j", (signals, persona, checklist) => {
  const hardeners = rolesFor("full", ...signals).filter(({ role }) => role === "hardener");
  expect(hardeners.map((one) => [one.persona, one.checklist])).toEqual([[persona, checklist]]);
});

it("always gives the refactorer its checklist", () => {
  expect(resolvedRole("refactorer", "full").checklist).toBe("REFACTOR");
});

it("backs the reviewer and QA only when the signals ask", () => {
  expect(resolvedRole("reviewer", "team", "schema").backed_by).toBeUndefined();
  expect(resolvedRole("reviewer", "team", "public-api").backed_by).toBe("code-reviewer");
  expect(resolvedRole("reviewer", "pair", "size").backed_by).toBe("code-reviewer");
  expect(resolvedRole("qa", "full", "security").backed_by).toBeUndefined();
  expect(resolvedRole("qa", "full", "ui").backed_by).toBe("e2e-runner");
});

it("names the signal that chose the variant", () => {
  expect(resolvedRole("hardener", "full", "types", "migration").why).toBe("checks the change for migration risk");
});

it.each(["pair", "team", "full", "epic"])("gives each role of %s a reason of its own", (name) => {
  const reasons = rolesFor(name, "security", "ui").map(({ why }) => why);
  expect([...new Set(reasons)]).toEqual(reasons);
});
