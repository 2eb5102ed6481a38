// Stands in for a model behind the real agent CLIs. It speaks their vendors' streaming APIs on loopback,
// and does what a script says. It shows that we drive the CLIs correctly, and nothing about any model.
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { delimiter } from "node:path";
import { json } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { withRequiredKeys } from "./schema-rules.ts";
import { acpCliApi } from "./scripted-model-acp-clis.ts";
import { anthropic, openai } from "./scripted-model-apis.ts";

export interface Play {
  /** Files to write, by path from the worktree. */
  edits?: Record<string, string>;
  /** Files to read with Claude Code's own tool, after the edits. */
  reads?: string[];
  /** Shell commands to run after the edits. */
  commands?: string[];
  /** The structured answer, or prose. Without one the model never replies again. */
  answer?: object | string;
}
export interface Refusal {
  /** With 200, the error arrives in the stream. */
  status: number;
  message: string;
  code?: string;
  headers?: Record<string, string>;
}

export const DUMMY_KEY = "dummy-key-for-the-scripted-model";
const AGENT_CLIS = fileURLToPath(new URL("../../.tools/agents/node_modules/.bin", import.meta.url));
const ACP_CLIS = fileURLToPath(new URL("../../.tools/acp-agents/node_modules/.bin", import.meta.url));

/**
 * `script` is asked at every request, with the conversation's prompt, so it must answer one prompt in one way.
 * `refuse` may turn a request down, given how many came before it and the images in it. A request whose answer schema
 * breaks its provider's rules is always turned down. `acpCli` names the CLI, if it is neither Claude Code nor Codex.
 */
export async function scriptedModel(
  script: (prompt: string) => Play,
  refuse = (_count, _images): Refusal | undefined => undefined,
  acpCli?: string,
) {
  const clis = acpCli ? ACP_CLIS : AGENT_CLIS;
  if (!existsSync(clis)) throw new Error("The agent CLIs are not installed. Run .ci/run once.");
  const requests = [];
  const server = createServer(async (request, response) => {
    const [path] = request.url.split("?");
    const api = acpCli ? acpCliApi(acpCli, path) : { "/v1/messages": anthropic, "/v1/responses": openai }[path];
    if (!api || request.method !== "POST") return response.writeHead(404).end();
    const body = await json(request);
    const { prompt, toolResults, schema, images } = api.read(body);
    const key =
      request.headers["x-api-key"] ??
      request.headers["x-goog-api-key"] ??
      request.headers.authorization?.replace("Bearer ", "");
    const [problem] = schema ? api.schemaProblems(schema) : [];
    const invalid = problem && { status: 400, code: "invalid_json_schema", message: `Invalid schema: ${problem}` };
    const refusal =
      key === DUMMY_KEY ? (invalid ?? refuse(requests.length, images)) : { status: 401, message: `Wrong key: ${key}` };
    requests.push({ path, model: body.model, prompt, toolResults, schema, images, body });
    const send = (events) => {
      response.writeHead(200, { "content-type": "text/event-stream" });
      const name = ({ type }) => (type ? `event: ${type}\n` : "");
      response.end(events.map((event) => `${name(event)}data: ${JSON.stringify(event)}\n\n`).join(""));
    };
    if (refusal?.status === 200 && body.stream) return send(api.failInStream(refusal));
    if (refusal) {
      const { status, message, code, headers } = refusal;
      // After an error in the stream, Claude Code asks again without streaming.
      response.writeHead(status === 200 ? 529 : status, { "content-type": "application/json", ...headers });
      return response.end(JSON.stringify({ type: "error", error: { type: code ?? "error", code, message } }));
    }
    const { edits = {}, reads = [], commands = [], answer } = script(prompt);
    const calls = [
      ...Object.entries(edits).map(([path, text]) => api.write(path, text)),
      ...reads.map((path) => api.look(path)),
      ...commands.map(api.run),
    ];
    const whole = typeof answer === "object" && schema ? withRequiredKeys(schema, answer) : answer;
    const step = calls[toolResults.length] ?? (whole !== undefined && api.answer(whole));
    if (step) send(api.stream(step, `${requests.length}`, body.model));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const close = () => {
    server.closeAllConnections();
    server.close();
  };
  onTestFinished(close);
  const url = `http://127.0.0.1:${server.address().port}`;
  return {
    requests,
    close,
    /** With an empty HOME, all the environment that a run needs. */
    env: {
      PATH: [clis, process.env.PATH].join(delimiter),
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: DUMMY_KEY,
      OPENAI_BASE_URL: `${url}/v1`,
      OPENAI_API_KEY: DUMMY_KEY,
      GOOGLE_GEMINI_BASE_URL: url,
      GEMINI_API_KEY: DUMMY_KEY,
    },
  };
}
