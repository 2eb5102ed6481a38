import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { isIPv6 } from "node:net";
import { InputError } from "../text/input-error.ts";

/** GitHub sends nothing larger. A signature can only be checked on a whole body, so anyone could fill the memory. */
const MAX_BODY_BYTES = 25 * 1024 * 1024;

/** Says whether it answered. */
type Middleware = (request: IncomingMessage, response: ServerResponse) => unknown;

export async function listen(
  host: string,
  port: number,
  webhooks: Middleware,
): Promise<{ server: Server; origin: string }> {
  const answer = async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    const body = await readBody(request);
    if (body === null) response.writeHead(413).end();
    else if (!(await webhooks(Object.assign(request, { body }), response))) response.writeHead(404).end();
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
