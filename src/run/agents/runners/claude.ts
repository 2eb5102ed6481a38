import { readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import * as z from "zod";
import type { AgentReply } from "../executor.ts";
import { imageType } from "../images.ts";
import type { ProcessResult } from "../run-process.ts";
import { CLOUD_SETTINGS, pickVariables, variableNames } from "../variables.ts";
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

const NPM_PACKAGE = { name: "@anthropic-ai/claude-code", version: "2.1.358", needsInstallScript: true };

const SECRETS = ["ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN", "ANTHROPIC_AUTH_TOKEN"];
const CLOUD_SWITCHES = ["CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX"];
const ANTHROPIC = [
  ...SECRETS,
  ...CLOUD_SWITCHES,
  ...variableNames("ANTHROPIC_* CLAUDE_CODE_SKIP_BEDROCK_AUTH CLAUDE_CODE_SKIP_VERTEX_AUTH"),
];
const BEDROCK_FILES = variableNames(`
  AWS_WEB_IDENTITY_TOKEN_FILE AWS_SHARED_CREDENTIALS_FILE AWS_CONFIG_FILE AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE
`);
const BEDROCK = [
  ...BEDROCK_FILES,
  ...variableNames(`
    AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN AWS_BEARER_TOKEN_BEDROCK AWS_PROFILE AWS_ROLE_ARN
    AWS_ROLE_SESSION_NAME AWS_CONTAINER_*
  `),
];
const VERTEX_FILES = ["GOOGLE_APPLICATION_CREDENTIALS"];
const VERTEX = [...VERTEX_FILES, "VERTEX_REGION_*"];
const ALL_CREDENTIALS = [...ANTHROPIC, ...BEDROCK, ...VERTEX];

const NO_KEY =
  "Claude Code has no credentials. Set ANTHROPIC_API_KEY; or, for a subscription, set CLAUDE_CODE_OAUTH_TOKEN to " +
  "what `claude setup-token` prints; or set CLAUDE_CODE_USE_BEDROCK or CLAUDE_CODE_USE_VERTEX with that cloud's " +
  "variables. A run does not use your interactive login.";

const KEY_REFUSED = "Claude Code: the provider refused the key or token (401). Check that it is whole and not expired.";

const HEADLESS = ["--print", "--output-format", "stream-json", "--verbose", "--no-session-persistence"];
/** Without these flags, the repository's hooks and MCP servers would run where they can read the model's key. */
const NO_SETTINGS = ["--setting-sources", "", "--strict-mcp-config", "--disable-slash-commands"];
const READ_ONLY_TOOLS = ["--permission-mode", "dontAsk", "--tools", "Read,Glob,Grep"];
const WRITING_TOOLS = [
  "--permission-mode",
  "acceptEdits",
  "--tools",
  "Read,Glob,Grep,Edit,Write,Bash",
  "--allowedTools",
  "Bash",
];
const CLI_SANDBOX = { sandbox: { enabled: true, failIfUnavailable: true, allowUnsandboxedCommands: false } };
/** By default Claude Code retries a failed request for three minutes. The run does the longer waits, for all agents. */
const MAX_RETRIES = "4";

const isOn = (value = "") => /^(1|true|yes|on)$/i.test(value.trim());

export const claude: Runner = {
  npmPackage: NPM_PACKAGE,
  installHint: `Install Claude Code with \`npm install --global ${NPM_PACKAGE.name} --allow-scripts=${NPM_PACKAGE.name}\`, or choose another \`run.runner\`.`,
  credentials: {
    secrets: SECRETS,
    cloudSwitches: CLOUD_SWITCHES,
    variables: ALL_CREDENTIALS,
    files: [...BEDROCK_FILES, ...VERTEX_FILES],
  },
  // A read-only agent has no shell, and the repository's hooks and MCP servers are not loaded.
  forkSafety: () => ({ safe: true }),
  command: () => ["claude"],

  credentialProblems({ env }) {
    const usesCloud = CLOUD_SWITCHES.some((name) => isOn(env[name]));
    return usesCloud || SECRETS.some((name) => env[name]?.trim()) ? [] : [NO_KEY];
  },

  variables: ({ env }) => [
    ...ANTHROPIC,
    ...(isOn(env.CLAUDE_CODE_USE_BEDROCK) ? [...BEDROCK, ...CLOUD_SETTINGS] : []),
    ...(isOn(env.CLAUDE_CODE_USE_VERTEX) ? [...VERTEX, ...CLOUD_SETTINGS] : []),
  ],

  // A cloud's requests are signed with its own credentials, which the proxy cannot swap.
  modelApis: ({ env }) => (CLOUD_SWITCHES.some((name) => isOn(env[name])) ? [] : ["anthropic"]),

  refusedImage: mentionsImage,

  async prepareTurn(context) {
    // Claude Code runs this file before each shell command, so the agent's commands do not inherit the credentials.
    const prelude = join(context.tempDir, "prelude.sh");
    const hidden = Object.keys(pickVariables(context.env, ALL_CREDENTIALS)).filter((name) => /^\w+$/.test(name));
    await writeFile(prelude, `unset ${hidden.join(" ")}\n`);
    return {
      args: flags(context),
      ...(context.attachments.length > 0 && { input: await messageWithImages(context) }),
      env: {
        CLAUDE_CONFIG_DIR: context.tempDir,
        CLAUDE_ENV_FILE: prelude,
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
        CLAUDE_CODE_MAX_RETRIES: MAX_RETRIES,
      },
      shouldAbort: (chunk) => parseEvents(chunk, keyRefusedEvent).length > 0,
      readLine: (line) => (parseEvents(line, resultEvent).length > 0 ? "answered" : undefined),
    };
  },

  async readReply(result) {
    const event = parseEvents(result.stdout, resultEvent).at(-1);
    const reply = event ? resultReply(event) : crashReply(result);
    const refused = "fault" in reply && parseEvents(result.stdout, keyRefusedEvent).length > 0;
    return refused ? { usage: reply.usage, fault: "credentials", message: KEY_REFUSED } : reply;
  },
};

/** Claude Code takes images only as blocks of a message, which `--input-format stream-json` reads as one line. */
async function messageWithImages({ turn, attachments }: TurnContext): Promise<string> {
  const images = await Promise.all(
    attachments.map(async (path) => ({
      type: "image",
      source: { type: "base64", media_type: imageType(path), data: await readFile(path, "base64") },
    })),
  );
  const content = [...images, { type: "text", text: turn.prompt }];
  return `${JSON.stringify({ type: "user", message: { role: "user", content } })}\n`;
}

function flags({ turn, attachments, model, sandbox }: TurnContext): string[] {
  return [
    ...HEADLESS,
    ...(attachments.length > 0 ? ["--input-format", "stream-json"] : []),
    // Without this, its Read tool refuses a file outside the worktree.
    ...[...new Set(turn.task.images?.map(dirname))].map((folder) => `--add-dir=${folder}`),
    ...NO_SETTINGS,
    ...(turn.task.policy === "read-only" ? READ_ONLY_TOOLS : WRITING_TOOLS),
    ...(sandbox === "cli" ? ["--settings", JSON.stringify(CLI_SANDBOX)] : []),
    ...(model === null ? [] : [`--model=${model}`]),
    ...(Number.isFinite(turn.left.cost_usd)
      ? [`--max-budget-usd=${Math.max(turn.left.cost_usd, 0.0001).toFixed(4)}`]
      : []),
    ...["--json-schema", JSON.stringify(strictSchema(turn.answerSchema))],
  ];
}

const sum = (numbers: readonly number[]) => numbers.reduce((total, value) => total + value, 0);

/** Claude Code would keep retrying a refused key, so this event stops it. */
const keyRefusedEvent = z.object({ subtype: z.literal("api_retry"), error_status: z.literal(401) });

const assistantEvent = z.object({
  type: z.literal("assistant"),
  message: z.object({
    id: z.string(),
    usage: z
      .object({
        input_tokens: reportedAmount,
        cache_creation_input_tokens: reportedAmount,
        output_tokens: reportedAmount,
      })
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
  total_cost_usd: reportedAmount,
  // Unlike `usage`, this covers every model that Claude Code called, and is reported even after an interrupt.
  modelUsage: z
    .record(
      z.string(),
      z.object({ inputTokens: reportedAmount, cacheCreationInputTokens: reportedAmount, outputTokens: reportedAmount }),
    )
    .catch({}),
});

function crashReply(result: ProcessResult): AgentReply {
  // Each block of a message is an event of its own, and repeats the message's usage.
  const messages = new Map(
    parseEvents(result.stdout, assistantEvent).map(({ message }) => [message.id, message.usage]),
  );
  const usage = { tokens: sum([...messages.values()]), cost_usd: 0 };
  return { usage, fault: "crash", message: describeCrash("Claude Code", result) };
}

function resultReply(event: z.output<typeof resultEvent>): AgentReply {
  const tokens = sum(Object.values(event.modelUsage).flatMap((counts) => Object.values(counts)));
  const usage = { tokens, cost_usd: event.total_cost_usd };
  if (event.structured_output != null) return { usage, answer: event.structured_output };
  if (!event.is_error && event.subtype === "success") return { usage, ...parseAnswer(event.result) };

  const detail = tail([event.result, ...event.errors].join(" ")) || event.subtype;
  const message = `Claude Code: ${detail}`;
  if (event.subtype === "error_max_budget_usd") return { usage, fault: "budget", message };
  if (event.subtype === "error_max_structured_output_retries") return { usage, fault: "format", message };
  return {
    usage,
    fault: classifyProviderError(`${event.api_error_status} ${event.terminal_reason} ${detail}`),
    message,
  };
}
