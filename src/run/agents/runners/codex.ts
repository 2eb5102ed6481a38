import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import {
  classifyProviderError,
  describeCrash,
  mentionsImage,
  parseAnswer,
  parseEvents,
  reportedAmount,
  tail,
} from "./output.ts";
import type { Runner, TurnContext } from "./runner.ts";
import { strictSchema } from "./strict-schema.ts";

const NPM_PACKAGE = { name: "@openai/codex", version: "0.177.3" };

/** If both are set, the last one is used. */
const SECRETS = ["OPENAI_API_KEY", "CODEX_API_KEY"];
const OPENAI = ["CODEX_API_KEY", "OPENAI_*"];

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
  npmPackage: NPM_PACKAGE,
  installHint: `Install Codex with \`npm install --global ${NPM_PACKAGE.name}\`, or choose another \`run.runner\`.`,
  credentials: { secrets: SECRETS, cloudSwitches: [], variables: OPENAI, files: [] },
  forkSafety: () => ({
    safe: false,
    reason: "Codex reads through a shell, so it could be talked into running the fork's code beside the model's key.",
  }),
  command: () => ["codex"],
  credentialProblems: ({ env }) => (SECRETS.some((name) => env[name]?.trim()) ? [] : [NO_KEY]),
  variables: () => OPENAI,
  modelApis: () => ["openai"],
  refusedImage: mentionsImage,

  async prepareTurn(context) {
    const { turn, attachments, model, env, tempDir } = context;
    const schema = join(tempDir, "answer-schema.json");
    await writeFile(schema, JSON.stringify(strictSchema(turn.answerSchema)));
    const settings = {
      ...SETTINGS,
      "model_providers.swarmgate.base_url": env.OPENAI_BASE_URL,
      "model_providers.swarmgate.env_key": SECRETS.findLast((name) => env[name]?.trim()),
    };
    return {
      args: [
        ...HEADLESS,
        ...attachments.map((path) => `--image=${path}`),
        ...Object.entries(settings).flatMap(([key, value]) => ["--config", `${key}=${JSON.stringify(value)}`]),
        ...(model === null ? [] : [`--model=${model}`]),
        ...["--sandbox", sandboxMode(context), "--output-schema", schema, "-"],
      ],
      env: { CODEX_HOME: tempDir },
      shouldAbort: abortWhenOffline(),
      readLine: (line) => (parseEvents(line, lastEvent).length > 0 ? "answered" : undefined),
    };
  },

  async readReply(result, { tempDir }) {
    const completed = parseEvents(result.stdout, completedEvent).at(-1);
    const usage = { tokens: completed?.usage ?? (await loggedTokens(tempDir)), cost_usd: 0 };
    if (completed) return { usage, ...parseAnswer(parseEvents(result.stdout, messageEvent).at(-1)?.item.text ?? "") };
    const error = parseEvents(result.stdout, errorEvent).at(-1);
    if (error === undefined) return { usage, fault: "crash", message: describeCrash("Codex", result) };
    return { usage, fault: classifyProviderError(error), message: `Codex: ${tail(error)}` };
  },
};

/** Whatever its retry settings, Codex waits for ever for a provider that it cannot reach. */
function abortWhenOffline(): (chunk: string) => boolean {
  let waits = 0;
  return (chunk) => {
    waits = parseEvents(chunk, errorEvent).some((message) => message.includes("waiting for network")) ? waits + 1 : 0;
    return waits >= MAX_NETWORK_WAITS;
  };
}

/**
 * Codex's sandbox does not always start inside bubblewrap, so it is off there. Bubblewrap enforces read-only itself.
 */
function sandboxMode({ turn, sandbox }: TurnContext): string {
  if (sandbox === "bubblewrap") return "danger-full-access";
  if (turn.task.policy === "read-only") return "read-only";
  return sandbox === "cli" ? "workspace-write" : "danger-full-access";
}

const tokenCount = z
  .object({ input_tokens: reportedAmount, cached_input_tokens: reportedAmount, output_tokens: reportedAmount })
  .transform((used) => Math.max(used.input_tokens - used.cached_input_tokens, 0) + used.output_tokens);

const completedEvent = z.object({ type: z.literal("turn.completed"), usage: tokenCount });
const lastEvent = z.object({ type: z.enum(["turn.completed", "turn.failed"]) });
const messageEvent = z.object({ item: z.object({ type: z.literal("agent_message"), text: z.string() }) });
const errorBody = z.object({ message: z.string() });
const errorEvent = z.union([
  z.object({ type: z.literal("turn.failed"), error: errorBody }).transform(({ error }) => error.message),
  errorBody.extend({ type: z.literal("error") }).transform(({ message }) => message),
]);
const loggedEvent = z.object({ payload: z.object({ info: z.object({ total_token_usage: tokenCount }) }) });

/** A turn that fails or is killed prints no usage, but its log has the running total. */
async function loggedTokens(tempDir: string): Promise<number> {
  const entries = await readdir(join(tempDir, "sessions"), { recursive: true, withFileTypes: true }).catch(() => []);
  let total = 0;
  for (const log of entries.filter((entry) => entry.isFile() && entry.name.endsWith(".jsonl"))) {
    const text = await readFile(join(log.parentPath, log.name), "utf8").catch(() => "");
    // Take the largest total, not the last: Codex resets the count when the context overflows.
    total += Math.max(0, ...parseEvents(text, loggedEvent).map(({ payload }) => payload.info.total_token_usage));
  }
  return total;
}
