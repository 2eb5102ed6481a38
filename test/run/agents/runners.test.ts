import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { configSchema } from "../../../src/config/schema.ts";
import { shellEnvironment } from "../../../src/run/agents/environment.ts";
import { forkRefusalReason, installArguments, RUNNERS } from "../../../src/run/agents/runners/index.ts";

const runners = Object.entries(RUNNERS);
const read = (path) => readFileSync(new URL(`../../../${path}`, import.meta.url), "utf8");

describe("every runner", () => {
  it.each(runners.filter(([, { npmPackage, credentials }]) => npmPackage || credentials.secrets.length > 0))(
    "gets its usual secret from the run workflow: %s",
    (_name, { credentials }) => {
      const step = parse(read("workflows/swarm-run.yml")).jobs.run.steps.find((step) => step.with?.job === "run");
      const [secret] = credentials.secrets;
      expect(step.env).toMatchObject({ [secret]: `\${{ secrets.${secret} }}` });
    },
  );

  it.each(runners)(
    "has its credentials hidden from setup and verify, even if `run.env` names them: %s",
    (_name, runner) => {
      const { secrets, variables, files } = runner.credentials;
      const names = [...secrets, ...variables, ...files].map((name) => name.replace("*", "EXAMPLE"));
      const env = { ...Object.fromEntries(names.map((name) => [name, "value"])), DATABASE_URL: "postgres://localhost" };
      expect(Object.keys(shellEnvironment(env, { env: Object.keys(env), variables: {} })).sort()).toEqual([
        "CI",
        "DATABASE_URL",
        "NO_COLOR",
      ]);
    },
  );
});

it.each([
  [{}, /^@anthropic-ai\/claude-code@[\d.]+ --allow-scripts=@anthropic-ai\/claude-code$/],
  [
    { default: "gemini", review: "opencode" },
    /^@google\/gemini-cli@[\d.]+ opencode-ai@[\d.]+ --allow-scripts=opencode-ai$/,
  ],
  ["copilot", /^@github\/copilot@[\d.]+$/],
  ["acp", /^$/],
])("the workflow installs what %j needs, and allows only the install scripts that it needs", (runner, expected) => {
  expect(installArguments(configSchema.parse({ run: { runner } }).run).join(" ")).toMatch(expected);
});

it("the workflow installs the versions that the tests use", () => {
  for (const [, { npmPackage }] of runners) {
    if (npmPackage) expect(read(".ci/run")).toContain(` ${npmPackage.name}@${npmPackage.version}`);
  }
});

describe("a fork's pull request", () => {
  const reasonFor = (run) => forkRefusalReason(configSchema.parse({ run }).run);

  it.each([{}, { runner: "claude" }, { runner: "command", command: ["node", "/opt/agent.mjs", "--quiet"] }])(
    "may be reviewed with %j",
    (run) => {
      expect(reasonFor(run)).toBeUndefined();
    },
  );

  it.each([
    [{ runner: "codex" }, "Codex reads through a shell"],
    [{ runner: { review: "codex" } }, "Codex reads through a shell"],
    [{ runner: "command", command: ["node", "agent.mjs"] }, "`run.command` starts among the fork's files"],
    ...["gemini", "copilot", "opencode"].map((runner) => [{ runner }, "starts among the fork's files"]),
    [{ runner: "acp", command: ["/opt/agent"] }, "may load the fork's settings"],
    [{ runner: "command", command: ["make"] }, "`run.command` starts among the fork's files"],
  ])("is refused with %j", (run, reason) => {
    expect(reasonFor(run)).toContain(reason);
  });
});
