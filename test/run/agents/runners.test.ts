import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { configSchema } from "../../../src/config/schema.ts";
import { shellEnvironment } from "../../../src/run/agents/environment.ts";
import { forkRefusalReason, RUNNERS } from "../../../src/run/agents/runners/index.ts";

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
      expect(Object.keys(shellEnvironment(env, Object.keys(env))).sort()).toEqual(["CI", "DATABASE_URL", "NO_COLOR"]);
    },
  );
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
    [{ runner: "command", command: ["make"] }, "`run.command` starts among the fork's files"],
  ])("is refused with %j", (run, reason) => {
    expect(reasonFor(run)).toContain(reason);
  });
});
