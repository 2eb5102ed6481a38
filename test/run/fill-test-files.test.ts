import { expect, it } from "vitest";
import { parseConfig } from "../../src/config/config.ts";
import { agentShellVariables, shellEnvironment } from "../../src/run/agents/environment.ts";
import { fillTestFiles } from "../../src/run/rules/fill-test-files.ts";

const TWO = "(cd api && pytest {files:api})\n(cd web && vitest {files:./web/})\nexit 0";

it.each([
  ["jest {files}", ["a b.js", "-x.js"], "jest 'a b.js' ./-x.js"],
  ['jest "{files}"', ["$&.js"], "jest '$&.js'"],
  [TWO, ["api/t/a.py"], "(cd api && pytest t/a.py)\nexit 0"],
  [TWO, ["api/a.py", "web/-b.ts"], "(cd api && pytest a.py)\n(cd web && vitest ./-b.ts)\nexit 0"],
  [TWO, ["api/a.py", "api2/b.py"], undefined],
  ["go {files}\nvitest \\\n  {files:web}", ["a_test.go"], "go a_test.go"],
  ["go {files}\nvitest {files:web}", ["web/a.ts"], "vitest a.ts"],
  ["pytest {files:api} && vitest {files:web}", ["api/a.py"], undefined],
  ["jest {files}", [], undefined],
])("fills %j with %j", (template, files, command) => {
  expect(fillTestFiles(template, files)).toBe(command);
});

it("gives `run.variables` to setup, verify and agents, and a model's key to no agent", () => {
  const text = "run: { env: [DB], variables: { DB: fixed, TZ: UTC, N: 1, B: true, EMPTY: , OPENAI_API_KEY: fake } }";
  const { run } = parseConfig(new Map([[".github/swarm.yml", text]]));
  const shared = { TZ: "UTC", N: "1", B: "true" };
  expect(shellEnvironment({ TZ: "CET", DB: "mine", OPENAI_API_KEY: "a-real-key" }, run)).toEqual({
    ...{ CI: "true", NO_COLOR: "1", DB: "mine", OPENAI_API_KEY: "fake" },
    ...shared,
  });
  expect(agentShellVariables({ DB: "mine" }, run)).toEqual({ DB: "fixed", ...shared });
});
