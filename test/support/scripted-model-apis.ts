// The two wire formats of the scripted model: how to read a request, name a CLI's tools, and stream one step.
import { anthropicProblems, openaiProblems } from "./schema-rules.ts";

/** The token usage that each reply reports. Cached input tokens come on top of it, and a budget ignores them. */
export const TOKENS_PER_REPLY = 120;
const [INPUT, CACHED, OUTPUT] = [100, 50, 20];

const blocks = (content) => (typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []));
const textOf = (content) =>
  blocks(content)
    .map((block) => block.text ?? "")
    .join("\n");

export const anthropic = {
  schemaProblems: anthropicProblems,
  failInStream: ({ code, message }) => [{ type: "error", error: { type: code, message } }],
  read: ({ messages, tools }) => ({
    schema: tools?.find(({ name }) => name === "StructuredOutput")?.input_schema,
    images: blocks(messages[0].content).flatMap(({ type, source }) =>
      type === "image" ? `data:${source.media_type};base64,${source.data}` : [],
    ),
    // The CLI puts its own reminders before the prompt, and its notes on images after it.
    prompt: blocks(messages[0].content).findLast(({ text }) => text && !/^(<system-reminder>|\[Image)/.test(text)).text,
    toolResults: messages
      .flatMap(({ content }) => blocks(content))
      .filter(({ type }) => type === "tool_result")
      .map(({ content }) => textOf(content)),
  }),
  write: (file_path, content) => ({ name: "Write", input: { file_path, content } }),
  look: (file_path) => ({ name: "Read", input: { file_path } }),
  run: (command) => ({ name: "Bash", input: { command } }),
  answer: (answer) => (typeof answer === "string" ? { text: answer } : { name: "StructuredOutput", input: answer }),
  stream({ name, input, text }, id, model) {
    const usage = { input_tokens: INPUT, cache_read_input_tokens: CACHED, output_tokens: OUTPUT };
    const [content_block, delta] = name
      ? [
          { type: "tool_use", id: `toolu_${id}`, name, input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(input) },
        ]
      : [
          { type: "text", text: "" },
          { type: "text_delta", text },
        ];
    return [
      {
        type: "message_start",
        message: { id: `msg_${id}`, type: "message", role: "assistant", model, content: [], usage },
      },
      { type: "content_block_start", index: 0, content_block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: name ? "tool_use" : "end_turn" }, usage },
      { type: "message_stop" },
    ];
  },
};

export const openai = {
  schemaProblems: openaiProblems,
  failInStream: ({ code, message }) => [
    { type: "response.failed", response: { id: "resp", error: { code, message } } },
  ],
  read: ({ input, text }) => ({
    schema: text?.format?.schema,
    images: input.flatMap(({ content }) => blocks(content)).flatMap(({ image_url }) => image_url ?? []),
    prompt: textOf(input.findLast(({ role }) => role === "user").content),
    toolResults: input.filter(({ type }) => type?.endsWith("_call_output")).map(({ output }) => textOf(output)),
  }),
  write(path, text) {
    const lines = text.replace(/\n$/, "").split("\n");
    const patch = ["*** Begin Patch", `*** Add File: ${path}`, ...lines.map((line) => `+${line}`), "*** End Patch"];
    return openai.run(`apply_patch <<'END_OF_PATCH'\n${patch.join("\n")}\nEND_OF_PATCH`);
  },
  run: (cmd) => ({ type: "function_call", name: "exec_command", arguments: JSON.stringify({ cmd }) }),
  answer: (answer) => ({
    type: "message",
    role: "assistant",
    content: [{ type: "output_text", text: typeof answer === "string" ? answer : JSON.stringify(answer) }],
  }),
  stream(item, id) {
    const usage = {
      input_tokens: INPUT + CACHED,
      input_tokens_details: { cached_tokens: CACHED },
      output_tokens: OUTPUT,
      total_tokens: INPUT + CACHED + OUTPUT,
    };
    return [
      { type: "response.created", response: { id: `resp_${id}` } },
      { type: "response.output_item.done", item: { ...item, call_id: `call_${id}` } },
      { type: "response.completed", response: { id: `resp_${id}`, usage } },
    ];
  },
};
