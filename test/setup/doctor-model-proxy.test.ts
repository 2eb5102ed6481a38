import { expect, test } from "vitest";
import { configSchema } from "../../src/config/schema.ts";
import { diagnoseModelProxy } from "../../src/setup/doctor/model-proxy.ts";
import { installedIn } from "../../src/setup/installed.ts";

const COMMAND = { runner: "command", command: ["./agent"] };

test.each([
  [{}, {}, /^The key for claude stays outside/],
  [{ runner: "codex" }, { CLAUDE_CODE_USE_VERTEX: 1 }, /^The key for codex stays outside/],
  [{}, { CLAUDE_CODE_USE_BEDROCK: 1 }, /^Warning: with CLAUDE_CODE_USE_BEDROCK, claude signs .* can read them/],
  [{ sandbox: "off" }, {}, /^Warning: .* Set `run.sandbox: auto`/],
  [COMMAND, {}, /^Warning: .* set `run.command_uses_proxy: true`/],
  [{ ...COMMAND, command_uses_proxy: true }, {}, /^The key for command stays outside/],
])("doctor says where the key is with %j and the variables %j, and still passes", (run, env, message) => {
  const workflow = JSON.stringify({ jobs: { run: { steps: [{ with: { job: "run" }, env }] } } });
  const diagnoses = diagnoseModelProxy({
    config: { ok: true, value: configSchema.parse({ run }) },
    profiles: ["coding"],
    installed: installedIn(new Map([[".github/workflows/swarm-run.yml", workflow]])),
  });
  expect(diagnoses).toMatchObject([{ id: "model-proxy", status: "ok", message: expect.stringMatching(message) }]);
});
