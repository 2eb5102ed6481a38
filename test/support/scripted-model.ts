// Stands in for a model behind the real Claude Code and Codex CLIs. It speaks both vendors' streaming APIs on loopback,
// and does what a script says. It shows that we drive the CLIs correctly, and nothing about any model.
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { delimiter } from "node:path";
import { json } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { anthropic, openai } from "./scripted-model-apis.ts";

export interface Play {
  /** Files to write, by path from the worktree. */
  edits?: Record<string, string>;
  /** Shell commands to run after the edits. */
  commands?: string[];
  /** The structured answer, or prose. Without one the model never replies again. */
  answer?: object | string;
}
export interface Refusal {
  status: number;
  message: string;
  code?: string;
}

export const DUMMY_KEY = "dummy-key-for-the-scripted-model";
const AGENT_CLIS = fileURLToPath(new URL("../../.tools/agents/node_modules/.bin", import.meta.url));

/**
 * `script` is asked at every request, with the conversation's prompt, so it must answer one prompt in one way.
 * `refuse` may turn a request down, given how many came before it.
 */
export async function scriptedModel(
  script: (prompt: string) => Play,
  refuse = (_count): Refusal | undefined => undefined,
) {
  if (!existsSync(AGENT_CLIS)) throw new Error("The agent CLIs are not installed. Run .ci/run once.");
  const requests = [];
  const server = createServer(async (request, response) => {
    const api = { "/v1/messages": anthropic, "/v1/responses": openai }[request.url.split("?")[0]];
    if (!api || request.method !== "POST") return response.writeHead(404).end();
    const body = await json(request);
    const { prompt, toolResults } = api.read(body);
    const key = request.headers["x-api-key"] ?? request.headers.authorization?.replace("Bearer ", "");
    const refusal = key === DUMMY_KEY ? refuse(requests.length) : { status: 401, message: `Wrong key: ${key}` };
    requests.push({ model: body.model, prompt, toolResults, body });
    if (refusal) {
      const { status, message, code } = refusal;
      response.writeHead(status, { "content-type": "application/json" });
      return response.end(JSON.stringify({ type: "error", error: { type: code ?? "error", code, message } }));
    }
    const { edits = {}, commands = [], answer } = script(prompt);
    const calls = [...Object.entries(edits).map(([path, text]) => api.write(path, text)), ...commands.map(api.run)];
    const step = calls[toolResults.length] ?? (answer !== undefined && api.answer(answer));
    if (!step) return;
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of api.stream(step, `${requests.length}`, body.model)) {
      response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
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
      PATH: [AGENT_CLIS, process.env.PATH].join(delimiter),
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: DUMMY_KEY,
      OPENAI_BASE_URL: `${url}/v1`,
      OPENAI_API_KEY: DUMMY_KEY,
    },
  };
}
