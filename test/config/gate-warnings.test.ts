import { describe, expect, it } from "vitest";
import { parseConfig } from "../../src/config/config.ts";
import { gateWarnings } from "../../src/config/gate-warnings.ts";

const configOf = (yaml) => parseConfig(new Map([[".github/swarm.yml", `gate:\n${yaml}`]]));
const gateOf = (yaml) => configOf(yaml).gate;

describe("warnings about the gate", () => {
  it("say where a higher recipe's approvers replace a lower one's, and show a rule that parses", () => {
    const [warning, ...others] = gateWarnings(configOf("  approvers: { pair: codeowners, full: [dave] }"));
    expect(others).toEqual([]);
    expect(warning).toMatch(/`gate.approvers.full` replaces `gate.approvers.pair`/);
    const rule = /`(- \{.*\})`$/.exec(warning)[1];
    expect(gateOf(`  rules:\n    ${rule}`).rules).toMatchObject([{ approvers: ["codeowners"], when: { paths: [] } }]);
  });

  it("suggest paths where the replaced approvers are not needed for every change", () => {
    expect(gateWarnings(configOf("  approvers: { team: dba, full: security }"))).toEqual([
      expect.stringMatching(/replaces `gate.approvers.team`.*when: \{ paths.*approvers: \[dba\]/),
    ]);
  });

  it.each(["[bob]", "{ full: [dave] }", "{ pair: [bob, dave], full: [Dave] }"])("are silent on %s", (approvers) => {
    expect(gateWarnings(configOf(`  approvers: ${approvers}`))).toEqual([]);
  });

  it("name a number that was given as `approvers`", () => {
    expect(gateWarnings(configOf("  approvers: 2"))).toEqual([expect.stringContaining("write `approvals: 2`")]);
  });

  it("name a rule that lists fewer people than it needs", () => {
    const rule = (approvers) =>
      gateWarnings(configOf(`  rules: [{ name: Keys, approvals: 2, approvers: ${approvers} }]`));
    expect(rule("[dave]")).toEqual([expect.stringMatching(/`Keys` can never be met: it needs 2, but names only 1/)]);
    expect(rule("[acme/keys]")).toEqual([]);
  });
});

describe("a rule that could never match", () => {
  it.each([
    ['paths: ["^src/billing/.*$"]', /regular expression/],
    ['paths: ["!docs/"]', /matches nothing/],
    ["base: [origin/main]", /without `origin\/`/],
    ['labels: ["area/*"]', /whole name/],
    ["authors: [codeowners]", /can only approve/],
    ["signals: [migrations]", /Use security or migration/],
  ])("is refused: %s", (condition, message) => {
    expect(() => gateOf(`  rules: [{ name: A, when: { ${condition} } }]`)).toThrow(message);
  });

  it("is not made by a branch that looks like a number", () => {
    expect(gateOf("  rules: [{ name: A, when: { base: [1.10, 2.0] } }]").rules[0].when.base).toEqual(["1.10", "2.0"]);
  });

  it("is told where a misplaced condition belongs", () => {
    expect(() => gateOf("  rules: [{ name: A, paths: [src/] }]")).toThrow("indented under `gate.rules[0].when`");
  });
});

describe("an unknown key", () => {
  it("gets a suggestion only for a near miss", () => {
    expect(() => gateOf("  aprovals: 2")).toThrow("Did you mean `approvals`?");
    expect(() => gateOf("  request_review: true")).toThrow(/Valid here: `approvals`, `approvers`/);
  });
});

it("warns of a rule on a signal that is switched off", () => {
  const config = configOf("  rules: [{ name: Look, when: { signals: [ui] } }]\nrisk: { signals: { ui: off } }");
  expect(gateWarnings(config)).toEqual([expect.stringMatching(/`Look` waits for the signal `ui`/)]);
});
