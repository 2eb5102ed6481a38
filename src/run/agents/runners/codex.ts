import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { OPENAI } from "../variables.ts";
import { amount, answerIn, describeCrash, ending, events } from "./output.ts";
import { providerFault } from "./provider-faults.ts";
import type { Runner, TurnContext } from "./runner.ts";

const KEYS = ["CODEX_API_KEY", "OPENAI_API_KEY"];
const NO_KEY =
  "Codex has no credentials. Set OPENAI_API_KEY or CODEX_API_KEY. A run does not use your interactive login.";

const HEADLESS = ["exec", "--json", "--skip-git-repo-check", "--ignore-user-config", "--ignore-rules"];
const SETTINGS = {
  model_provider: "swarmgate",
  "model_providers.swarmgate.name": "swarmgate",
  "model_providers.swarmgate.wire_api": "responses",
  "model_providers.swarmgate.request_max_retries": 1,
  "model_providers.swarmgate.stream_max_retries": 3,
  approval_policy: "never",
  // A login shell would reset PATH, and lose the user's toolchains.
  allow_login_shell: false,
  "shell_environment_policy.inherit": "all",
  "shell_environment_policy.exclude": OPENAI,
  "sandbox_workspace_write.network_access": true,
  "analytics.enabled": false,
  "feedback.enabled": false,
  "otel.metrics_exporter": "none",
  check_for_update_on_startup: false,
  web_search: "disabled",
  "features.plugins": false,
  "features.apps": false,
  "features.hooks": false,
  "features.shell_snapshot": false,
};

const MAX_NETWORK_WAITS = 4;

export const codex: Runner = {
  command: () => ["codex"],
  install: "Install Codex with `npm install --global @openai/codex`, or choose another `run.runner`.",
  missing: ({ env }) => (KEYS.some((name) => env[name]?.trim()) ? [] : [NO_KEY]),
  variables: () => OPENAI,
  // It retries server errors itself, but gives up at the first 429.
  isPassing: (message) => /\b429\b/.test(message),

  async start(context) {
    const { turn, model, env, tempDir } = context;
    const schema = join(tempDir, "answer-schema.json");
    await writeFile(schema, JSON.stringify(turn.answerSchema));
    const settings = {
      ...SETTINGS,
      "model_providers.swarmgate.base_url": env.OPENAI_BASE_URL ?? "https://api.openai.com/v1",
      "model_providers.swarmgate.env_key": KEYS.find((name) => env[name]?.trim()),
    };
    return {
      args: [
        ...HEADLESS,
        ...Object.entries(settings).flatMap(([key, value]) => ["--config", `${key}=${JSON.stringify(value)}`]),
        ...(model === null ? [] : [`--model=${model}`]),
        ...["--sandbox", sandboxMode(context), "--output-schema", schema, "-"],
      ],
      env: { CODEX_HOME: tempDir },
      shouldAbort: staysOffline(),
    };
  },

  async read(ended, { tempDir }) {
    const completed = events(ended.stdout, completedEvent).at(-1);
    const usage = { tokens: completed?.usage ?? (await loggedTokens(tempDir)), cost_usd: 0 };
    if (completed) return { usage, ...answerIn(events(ended.stdout, messageEvent).at(-1)?.item.text ?? "") };
    const said = events(ended.stdout, failure).at(-1);
    if (said === undefined) return { usage, fault: "crash", message: describeCrash("Codex", ended) };
    return { usage, fault: providerFault(said), message: `Codex: ${ending(said)}` };
  },
};

/** Whatever its retry settings, it waits without end for a provider that it cannot reach. */
function staysOffline(): (chunk: string) => boolean {
  let waits = 0;
  return (chunk) => {
    waits = events(chunk, failure).some((message) => message.includes("waiting for network")) ? waits + 1 : 0;
    return waits >= MAX_NETWORK_WAITS;
  };
}

/** Its sandbox does not always start inside ours, which then holds a read-only agent by itself. */
function sandboxMode({ turn, sandbox }: TurnContext): string {
  if (sandbox === "ours") return "danger-full-access";
  if (turn.task.policy === "read-only") return "read-only";
  return sandbox === "own" ? "workspace-write" : "danger-full-access";
}

const tokens = z
  .object({ input_tokens: amount, cached_input_tokens: amount, output_tokens: amount })
  .transform((used) => Math.max(used.input_tokens - used.cached_input_tokens, 0) + used.output_tokens);

const completedEvent = z.object({ type: z.literal("turn.completed"), usage: tokens });
const messageEvent = z.object({ item: z.object({ type: z.literal("agent_message"), text: z.string() }) });
const said = z.object({ message: z.string() });
const failure = z.union([
  z.object({ type: z.literal("turn.failed"), error: said }).transform(({ error }) => error.message),
  said.extend({ type: z.literal("error") }).transform(({ message }) => message),
]);
const loggedEvent = z.object({ payload: z.object({ info: z.object({ total_token_usage: tokens }) }) });

/** A turn that fails or is killed prints no usage, but its log has the running total. */
async function loggedTokens(tempDir: string): Promise<number> {
  const entries = await readdir(join(tempDir, "sessions"), { recursive: true, withFileTypes: true }).catch(() => []);
  let total = 0;
  for (const log of entries.filter((entry) => entry.isFile() && entry.name.endsWith(".jsonl"))) {
    const text = await readFile(join(log.parentPath, log.name), "utf8").catch(() => "");
    // The largest and not the last, because an overflow resets it.
    total += Math.max(0, ...events(text, loggedEvent).map(({ payload }) => payload.info.total_token_usage));
  }
  return total;
}
