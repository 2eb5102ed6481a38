// The App's HTTP server. Probot's own has no limit on a body's size, and serves pages that the App does not need.
import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { isIPv6 } from "node:net";
import { InputError } from "../text/input-error.ts";
import type { Metrics } from "./metrics.ts";
import type { Queue } from "./queue/queue.ts";

/** GitHub sends nothing larger. A body is read before its signature is checked, so without a limit anyone could fill the memory. */
const MAX_BODY_BYTES = 25 * 1024 * 1024;

/** Returns, or resolves to, whether it answered the request. */
type Middleware = (request: IncomingMessage & { body: string }, response: ServerResponse) => unknown;

export async function listen(
  host: string,
  port: number,
  middleware: Middleware,
): Promise<{ server: Server; origin: string }> {
  const answer = async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    const body = await readBody(request);
    if (body === null) response.writeHead(413).end();
    else if (!(await middleware(Object.assign(request, { body }), response))) response.writeHead(404).end();
  };
  const server = createServer((request, response) => answer(request, response).catch(() => response.destroy()));
  await once(server.listen(port, host), "listening").catch((error: Error) => {
    throw new InputError(
      `Cannot listen on ${host}:${port} (${error.message}). Set HOST and PORT to an address that is free.`,
    );
  });
  const address = server.address();
  const name = isIPv6(host) ? `[${host}]` : host;
  return { server, origin: `http://${name}:${typeof address === "object" ? address?.port : port}` };
}

/** Null if it is too long. The excess is read and dropped, so that the sender gets to see the refusal. */
async function readBody(request: AsyncIterable<Buffer>): Promise<string | null> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request) {
    size += chunk.length;
    if (size <= MAX_BODY_BYTES) chunks.push(chunk);
  }
  return size > MAX_BODY_BYTES ? null : Buffer.concat(chunks).toString();
}

/** Answers `/healthz` and `/metrics`. Returns false for any other request. */
export async function answerHealthOrMetrics(
  { method, url }: IncomingMessage,
  response: ServerResponse,
  queue: Queue,
  metrics: Metrics,
): Promise<boolean> {
  const path = url?.split("?")[0];
  if ((method !== "GET" && method !== "HEAD") || (path !== "/healthz" && path !== "/metrics")) return false;
  const size = await queue.size().catch(() => undefined);
  if (path === "/healthz") {
    response
      .writeHead(size ? 200 : 503, { "content-type": "text/plain" })
      .end(size ? "ok\n" : "The queue cannot be reached.\n");
    return true;
  }
  metrics.queue.reset();
  for (const [state, count] of Object.entries(size ?? {})) metrics.queue.set({ state }, count);
  response.writeHead(200, { "content-type": metrics.registry.contentType }).end(await metrics.registry.metrics());
  return true;
}
