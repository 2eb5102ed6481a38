import { expect, it } from "vitest";
import { configSchema } from "../../src/config/schema.ts";
import { explainFailure } from "../../src/run/explain-failure.ts";

function advice(output: string, { run = {}, env = {}, command = "npm test" } = {}) {
  const config = configSchema.parse({ run: { network: { ports: [3306] }, ...run } }).run;
  const causes = explainFailure({ key: "run.verify.test", command, exitCode: 1, output }, config, env);
  return causes.map((cause) => cause.advice).join(" ");
}

it.each([
  ["sh: 1: vitest: not found", "missing: `vitest`"],
  ["/usr/bin/bash: line 1: .venv/bin/pytest: No such file or directory", "missing: `.venv/bin/pytest`"],
  ["make: golangci-lint: No such file or directory", "missing: `golangci-lint`"],
  ['npm error npx canceled due to missing packages and no YES option: ["jest@30.0.0"]', "missing: `jest`"],
  ["/usr/bin/python3: No module named pytest", "missing: `pytest`"],
  ['npm error Missing script: "lint"', "no script `lint`"],
  ["Error: connect ECONNREFUSED 127.0.0.1:5432", "port 5432 of this machine"],
  ["Error: connect ECONNREFUSED ::1:6379", "port 6379 of this machine"],
  ['connection to server at "localhost" (127.0.0.1), port 5432 failed: Connection refused', "`run.network.ports`"],
  ["Error 111 connecting to localhost:6379. Connection refused.", "port 6379"],
  ["dial tcp [::1]:3306: connect: connection refused", "Nothing answers on port 3306"],
  ["Error: getaddrinfo EAI_AGAIN shop.test", "`run.network.allow`"],
  ["KeyError: 'DATABASE_URL'", "`DATABASE_URL` is not set"],
  [`Error: Failed to replace env in config: $\{NPM_TOKEN}`, "`NPM_TOKEN` is not set"],
  ["Error: Missing required environment variable: STRIPE_KEY", "`STRIPE_KEY` is not set"],
  ["GITHUB_TOKEN must be set", "never get `GITHUB_TOKEN`"],
  ["EROFS: read-only file system, mkdir '/opt/cache'", "`/opt/cache` read-only"],
  ["Cannot connect to the Docker daemon at unix:///var/run/docker.sock", "Docker cannot be reached"],
])("explains %s", (output, expected) => expect(advice(output)).toContain(expected));

it.each([
  "AssertionError: expected 1 to be 2",
  "Error: user not found",
  "KeyError: 'name'",
  "ERROR is missing",
  "Error: ENOENT: no such file or directory, open 'a.txt'",
])("guesses nothing from %s", (output) => expect(advice(output)).toBe(""));

it("tells a variable that is not listed from one that is not set, and from one that arrived", () => {
  const [output, env, run] = ["DB_URL is not set", { DB_URL: "x" }, { env: ["DB_URL"] }];
  expect(advice(output, { env })).toContain("Add it to `run.env`");
  expect(advice(output, { run })).toBe("The variable `DB_URL` is not set. Set it.");
  expect(advice(output, { env, run })).toBe("");
});

it("names a variable that the command reads, unless it has a value there", () => {
  expect(advice("", { command: "migrate $DB_URL" })).toContain("`DB_URL`");
  expect(advice("", { command: `DB_URL=x; migrate $DB_URL $\{DB_USER:-me}` })).toBe("");
});

it("finds no cause in the title of a test that passed", () => {
  expect(advice("  ✔ uses a default when NODE_ENV missing (1ms)\nok 2 - retries on ECONNREFUSED localhost:5432")).toBe(
    "",
  );
});
