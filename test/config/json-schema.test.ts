import { readFileSync } from "node:fs";
import { Ajv } from "ajv";
import { expect, it } from "vitest";
import { parse } from "yaml";
import { defaultConfig, parseConfig } from "../../src/config/config.ts";
import { configJsonSchema } from "../../src/config/json-schema.ts";
import { catchInputError } from "../../src/text/input-error.ts";

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");
const shipped = JSON.parse(read("swarm.schema.json"));
const validate = new Ajv().compile(shipped);
const acceptedBy = (text) => ({
  parser: catchInputError(() => parseConfig(new Map([[".github/swarm.yml", text]]))).ok,
  editor: validate(parse(text)),
});

it("is current; `npm run schema` writes it again", () => {
  expect(shipped).toEqual(configJsonSchema());
});

it.each([
  JSON.stringify(defaultConfig()),
  "# nothing",
  "gate:\nrun:\n  verify:",
  "version: '1'",
  "comment: false",
  "comment: Risky",
  "memory: No",
  "labels: { full: security, team: [2024] }",
  "risk: { rules: { paths: billing, recipe: Full } }",
  "persona_router: { enabled: on, pin: null }",
  "gate: { approvals: 2, approvers: '@alice' }",
  "gate: { approvals: { full: '2' }, approvers: { team: [acme/leads], full: codeowners } }",
  "gate: { trusted_bots: 'a[bot]' }",
  "gate: { trusted_bots: ['a[bot]', { login: 'b[bot]', paths: docs }] }",
  "run: { runner: Codex, budget: { max_total_tokens: 1_000_000 } }",
  "run: { runner: { default: claude, review: codex }, models: { coding: null } }",
])("accepts what the parser accepts: %j", (text) => {
  expect(acceptedBy(text)).toEqual({ parser: true, editor: true });
});

it.each([
  "gaet: {}",
  "version: 2",
  "comment: sometimes",
  "memory: perhaps",
  "risk: { rules: [{ recipe: full }] }",
  "risk: { rules: [{ paths: a, recipe: pair }] }",
  "gate: { approvals: 0 }",
  "gate: { approvals: { epic: 2 } }",
  "gate: { trusted_bots: [{ paths: docs }] }",
  "run: { runner: nobody }",
])("rejects what the parser rejects: %j", (text) => {
  expect(acceptedBy(text)).toEqual({ parser: false, editor: false });
});

it("accepts every example in docs/config.md", () => {
  const examples = [...read("docs/config.md").matchAll(/```yaml\n(.*?)```/gs)].map(([, text]) => text);
  expect(examples).not.toEqual([]);
  for (const text of examples) expect(acceptedBy(text)).toEqual({ parser: true, editor: true });
});

it("has the defaults that docs/config.md puts first in its tables", () => {
  const [page] = read("docs/config.md").split("## Run");
  const rows = [...page.matchAll(/^\| `([\w.]+)` \| `([^`]+)`/gm)];
  const config = defaultConfig();
  const defaults = { ...config, ...config.gate, approvals: config.gate.approvals.full };
  expect(rows.length).toBeGreaterThan(10);
  for (const [, key, first] of rows) {
    expect(
      key.split(".").reduce((section, step) => section[step], defaults),
      key,
    ).toEqual(parse(first));
  }
});
