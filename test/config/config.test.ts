import { describe, expect, it } from "vitest";
import { defaultConfig, parseConfig } from "../../src/config/config.ts";
import { catchInputError, describeProblem } from "../../src/text/input-error.ts";

const FILE = ".github/swarm.yml";
const parse = (text) => parseConfig(new Map([[FILE, text]]));
const problems = (text) => catchInputError(() => parse(text)).problems?.map(describeProblem);

const CLEAN = `comment: risky
risk:
  ignore: ["*.md"]
  rules:
    - paths: [billing/**]
      recipe: full
gate:
  approvals: 2
  approvers: [alice]
  mutual_review: true
`;

describe("a config as people save and type it", () => {
  it("has the values that were written", () => {
    expect(parse(CLEAN)).toMatchObject({
      comment: "risky",
      risk: { ignore: ["*.md"], rules: [{ paths: ["billing/**"], recipe: "full" }] },
      gate: { approvals: { pair: 2, team: 2, full: 2 }, approvers: { full: ["alice"] }, mutual_review: true },
    });
  });

  it.each([
    ["a BOM", `\uFEFF${CLEAN}`],
    ["CRLF", CLEAN.replaceAll("\n", "\r\n")],
    ["a BOM, a comment and CRLF", `\uFEFF# Ours\n${CLEAN}`.replaceAll("\n", "\r\n")],
    ["CR alone", CLEAN.replaceAll("\n", "\r")],
    ["no-break spaces", CLEAN.replaceAll(" ", "\u00a0")],
    ["a document marker", `---\n${CLEAN}`],
    ["an empty section", `${CLEAN}run:\nlabels:\n  # full: [x]\n`],
    ["one string for a list", CLEAN.replace('["*.md"]', '"*.md"').replace("[alice]", "alice")],
    ["a dash with no item", CLEAN.replace(" [alice]", "\n    - alice\n    -")],
    ["Full for full", CLEAN.replace("full", "Full").replace("risky", "RISKY")],
    ["a number in quotes", CLEAN.replace("2", '"2"')],
    ["yes for true", CLEAN.replace("true", "Yes")],
    ["an @ before a login", CLEAN.replace("alice", '"@alice"')],
  ])("reads the same with %s", (_name, text) => {
    expect(parse(text)).toEqual(parse(CLEAN));
  });

  it.each(["", "\uFEFF", "# nothing yet\n", "---\n", "{}"])("takes the defaults for %j", (text) => {
    expect(parse(text)).toEqual(defaultConfig());
  });

  it("gives a recipe that is left out the next lower one's value", () => {
    const { gate } = parse("gate:\n  approvals: { team: 2 }\n  approvers: { pair: alice, full: acme/leads }");
    expect(gate.approvals).toEqual({ pair: 1, team: 2, full: 2 });
    expect(gate.approvers).toEqual({ pair: ["alice"], team: ["alice"], full: ["acme/leads"] });
  });

  it("follows anchors", () => {
    expect(parse("gate:\n  machine_users: &us [ci]\n  approvers: *us").gate.approvers.team).toEqual(["ci"]);
  });

  it("reads swarm.yaml, but not beside swarm.yml", () => {
    const yaml = [".github/swarm.yaml", "comment: off"];
    expect(parseConfig(new Map([yaml])).comment).toBe("off");
    expect(() => parseConfig(new Map([[FILE, ""], yaml]))).toThrow("Keep one of them");
  });
});

