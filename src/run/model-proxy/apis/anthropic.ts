import {
  asList,
  asObject,
  isObject,
  isSet,
  type Json,
  type ModelApi,
  objectsIn,
  type Refusal,
  type UsageReport,
} from "./model-api.ts";

/** The tools that the client runs itself, and the search among their definitions. */
const CLIENT_TOOL = /^(custom|(bash|text_editor|computer|memory)_\d+|tool_search_tool_\w+)$/;
const INLINE_SOURCES: readonly unknown[] = ["base64", "text", "content"];

export const anthropic: ModelApi = {
  keyVariables: ["ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN", "ANTHROPIC_AUTH_TOKEN"],
  baseUrlVariable: "ANTHROPIC_BASE_URL",
  defaultBaseUrl: "https://api.anthropic.com",
  basePath: "",
  customHeaders: { variable: "ANTHROPIC_CUSTOM_HEADERS", separator: /\r?\n/ },
  passedHeaders: /^(anthropic-|x-claude-code-|x-app$)/,
  endpoints: [
    { path: /^\/v1\/messages$/, usageFormat: { provider: "anthropic", flavor: "default" }, refusal, readEvent },
  ],
};

function refusal(body: Json): Refusal | undefined {
  const hasServerTool = asList(body.tools).some((tool) => !CLIENT_TOOL.test(String(asObject(tool).type ?? "custom")));
  if (hasServerTool || isSet(body.mcp_servers) || isSet(body.container)) return "tool";
  const blocks = objectsIn([body.system, body.messages], ["input"]);
  if (blocks.some(({ source }) => isObject(source) && !INLINE_SOURCES.includes(source.type))) return "url";
  // The provider bills its own summary of a long conversation, but leaves it out of the reply's totals.
  const compacts = objectsIn(body.context_management).some(({ type }) => String(type).startsWith("compact"));
  return compacts ? "unmetered" : undefined;
}

/** A stream has the input's counts in its first event, and the output's near its end. */
function readEvent(event: Json, known: UsageReport): UsageReport {
  const { model = known.reply?.model, usage } = event.type === "message_start" ? asObject(event.message) : event;
  if (!isObject(usage)) return known;
  // A later event may have null or zero for a count that it does not repeat.
  const counts = Object.fromEntries(Object.entries(usage).filter(([, count]) => count));
  return {
    reply: { model, usage: { input_tokens: 0, output_tokens: 0, ...asObject(known.reply?.usage), ...counts } },
    isFinal: event.type !== "message_start",
  };
}
