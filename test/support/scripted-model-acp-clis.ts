// How the scripted model talks with Gemini CLI, Copilot CLI and opencode: their tools' names, and the APIs they call.
import { anthropic } from "./scripted-model-apis.ts";

/** Each reply has the usage that `TOKENS_PER_REPLY` states. */
const [INPUT, CACHED, OUTPUT] = [100, 50, 20];

const TOOLS = {
  gemini: {
    write: (file_path, content) => ({ name: "write_file", input: { file_path, content } }),
    look: (file_path) => ({ name: "read_file", input: { file_path } }),
    run: (command) => ({ name: "run_shell_command", input: { command } }),
  },
  copilot: {
    // Its tools for editing differ by model, and `create` takes only a full path.
    write: (path, text) => TOOLS.copilot.run(`echo ${Buffer.from(text).toString("base64")} | base64 -d > ${path}`),
    look: (path) => ({ name: "view", input: { path } }),
    run: (command) => ({ name: "bash", input: { command, description: "Run it" } }),
  },
  opencode: {
    write: (filePath, content) => ({ name: "write", input: { filePath, content } }),
    look: (filePath) => ({ name: "read", input: { filePath } }),
    run: (command) => ({ name: "bash", input: { command, description: "Run it" } }),
  },
};

const blocks = (content) => (typeof content === "string" ? [{ text: content }] : (content ?? []));
const textOf = (content) =>
  blocks(content)
    .flatMap(({ text }) => text ?? [])
    .join("\n");
const userBlocks = (messages) =>
  messages.filter(({ role }) => role === "user").flatMap(({ content, parts }) => blocks(content ?? parts));

const messages = {
  read: (body) => ({
    prompt: textOf(userBlocks(body.messages)),
    images: userBlocks(body.messages).flatMap(({ source }) => source?.data ?? []),
    toolResults: userBlocks(body.messages).flatMap(({ type, content }) =>
      type === "tool_result" ? textOf(content) : [],
    ),
  }),
  stream: anthropic.stream,
};

const chat = {
  read: (body) => ({
    prompt: textOf(userBlocks(body.messages)),
    images: userBlocks(body.messages).flatMap(({ image_url }) => image_url?.url ?? []),
    toolResults: body.messages.filter(({ role }) => role === "tool").map(({ content }) => textOf(content)),
  }),
  stream({ name, input, text }, id, model) {
    const call = { index: 0, id: `call_${id}`, type: "function", function: { name, arguments: JSON.stringify(input) } };
    const chunk = { id: `chat_${id}`, object: "chat.completion.chunk", created: 1, model };
    const delta = { role: "assistant", ...(name ? { tool_calls: [call] } : { content: text }) };
    const usage = {
      prompt_tokens: INPUT + CACHED,
      prompt_tokens_details: { cached_tokens: CACHED },
      completion_tokens: OUTPUT,
      total_tokens: INPUT + CACHED + OUTPUT,
    };
    return [
      { ...chunk, choices: [{ index: 0, delta }] },
      { ...chunk, choices: [{ index: 0, delta: {}, finish_reason: name ? "tool_calls" : "stop" }], usage },
    ];
  },
};

const responses = {
  read: ({ input }) => ({
    prompt: textOf(userBlocks(input)),
    images: userBlocks(input).flatMap(({ image_url }) => image_url ?? []),
    toolResults: input.filter(({ type }) => type?.endsWith("_call_output")).map(({ output }) => textOf(output)),
  }),
  stream({ name, input, text }, id, model) {
    const kind = name
      ? { type: "function_call", call_id: `call_${id}`, name, arguments: JSON.stringify(input) }
      : { type: "message", role: "assistant", content: [{ type: "output_text", text, annotations: [] }] };
    const item = { id: `item_${id}`, status: "completed", ...kind };
    const response = { id: `resp_${id}`, object: "response", created_at: 1, model, output: [] };
    const usage = {
      input_tokens: INPUT + CACHED,
      input_tokens_details: { cached_tokens: CACHED },
      output_tokens: OUTPUT,
      output_tokens_details: { reasoning_tokens: 0 },
      total_tokens: INPUT + CACHED + OUTPUT,
    };
    const place = { output_index: 0, content_index: 0, item_id: item.id };
    return [
      { type: "response.created", response },
      { type: "response.output_item.added", output_index: 0, item: name ? item : { ...item, content: [] } },
      ...(name ? [] : [{ type: "response.output_text.delta", ...place, delta: text }]),
      { type: "response.output_item.done", output_index: 0, item },
      { type: "response.completed", response: { ...response, status: "completed", output: [item], usage } },
    ];
  },
};

const generateContent = {
  read: ({ contents }) => ({
    prompt: textOf(userBlocks(contents)),
    images: userBlocks(contents).flatMap(({ inlineData }) => inlineData?.data ?? []),
    toolResults: userBlocks(contents).flatMap(({ functionResponse: it }) => (it ? JSON.stringify(it.response) : [])),
  }),
  stream({ name, input, text }) {
    const content = { role: "model", parts: [name ? { functionCall: { name, args: input } } : { text }] };
    const usageMetadata = {
      promptTokenCount: INPUT + CACHED,
      cachedContentTokenCount: CACHED,
      candidatesTokenCount: OUTPUT,
      totalTokenCount: INPUT + CACHED + OUTPUT,
    };
    return [{ candidates: [{ content, finishReason: "STOP" }], usageMetadata }];
  },
};

/** The API at a path, with that CLI's tools. */
export function acpCliApi(cli: string, path: string) {
  const api = path.endsWith(":streamGenerateContent")
    ? generateContent
    : { "/v1/messages": messages, "/v1/chat/completions": chat, "/v1/responses": responses }[path];
  const answer = (given) => ({ text: typeof given === "string" ? given : JSON.stringify(given) });
  return api && { ...api, ...TOOLS[cli], answer };
}