describe("a broken config", () => {
  it.each([
    ["gate:\n  aprovals: 2", 2, "Unknown key `gate.aprovals`. Did you mean `approvals`?"],
    ["risk:\n  rules:\n    - paths: a\n      recipe: full\n      reson: b", 5, "Did you mean `reason`?"],
    ["version: 1\ngaet:", 2, "Did you mean `gate`?"],
    ["gate:\napprovals: 2", 2, "Write `approvals` indented under `gate`."],
    ["gate.approvals: 2", 1, "Write `approvals` indented under `gate`."],
    ["risk:\n  comment: off", 2, "It belongs at the top level"],
    ["budget:\n  monthly_cost_usd: 500", 1, "Write `budget` indented under `run`."],
    ["budget.monthly_cost_usd: 500", 1, "Write `monthly_cost_usd` indented under `run.budget`."],
    ["risk:\nignore: [docs]", 2, "Write `ignore` indented under `risk`."],
    ["gate:\n  blockLabels: [wip]", 2, "Did you mean `block_labels`?"],
    ["rules:\n  - name: Billing\n    approvals: 2", 1, "Write `rules` indented under `gate`."],
    ["rules:\n  - paths: [a]\n    recipe: full", 1, "Write `rules` indented under `risk`."],
    ["rules:\n  billing: { approvals: 2 }", 1, "Write `rules` indented under `risk` or `gate`."],
    ["gate:\n  rules:\n    - { name: A, when: { approvers: [bob] } }", 3, "indented under `gate.rules[0]`."],
    ["gate:\n  rules:\n    billing: { approvals: 2 }\n    docs: { approvals: 1 }", 2, "as in `- name: billing`."],
    ["risk:\n  rules:\n    src/billing: full", 2, "as in `- paths: src/billing`."],
    ["gate:\n  rules:\n    name: A\n    name: B", 4, "put a dash before each."],
    ['gate:\n  rules:\n    - { name: A, when: { authors: ["!team"] } }', 3, "whole name, without `!` or `*`."],
    ["gate:\n  block_labels: [wip, status: blocked]", 2, 'put it in quotes: `"status: blocked"`.'],
    ["labels:\n  full:\n    - risk: high", 3, 'put it in quotes: `"risk: high"`.'],
    ["gate: { approvals:2 }", 1, "Put a space after the colon."],
    ["gate:\n  approvals: 0", 2, "Use 1 or more"],
    ["gate:\n  approvals: two", 2, 'is "two". Give a number.'],
    ["gate:\n  approvers: alice, bob", 2, "Write several as `[a, b]`."],
    ["risk:\n  ignore: docs, examples", 2, "Write `[a, b]`."],
    ["risk:\n  ignore: docs\\old", 2, "forward slashes"],
    ["\ncomment: sometimes", 2, "Use always or risky or off."],
    ["```yaml\ncomment: off\n```", 1, "Remove the fences."],
    ["version: 2", 1, "reads version 1"],
    ["comment: off\ncomment: risky", 2, "`comment` appears twice"],
    ["gate:\n\tapprovals: 2", 2, "Use spaces."],
    ["comment: off\n---\ncomment: risky", 2, "more than one YAML document"],
    ["gate:\n  trusted_bots: [dependabot[bot]]", 2, 'Put it in quotes: `"dependabot[bot]"`.'],
    ['gate:\n  trusted_bots: ["a[bot]", renovate[bot], b]', 2, 'Put it in quotes: `"renovate[bot]"`.'],
    ["gate:\n  approvers: [@acme/leads]", 2, 'Put it in quotes: `"@acme/leads"`.'],
    ["risk:\n  ignore: *.md", 2, 'Put it in quotes: `"*.md"`.'],
    ["risk:\n  ignore:\n    - docs\n    - **/*.snap", 4, 'Put it in quotes: `"**/*.snap"`.'],
    ["risk:\n  ignore:\n    - docs\n    - !docs/api", 4, 'Put it in quotes: `"!docs/api"`.'],
    ["risk:\n  ignore:\n    - {a,b}/old", 3, 'Put it in quotes: `"{a,b}/old"`.'],
  ])("%j gets one message with the line and the fix", (text, line, fix) => {
    const found = problems(text);
    expect(found).toEqual([expect.stringContaining(fix)]);
    expect(found[0]).toContain(`${FILE}:${line}: `);
  });

  it.each([
    "gate: { request_review: true }",
    "gate: { manual_review: true }",
    "gate: { untrusted_bots: [a] }",
    "gate: { requester_may_not_approve: [a] }",
    "gate: { approvels: 2 }",
    "gate: { ignore: [docs] }",
    "gate: { labels: [wip] }",
    "gate: { enabled: false }",
    "enabled: false",
    "gate: { rules: [{ name: A, mutual_review: true }] }",
    "run: { budget: { day_cost_usd: 5 } }",
    "run: { budget: { monthly_cost_eur: 500 } }",
    "run: { unprotected_paths: [a] }",
    "run: { version: 20 }",
  ])("%j gets the valid keys, and is not sent to a key with another meaning", (text) => {
    expect(problems(text)).toEqual([expect.stringMatching(/Unknown key `[^`]+`\. Valid here: `/)]);
  });

  it("reads one rule without its dash", () => {
    expect(parse("gate:\n  rules:\n    name: A").gate.rules).toMatchObject([{ name: "A" }]);
  });

  it("lists its problems in the order of the file", () => {
    expect(problems("memory: perhaps\nlabls: {}\ncomment: 3").map((text) => text.split(":")[1])).toEqual([
      "1",
      "2",
      "3",
    ]);
  });

  it("is refused past 256 kB", () => {
    expect(problems(`# ${"x".repeat(300_000)}`)).toEqual([expect.stringContaining("the limit is 256 kB")]);
    expect(problems({ bytes: 5_000_000 })).toEqual([expect.stringContaining("has 5000 kB")]);
  });

  it("is refused when aliases explode or loop", () => {
    const levels = Array.from({ length: 9 }, (_, n) => `l${n + 1}: &l${n + 1} [${Array(9).fill(`*l${n}`)}]`);
    for (const text of [`l0: &l0 [x]\n${levels.join("\n")}`, "\npersonas: &a [*a]"]) {
      expect(problems(text)).toEqual([`${FILE}:2: Aliases expand past the limit of 100. Write the values out.`]);
    }
  });

  it("is refused, without a crash, when nested without end", () => {
    expect(problems(`personas: ${"[".repeat(50_000)}`)).toHaveLength(1);
  });

  it("names at most ten problems", () => {
    expect(problems(Array.from({ length: 20_000 }, (_, n) => `k${n}: 1`).join("\n"))).toHaveLength(10);
  });

  it("says so when it is UTF-16", () => {
    expect(problems(Buffer.from(CLEAN, "utf16le").toString())).toEqual([expect.stringContaining("Save it as UTF-8")]);
  });
});
