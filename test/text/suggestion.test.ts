import { expect, it } from "vitest";
import { nearMiss, suggestion } from "../../src/text/suggestion.ts";

it.each([
  ["aprovals", "approvals"],
  ["approvalls", "approvals"],
  ["apprivals", "approvals"],
  ["gaet", "gate"],
  ["maxCostUsd", "max_cost_usd"],
])("%s is a near miss of %s", (typed, meant) => {
  expect(nearMiss(typed, ["approvers", meant])).toBe(meant);
});

it.each([
  ["min_cost_usd", ["max_cost_usd"]],
  ["--list", ["--last"]],
  ["release/2.1", ["release/2.2", "release/2.10", "release/1.2"]],
  ["data-engineer", ["qa-engineer"]],
  ["model", ["mode", "models"]],
  ["gate", []],
])("%s is no near miss of %j", (typed, valid) => {
  expect(nearMiss(typed, valid)).toBeUndefined();
});

it("lists the first twenty choices where there is no near miss", () => {
  const valid = Array.from({ length: 22 }, (_, n) => `key${n}`);
  expect(suggestion("other", valid)).toMatch(/^Valid here: `key0`, .*`key19`, and 2 more\.$/);
});
