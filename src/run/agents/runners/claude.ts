import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { pick } from "../environment.ts";
import type { AgentReply } from "../executor.ts";
import type { ProcessResult } from "../launch.ts";
import { ANTHROPIC, BEDROCK, CLOUD_SETTINGS, MODEL_CREDENTIALS, VERTEX } from "../variables.ts";
import { amount, answerIn, describeCrash, ending, events } from "./output.ts";
import { providerFault } from "./provider-faults.ts";
import type { Runner, TurnContext } from "./runner.ts";

const KEYS = ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"];
const NO_KEY =
  "Claude Code has no credentials. Set ANTHROPIC_API_KEY; or, for a subscription, set CLAUDE_CODE_OAUTH_TOKEN to " +
  "what `claude setup-token` prints; or set CLAUDE_CODE_USE_BEDROCK or CLAUDE_CODE_USE_VERTEX with that cloud's " +
  "variables. A run does not use your interactive login.";

const KEY_REFUSED = "Claude Code: the provider refused the key or token (401). Check that it is whole and not expired.";

const HEADLESS = ["--print", "--output-format", "stream-json", "--verbose", "--no-session-persistence"];
/** Without these, the repository's hooks and MCP servers would run beside the key. */
const NO_SETTINGS = ["--setting-sources", "", "--strict-mcp-config", "--disable-slash-commands"];
const READER = ["--permission-mode", "dontAsk", "--tools", "Read,Glob,Grep"];
const WRITER = [
  "--permission-mode",
  "acceptEdits",
  "--tools",
  "Read,Glob,Grep,Edit,Write,Bash",
  "--allowedTools",
  "Bash",
];
const OWN_SANDBOX = { sandbox: { enabled: true, failIfUnavailable: true, allowUnsandboxedCommands: false } };
/** Left alone, it retries for three minutes. */
const RETRIES = "4";

const isOn = (value = "") => /^(1|true|yes|on)$/i.test(value.trim());

export const claude: Runner = {
  command: () => ["claude"],
  install: "Install Claude Code with `npm install --global @anthropic-ai/claude-code`, or choose another `run.runner`.",

  missing({ env }) {
    const inCloud = isOn(env.CLAUDE_CODE_USE_BEDROCK) || isOn(env.CLAUDE_CODE_USE_VERTEX);
    return inCloud || KEYS.some((name) => env[name]?.trim()) ? [] : [NO_KEY];
  },

  variables: ({ env }) => [
    ...ANTHROPIC,
    ...(isOn(env.CLAUDE_CODE_USE_BEDROCK) ? [...BEDROCK, ...CLOUD_SETTINGS] : []),
    ...(isOn(env.CLAUDE_CODE_USE_VERTEX) ? [...VERTEX, ...CLOUD_SETTINGS] : []),
  ],

  async start(context) {
    // Claude Code runs this file before each shell command.
    const prelude = join(context.tempDir, "prelude.sh");
    const hidden = Object.keys(pick(context.env, MODEL_CREDENTIALS)).filter((name) => /^\w+$/.test(name));
    await writeFile(prelude, `unset ${hidden.join(" ")}\n`);
    return {
      args: flags(context),
      env: {
        CLAUDE_CONFIG_DIR: context.tempDir,
        CLAUDE_ENV_FILE: prelude,
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
        CLAUDE_CODE_MAX_RETRIES: RETRIES,
      },
      shouldAbort: (chunk) => events(chunk, keyRefusedEvent).length > 0,
    };
  },

  async read(ended) {
    const result = events(ended.stdout, resultEvent).at(-1);
    const reply = result ? replyFrom(result) : crashed(ended);
    const refused = "fault" in reply && events(ended.stdout, keyRefusedEvent).length > 0;
    return refused ? { usage: reply.usage, fault: "credentials", message: KEY_REFUSED } : reply;
  },
};

function flags({ turn, model, sandbox }: TurnContext): string[] {
  return [
    ...HEADLESS,
    ...NO_SETTINGS,
    ...(turn.task.policy === "read-only" ? READER : WRITER),
    ...(sandbox === "own" ? ["--settings", JSON.stringify(OWN_SANDBOX)] : []),
    ...(model === null ? [] : [`--model=${model}`]),
    ...(Number.isFinite(turn.left.cost_usd)
      ? [`--max-budget-usd=${Math.max(turn.left.cost_usd, 0.0001).toFixed(4)}`]
      : []),
    ...["--json-schema", JSON.stringify(turn.answerSchema)],
  ];
}

const sum = (numbers: readonly number[]) => numbers.reduce((total, one) => total + one, 0);

/** It would go on trying the same key. */
const keyRefusedEvent = z.object({ subtype: z.literal("api_retry"), error_status: z.literal(401) });

const assistantEvent = z.object({
  type: z.literal("assistant"),
  message: z.object({
    id: z.string(),
    usage: z
      .object({ input_tokens: amount, cache_creation_input_tokens: amount, output_tokens: amount })
      .transform((counts) => sum(Object.values(counts))),
  }),
});

const resultEvent = z.object({
  type: z.literal("result"),
  subtype: z.string().catch(""),
  is_error: z.boolean().catch(false),
  terminal_reason: z.string().catch(""),
  api_error_status: z.number().nullable().catch(null),
  result: z.string().catch(""),
  errors: z.array(z.string()).catch([]),
  structured_output: z.unknown().optional(),
  total_cost_usd: amount,
  // Unlike `usage`, this covers every model that it called, and is there after an interrupt.
  modelUsage: z
    .record(z.string(), z.object({ inputTokens: amount, cacheCreationInputTokens: amount, outputTokens: amount }))
    .catch({}),
});

function crashed(ended: ProcessResult): AgentReply {
  // Each block of a message is an event of its own, and repeats the message's usage.
  const messages = new Map(events(ended.stdout, assistantEvent).map(({ message }) => [message.id, message.usage]));
  const usage = { tokens: sum([...messages.values()]), cost_usd: 0 };
  return { usage, fault: "crash", message: describeCrash("Claude Code", ended) };
}

function replyFrom(event: z.output<typeof resultEvent>): AgentReply {
  const tokens = sum(Object.values(event.modelUsage).flatMap((counts) => Object.values(counts)));
  const usage = { tokens, cost_usd: event.total_cost_usd };
  if (event.structured_output != null) return { usage, answer: event.structured_output };
  if (!event.is_error && event.subtype === "success") return { usage, ...answerIn(event.result) };

  const said = ending([event.result, ...event.errors].join(" ")) || event.subtype;
  const message = `Claude Code: ${said}`;
  if (event.subtype === "error_max_budget_usd") return { usage, fault: "budget", message };
  if (event.subtype === "error_max_structured_output_retries") return { usage, fault: "format", message };
  return { usage, fault: providerFault(`${event.api_error_status} ${event.terminal_reason} ${said}`), message };
}
