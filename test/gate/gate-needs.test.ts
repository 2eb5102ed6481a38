import { expect, it } from "vitest";
import { gateNeeds } from "../../src/gate/render.ts";
import { opened, verdictOn } from "./world/helpers.ts";
import { bob, dave } from "./world/people.ts";

const rules = [{ name: "Data", approvers: [dave] }];

it("lists what is missing for each requirement, and not its total", () => {
  expect(gateNeeds(verdictOn(opened({ approvals: 3, rules }).approve(bob)))).toEqual([
    "Approvals still needed: 2 from anyone with write access; 1 from `dave` (the rule `Data`).",
  ]);
});

it("leaves out an approval from any writer that a rule's approver will give anyway", () => {
  expect(gateNeeds(verdictOn(opened({ rules })))).toEqual([
    "Needs 1 independent approval from `dave`, for the rule `Data`.",
  ]);
});

it("names a request for changes first", () => {
  expect(gateNeeds(verdictOn(opened().requestChanges(bob)))).toEqual([
    "Changes requested by `bob`.",
    "Approvals still needed: 1 from anyone with write access.",
  ]);
});
