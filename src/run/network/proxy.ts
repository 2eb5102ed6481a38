import {
  createServer,
  type IncomingHttpHeaders,
  type IncomingMessage,
  request,
  type Server,
  type ServerResponse,
} from "node:http";
import { isIP, type Socket } from "node:net";
import { type Duplex, pipeline } from "node:stream";
import { authority, type Endpoint, isLoopback, parseHost, urlEndpoint } from "../../config/hosts.ts";
import { mayBePrivate, type NetworkPolicy, type Refusal, refusalByName, serverNameRefusal } from "../rules/network.ts";
import { type Dialer, LOOPBACK } from "./dialer.ts";
import { connectToProxy, type OuterProxy, outerProxyFor, tunnelThrough } from "./outer-proxy.ts";
import { isPrivateAddress } from "./private-addresses.ts";
import { readServerName } from "./server-name.ts";
import { splice } from "./splice.ts";

export interface ProxyOptions {
  readonly policy: NetworkPolicy;
  /** The user's environment, which may name an outer proxy. */
  readonly env: NodeJS.ProcessEnv;
  readonly dialer: Dialer;
  readonly onRefusal: (refusal: Refusal) => void;
}

/** The status and the sentence that the process in the sandbox gets. */
class ProxyError extends Error {
  readonly status: number;
  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

const REFUSED = {
  unlisted: "is not in run.network.allow",
  private_address: "has a private address that is not in run.network.allow",
  model_provider: "is a model provider, which this process may not reach",
};

const ESTABLISHED = "HTTP/1.1 200 Connection established\r\n\r\n";
const HOP_BY_HOP = /^(connection|keep-alive|proxy-.*|te|trailer|upgrade)$/;

/** An HTTP proxy that lets through only what the policy allows. It does not open TLS. */
export function createProxy(options: ProxyOptions): Server {
  // One server often holds many owners' sites. So a tunnel to port 80 is read as HTTP, and kept to its own site.
  const origins = new WeakMap<Duplex, string>();
  const serveAsHttp = (client: Duplex, target: Endpoint): void => {
    origins.set(client, `http://${authority(target)}`);
    server.emit("connection", client);
  };
  const server: Server = createServer({ requestTimeout: 0 })
    .on("request", (incoming, response) => {
      const { url = "" } = incoming;
      const origin = url.startsWith("/") ? origins.get(incoming.socket) : undefined;
      forward(`${origin ?? ""}${url}`, incoming, response, options).catch((error: unknown) => {
        const { status, message } = asProxyError(error);
        if (response.headersSent) response.destroy();
        else response.writeHead(status, message, { "content-type": "text/plain" }).end(`${message}\n`);
      });
    })
    .on("connect", (incoming, client: Duplex, head: Buffer) => {
      client.on("error", () => {}).unshift(head);
      tunnel(incoming.url ?? "", client, options, serveAsHttp).catch((error: unknown) => {
        const { status, message } = asProxyError(error);
        client.end(`HTTP/1.1 ${status} ${message}\r\ncontent-length: 0\r\n\r\n`, () => client.destroy());
      });
    });
  return server;
}

function asProxyError(error: unknown): ProxyError {
  if (error instanceof ProxyError) return error;
  const { code, message } = error as NodeJS.ErrnoException;
  return new ProxyError(502, `Swarmgate could not connect: ${String(code ?? message).replace(/[^ -~]/g, "")}`);
}

function refuse(target: Endpoint, reason: keyof typeof REFUSED, { onRefusal }: ProxyOptions): ProxyError {
  onRefusal({ ...target, reason });
  return new ProxyError(403, `Refused by Swarmgate: ${authority(target)} ${REFUSED[reason]}`);
}

function checkName(target: Endpoint, options: ProxyOptions): void {
  const reason = refusalByName(options.policy, target);
  if (reason) throw refuse(target, reason, options);
}

/** Checks a target, and connects to it or to the outer proxy that leads there. */
async function open(target: Endpoint, options: ProxyOptions): Promise<{ socket: Socket; outer?: OuterProxy }> {
  const { policy, dialer, env } = options;
  checkName(target, options);
  const outer = outerProxyFor(env, target);
  const found = await addressesOf(target.host, dialer).catch((error: unknown) => {
    // Often only the outer proxy can look up a public name.
    if (outer) return undefined;
    throw error;
  });
  const usable = (found ?? [])
    .map((address) => parseHost(address)?.host ?? address)
    .filter((address) => !isPrivateAddress(address) || mayBePrivate(policy, target, address));
  // An outer proxy looks the name up again, and may choose any of its addresses.
  if (found && usable.length < (outer ? found.length : 1)) throw refuse(target, "private_address", options);
  const socket = await (outer ? connectToProxy(outer, dialer, env) : dialer.connect(usable, target.port));
  // A reset may come before anything else listens, and would end Swarmgate itself.
  return { socket: socket.on("error", () => {}), outer };
}

async function addressesOf(host: string, dialer: Dialer): Promise<readonly string[]> {
  if (isLoopback(host)) return LOOPBACK;
  return isIP(host) ? [host] : dialer.resolve(host);
}

async function tunnel(
  url: string,
  client: Duplex,
  options: ProxyOptions,
  serveAsHttp: (client: Duplex, target: Endpoint) => void,
): Promise<void> {
  const { host, port } = parseHost(url) ?? {};
  if (host === undefined || port === undefined) throw new ProxyError(400, "CONNECT needs a host and a port");
  const target = { host, port };
  if (port === 80) {
    checkName(target, options);
    client.write(ESTABLISHED);
    return serveAsHttp(client, target);
  }
  const { socket, outer } = await open(target, options);
  if (outer) await tunnelThrough(socket, outer, target);
  if (client.destroyed) return void socket.destroy();
  client.write(ESTABLISHED);
  if (port === 443) {
    const abandon = (): void => {
      client.destroy();
      socket.destroy();
    };
    client.once("end", abandon).once("close", abandon);
    const refusal = serverNameRefusal(options.policy, target, await readServerName(client));
    client.off("end", abandon).off("close", abandon);
    if (refusal) {
      options.onRefusal(refusal);
      return abandon();
    }
  }
  splice(client, socket);
}

async function forward(
  url: string,
  incoming: IncomingMessage,
  response: ServerResponse,
  options: ProxyOptions,
): Promise<void> {
  const target = /^http:/i.test(url) ? urlEndpoint(url) : undefined;
  if (!target) throw new ProxyError(400, "This proxy takes a whole http:// URL, or CONNECT");
  const { socket, outer } = await open(target, options);
  if (incoming.socket.destroyed) return void socket.destroy();
  // The client's own Host header could name another site on the same server.
  const host = authority(target).replace(/:80$/, "");
  const { pathname, search } = new URL(url);
  const outgoing = request({
    method: incoming.method,
    path: `${outer ? `http://${host}` : ""}${pathname}${search}`,
    headers: { ...endToEnd(incoming.headers), host, ...outer?.headers },
    createConnection: () => socket,
  });
  response.on("close", () => socket.destroy());
  const answer = await new Promise<IncomingMessage>((resolve, reject) => {
    outgoing.on("response", resolve).on("error", reject);
    incoming.pipe(outgoing.on("close", () => reject(new Error("it gave no answer"))));
  });
  const { "transfer-encoding": _framing, ...headers } = endToEnd(answer.headers);
  pipeline(answer, response.writeHead(answer.statusCode ?? 502, headers), () => {});
}

function endToEnd(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !HOP_BY_HOP.test(name)));
}
