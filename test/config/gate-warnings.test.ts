import { describe, expect, it } from "vitest";
import { parseConfig } from "../../src/config/config.ts";
import { gateWarnings } from "../../src/config/gate-warnings.ts";

const gateOf = (yaml) => parseConfig(new Map([[".github/swarm.yml", `gate:\n${yaml}`]])).gate;

describe("warnings about the gate", () => {
  it("say where a higher recipe's approvers replace a lower one's, and show a rule that parses", () => {
    const [warning, ...others] = gateWarnings(gateOf("  approvers: { pair: codeowners, full: [dave] }"));
    expect(others).toEqual([]);
    expect(warning).toMatch(/`gate.approvers.full` replaces `gate.approvers.pair`/);
    const rule = /`(- \{.*\})`$/.exec(warning)[1];
    expect(gateOf(`  rules:\n    ${rule}`).rules).toMatchObject([{ approvers: ["codeowners"], when: { paths: [] } }]);
  });

  it("suggest paths where the replaced approvers are not needed for every change", () => {
    expect(gateWarnings(gateOf("  approvers: { team: dba, full: security }"))).toEqual([
      expect.stringMatching(/replaces `gate.approvers.team`.*when: \{ paths.*approvers: \[dba\]/),
    ]);
  });

  it.each(["[bob]", "{ full: [dave] }", "{ pair: [bob, dave], full: [Dave] }"])("are silent on %s", (approvers) => {
    expect(gateWarnings(gateOf(`  approvers: ${approvers}`))).toEqual([]);
  });

  it("name a rule that lists fewer people than it needs", () => {
    const rule = (approvers) =>
      gateWarnings(gateOf(`  rules: [{ name: Keys, approvals: 2, approvers: ${approvers} }]`));
    expect(rule("[dave]")).toEqual([expect.stringMatching(/`Keys` needs 2 approvals, but names only 1/)]);
    expect(rule("[acme/keys]")).toEqual([]);
  });
});
