import { expect, test } from "vitest";
import { inheritOrganisationConfig } from "../../src/config/organisation.ts";

const files = (text?: string) => new Map(text === undefined ? [] : [[".github/swarm.yml", text]]);
const merge = (shared: string, own?: string) => inheritOrganisationConfig(files(shared), files(own), "acme/.github");
const each = (value) => ({ pair: value, team: value, full: value });

test("what a repository leaves out is its organisation's, key by key", () => {
  const shared = "comment: risky\nrisk: { ignore: [gen] }\npersona_router: { pin: designer, forbid: [planner] }\n";
  expect(merge(shared, "persona_router: { pin: architect }\nrisk:\n").config).toMatchObject({
    comment: "risky",
    risk: { ignore: ["gen"] },
    persona_router: { pin: "architect", forbid: ["planner"] },
  });
  expect(merge("gate: { approvals: 2, mutual_review: true }")).toMatchObject({
    config: { gate: { approvals: each(2), mutual_review: true } },
    overruled: [],
  });
});

test.each([
  ["approvals: 2", "approvals: { pair: 1, full: 3 }", { approvals: { pair: 2, team: 2, full: 3 } }],
  ["approvers: [ann, bob]", "approvers: [Bob, eve]", { approvers: each(["Bob"]) }],
  ["approvers: [ann]", "approvers: []", { approvers: each(["ann"]) }],
  ["approvers: { pair: [ann], full: [] }", "approvers: { full: [eve] }", { approvers: each(["ann"]) }],
  ["trusted_bots: []", "trusted_bots: ['x[bot]']", { trusted_bots: [] }],
  ["trusted_bots: [{ login: x, paths: [a] }]", "trusted_bots: [x]", { trusted_bots: [] }],
  ["approvals: 1", "requester_may_approve: [ann]", { requester_may_approve: [] }],
  ["approvals: 1", "mutual_review: true", { mutual_review: false }],
])("under { %s }, { %s } is overruled", (shared, own, gate) => {
  expect(merge(`gate: { ${shared} }`, `gate: { ${own} }`)).toMatchObject({
    config: { gate },
    overruled: [`gate.${Object.keys(gate)[0]}`],
  });
});

test("a repository may ask for more", () => {
  const { config, overruled } = merge(
    "gate: { machine_users: [ci] }",
    "gate: { approvals: 2, approvers: [ann], machine_users: [deploy], trusted_bots: [] }",
  );
  expect(config.gate).toMatchObject({
    approvals: each(2),
    approvers: each(["ann"]),
    machine_users: ["deploy", "ci"],
    trusted_bots: [],
  });
  expect(overruled).toEqual([]);
});

test("a repository cannot get round the gate by lowering the recipe", () => {
  const shared = "gate: { approvals: { full: 2 } }\nrisk: { rules: [{ paths: [billing], recipe: full }] }\n";
  expect(merge(shared, "risk: { ignore: ['**'], rules: [] }\nlabels: { full: [] }\n")).toMatchObject({
    config: {
      risk: { ignore: [], rules: [{ paths: ["billing"] }] },
      labels: { full: ["security", "release", "migration"] },
    },
    overruled: ["risk.ignore"],
  });
});

test("an organisation that sets no gate leaves it to each repository", () => {
  expect(merge("comment: off", "gate: { mutual_review: true }").config.gate.mutual_review).toBe(true);
});

test.each([
  ["gate: { approvers: { pair: [ann], full: [] } }", undefined],
  ["gate: { approvers: [ann, bob] }", "gate: { approvers: { pair: [ann] } }"],
  ["gate: { approvals: { team: 2 } }", "gate: { approvals: { pair: 3 } }"],
])("under { %s }, { %s } is not overruled, as a higher recipe asks what a lower one does", (shared, own) => {
  expect(merge(shared, own).overruled).toEqual([]);
});

test("approvers that a repository narrows for a low recipe stay narrow for the higher ones", () => {
  const { config } = merge("gate: { approvers: [ann, bob] }", "gate: { approvers: { pair: [ann] } }");
  expect(config.gate.approvers).toEqual(each(["ann"]));
});

test("a repository adds to its organisation's rules and blocking labels, and cannot drop or replace them", () => {
  const shared = "gate: { block_labels: [hold], rules: [{ name: Keys, approvals: 2 }] }";
  const { config, organisationGate } = merge(shared, "gate: { block_labels: [wip], rules: [{ name: Keys }] }");
  expect(config.gate).toMatchObject({ block_labels: ["hold", "wip"], rules: [{ approvals: 2 }, { approvals: 1 }] });
  expect(config.gate.rules[0]).toBe(organisationGate.rules[0]);
  expect(merge(shared, "gate: { rules: [], block_labels: [] }").config.gate.rules).toHaveLength(1);
});

test("a repository cannot hide files from an organisation's rule on signals", () => {
  const shared = "gate: { rules: [{ name: Data, when: { signals: [migration] } }] }";
  expect(merge(shared, "risk: { ignore: [db/] }")).toMatchObject({
    config: { risk: { ignore: [] } },
    overruled: ["risk.ignore"],
  });
});

test.each([
  ["risk: { signals: { ci-infra: team } }", { "ci-infra": "team", release: "off", ui: "off" }, ["ci-infra"]],
  ["gate: { approvals: { full: 2 } }", { "ci-infra": "pair", ui: "off" }, ["release"]],
  ["gate: { rules: [{ name: Look, when: { signals: [ui] } }] }", { "ci-infra": "pair", release: "off" }, ["ui"]],
])("under %s, a repository cannot lower the signals that this relies on", (shared, signals, lowered) => {
  const { config, overruled } = merge(shared, "risk: { signals: { ci-infra: pair, release: off, ui: off } }");
  expect(config.risk.signals).toEqual(signals);
  expect(overruled).toEqual(lowered.map((id) => `risk.signals.${id}`));
});

test("a repository cannot replace its organisation's risk rule with one in another case", () => {
  const rule = (path) => `risk: { rules: [{ paths: [${path}], recipe: full }] }`;
  const { config } = merge(`${rule("src/billing/")}\ngate: { approvals: { full: 2 } }`, rule("SRC/billing/"));
  expect(config.risk.rules.map(({ paths }) => paths)).toEqual([["src/billing/"], ["SRC/billing/"]]);
});
