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

/** The tools that the client runs itself, a group of tools, and the search among their definitions. */
const CLIENT_TOOLS: readonly unknown[] = [
  "function",
  "custom",
  "local_shell",
  "apply_patch",
  "namespace",
  "tool_search",
];
/** A stored `prompt` can bring tools of its own. The last two are how gateways switch on web search. */
const SERVER_TOOL_FIELDS = ["web_search_options", "prompt", "plugins", "search_parameters"];
/** These models search the web without being given a tool. */
const SEARCHING_MODEL = /-search|deep-research|:online/i;
const URL_FIELDS = ["image_url", "file_url", "video_url", "audio_url"];
const TOOL_DATA = ["parameters", "arguments", "output_schema"];

export const openai: ModelApi = {
  keyVariables: ["OPENAI_API_KEY", "CODEX_API_KEY"],
  baseUrlVariable: "OPENAI_BASE_URL",
  defaultBaseUrl: "https://api.openai.com/v1",
  basePath: "/v1",
  customHeaders: { variable: "OPENAI_CUSTOM_HEADERS", separator: /\r?\n/ },
  passedHeaders: /^(openai-|x-openai-|x-codex-|(originator|(session|thread|conversation)[-_]id)$)/,
  endpoints: [
    {
      path: /^\/responses$/,
      usageFormat: { provider: "openai", flavor: "responses" },
      refusal,
      readEvent: readResponse,
    },
    {
      path: /^\/chat\/completions$/,
      usageFormat: { provider: "openai", flavor: "chat" },
      refusal,
      askForUsage: (body) =>
        body.stream ? { ...body, stream_options: { ...asObject(body.stream_options), include_usage: true } } : body,
      readEvent: readChatChunk,
    },
  ],
};

function refusal(body: Json): Refusal | undefined {
  const parts = objectsIn([body.input, body.messages], TOOL_DATA);
  // A group holds tools of its own, and an item of the conversation can add some.
  const tools = [body, ...objectsIn(body.tools, TOOL_DATA), ...parts].flatMap((holder) => asList(holder.tools));
  if (!tools.map(asObject).every(isClientTool) || SERVER_TOOL_FIELDS.some((field) => isSet(body[field]))) return "tool";
  if (SEARCHING_MODEL.test(String(body.model))) return "tool";
  if (parts.some(mustBeFetched)) return "url";
  return isSet(body.background) || isSet(body.context_management) ? "unmetered" : undefined;
}

function isClientTool({ type, environment }: Json): boolean {
  return CLIENT_TOOLS.includes(type) || (type === "shell" && asObject(environment).type === "local");
}

function mustBeFetched(part: Json): boolean {
  const urls = URL_FIELDS.flatMap((field) => asList(part[field])).map((url) => (isObject(url) ? url.url : url));
  // Some gateways take a URL as `file_data`, which is otherwise base64 with or without `data:` before it.
  const isFileUrl = /^\s*(?!data:)[\w+.-]+:/.test(String(part.file_data ?? ""));
  return isFileUrl || isSet(part.file_id) || urls.some((url) => !String(url).startsWith("data:"));
}

function readResponse(event: Json, known: UsageReport): UsageReport {
  const { model, usage, service_tier, status } = isObject(event.response) ? event.response : event;
  return isObject(usage) ? { reply: { model, usage, service_tier }, isFinal: status !== "in_progress" } : known;
}

/** Some gateways put running counts in every chunk. They are final once no choice is still being written. */
function readChatChunk({ model, usage, service_tier, choices }: Json, known: UsageReport): UsageReport {
  if (!isObject(usage)) return known;
  const isWriting = ({ delta, finish_reason }: Json): boolean =>
    !finish_reason && Object.entries(asObject(delta)).some(([key, value]) => key !== "role" && value);
  return { reply: { model, usage, service_tier }, isFinal: !asList(choices).map(asObject).some(isWriting) };
}
