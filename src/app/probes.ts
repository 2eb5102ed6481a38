import type { IncomingMessage, ServerResponse } from "node:http";
import type { Metrics } from "./metrics.ts";
import type { Queue } from "./queue/queue.ts";

/** Answers `/healthz` and `/metrics`. Says whether it did. */
export async function answerProbe(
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
