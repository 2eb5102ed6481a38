import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { ModelProxy } from "../../../src/run/model-proxy/proxy.ts";
import { proxiedEnvironment, routesFor } from "../../../src/run/model-proxy/routes.ts";

export const KEYS = {
  ANTHROPIC_API_KEY: "dummy-anthropic-key",
  OPENAI_API_KEY: "dummy-openai-key",
  GEMINI_API_KEY: "dummy-gemini-key",
};

export const events = (...list) => list.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("");
export const stream = (response) => response.writeHead(200, { "content-type": "text/event-stream" });

export async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return server.address().port;
}

/** A provider on loopback that records its requests. By default each reply uses 120 tokens, by Anthropic's API. */
export async function provider(
  reply = (response, { body }) =>
    response.end(JSON.stringify({ model: body.model, usage: { input_tokens: 100, output_tokens: 20 } })),
  create = createServer,
) {
  const requests = [];
  const port = await listen(
    create(async (request, response) => {
      const raw = await text(request);
      requests.push({ url: request.url, headers: request.headers, raw, body: JSON.parse(raw) });
      reply(response, requests.at(-1));
    }),
  );
  const url = `http://127.0.0.1:${port}`;
  const env = { ...KEYS, ANTHROPIC_BASE_URL: url, OPENAI_BASE_URL: `${url}/v1`, GOOGLE_GEMINI_BASE_URL: url };
  return { requests, port, url, env };
}

export const GEMINI_PATH = "/v1beta/models/gemini-2.5-pro:streamGenerateContent?alt=sse";
const CALLS = {
  anthropic: ["/v1/messages?beta=true", "claude-sonnet-4-6", (env) => ({ "x-api-key": env.ANTHROPIC_API_KEY })],
  responses: ["/v1/responses", "gpt-5.5", (env) => ({ authorization: `Bearer ${env.OPENAI_API_KEY}` })],
  chat: ["/v1/chat/completions", "gpt-5.5", (env) => ({ authorization: `Bearer ${env.OPENAI_API_KEY}` })],
  gemini: [GEMINI_PATH, undefined, (env) => ({ "x-goog-api-key": env.GEMINI_API_KEY })],
};

/** A proxy for the user's variables, and a client that has only what an agent would have. */
export async function proxyFor(userEnv, exhausted = (_charges): string | undefined => undefined) {
  const [charges, refusals] = [[], []];
  const routes = routesFor(["anthropic", "openai", "gemini"], userEnv);
  const account = {
    charge: (charge) => charges.push(charge),
    refused: (what) => refusals.push(what),
    exhausted: () => exhausted(charges),
  };
  const proxy = new ModelProxy(routes, account, userEnv);
  const port = await proxy.listen();
  onTestFinished(() => proxy.close());
  const env = proxiedEnvironment(userEnv, userEnv, routes, port);
  const call = (api, body = {}, { path = CALLS[api][0], headers = {}, ...rest } = {}) =>
    fetch(`http://127.0.0.1:${port}${path}`, {
      method: "POST",
      redirect: "manual",
      headers: { ...CALLS[api][2](env), ...headers },
      body: typeof body === "string" ? body : JSON.stringify({ model: CALLS[api][1], ...body }),
      ...rest,
    });
  return { proxy, env, call, charges, refusals };
}
