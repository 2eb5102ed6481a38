import { describe, expect, it } from "vitest";
import { boundedOutput } from "../../../src/run/agents/bounded-output.ts";
import { findSecrets, redactor } from "../../../src/text/secrets.ts";

describe("redaction", () => {
  const key = 'k3y/with+signs?"and~~~more>>>'.repeat(3);
  const redact = redactor([`${key}\n`, "short", ""]);
  const encoded = (text, encoding = "base64") => Buffer.from(text).toString(encoding);

  it("hides a value as it is, in a URL and in JSON, and leaves short values alone", () => {
    expect(redact(`short ${key} ?k=${encodeURIComponent(key)} ${JSON.stringify(key)}`)).toBe(
      'short [redacted] ?k=[redacted] "[redacted]"',
    );
  });

  it.each(["", "a", "ab", "KEY="])("hides it inside base64, after %j", (before) => {
    const text = `${before}${key}\n`;
    for (const encoding of [encoded(text), encoded(text, "base64url"), encoded(text).replace(/.{76}/g, "$&\n")]) {
      expect(redact(encoding)).toMatch(/^.{0,7}\[redacted\].{0,5}$/);
    }
  });

  it("is never given half a value by output that was cut", () => {
    const output = boundedOutput(1000);
    for (let count = 0; count < 100; count++) output.add(`${key} `);
    expect(redact(output.text()).replaceAll("[redacted]", "").trim()).toMatch(/^\[\d+ characters left out\]$/);
  });
});

describe("finding secrets", () => {
  // Built from parts, so that this file holds nothing that a scanner would take for a token.
  const filler = (length) => "aB3dE5fG7h".repeat(10).slice(0, length);

  it.each([
    ["GitHub token", `ghp_${filler(36)}`],
    ["GitHub token", `github_pat_${filler(82)}`],
    ["Anthropic key", `sk-ant-oat01-${filler(95)}`],
    ["OpenAI key", `sk-proj-${filler(80)}`],
    ["AWS access key", `AKIA${filler(16).toUpperCase()}`],
    ["npm token", `npm_${filler(36)}`],
    ["private key", `-----BEGIN RSA PRIVATE KEY-----\n+${filler(64)}`],
  ])("finds a %s and gives its line, not its value", (kind, token) => {
    expect(findSecrets(`one\n+key = "${token}"\n`)).toEqual([{ kind, line: 2 }]);
  });

  it.each([
    `ghp_${"x".repeat(36)}`,
    ["AKIA", "IOSFODNN7", "EXAMPLE"].join(""),
    'text.startsWith("-----BEGIN PRIVATE KEY-----")',
    `task-proj-${filler(60)} sha512-${filler(86)}==`,
  ])("lets %s pass", (text) => {
    expect(findSecrets(text)).toEqual([]);
  });
});
