import { once } from "node:events";
import { readFileSync } from "node:fs";
import { type IncomingMessage, request } from "node:http";
import { BlockList, isIP, type Socket } from "node:net";
import { unescape as percentDecode } from "node:querystring";
import { connect as connectTls, rootCertificates } from "node:tls";
import { authority, type Endpoint, isLoopback, parseHost, urlEndpoint } from "../../config/hosts.ts";
import { isFile } from "../agents/locate.ts";
import { pickVariables } from "../agents/variables.ts";
import type { Dialer } from "./dialer.ts";

/** The proxy through which this machine itself reaches the internet. */
export interface OuterProxy extends Endpoint {
  readonly tls: boolean;
  readonly headers: Readonly<Record<string, string>>;
}

/** For each scheme, the first that is set counts. */
const VARIABLES = {
  http: ["HTTP_PROXY", "NPM_CONFIG_PROXY", "ALL_PROXY"],
  https: ["HTTPS_PROXY", "NPM_CONFIG_HTTPS_PROXY", "NPM_CONFIG_PROXY", "ALL_PROXY"],
};

/** As in curl, the name in lower case wins. */
function setting(env: NodeJS.ProcessEnv, name: string): string {
  return (env[name.toLowerCase()] || (Object.values(pickVariables(env, [name]))[0] ?? "")).trim();
}

function parseProxy(value: string): OuterProxy | undefined {
  const text = value.includes("://") ? value : `http://${value}`;
  const endpoint = urlEndpoint(text);
  if (!endpoint) return undefined;
  const { protocol, username, password } = new URL(text);
  const login = Buffer.from(percentDecode(`${username}:${password}`)).toString("base64");
  return {
    ...endpoint,
    tls: protocol === "https:",
    headers: username ? { "proxy-authorization": `Basic ${login}` } : {},
  };
}

export function outerProxyProblems(env: NodeJS.ProcessEnv): string[] {
  return Object.values(VARIABLES)
    .flatMap((names) => names.find((name) => setting(env, name)) ?? [])
    .filter((name) => !parseProxy(setting(env, name)))
    .map(
      (name) =>
        `${name} is no http:// or https:// URL, and a closed network can go through no other proxy. Correct it, or set \`run.network: open\`.`,
    );
}

export function outerProxyFor(env: NodeJS.ProcessEnv, target: Endpoint): OuterProxy | undefined {
  const exceptions = setting(env, "NO_PROXY").split(/[\s,]+/);
  if (isLoopback(target.host) || exceptions.some((entry) => isException(entry, target))) return undefined;
  const value = VARIABLES[target.port === 80 ? "http" : "https"].map((name) => setting(env, name)).find(Boolean);
  return value === undefined ? undefined : parseProxy(value);
}

/** An entry of `NO_PROXY`: `*`, a domain with all below it, an address, or an IPv4 range. */
function isException(entry: string, { host, port }: Endpoint): boolean {
  if (entry === "*") return true;
  const [, start = "", bits] = /^([\d.]+)\/([12]?\d|3[0-2])$/.exec(entry) ?? [];
  if (isIP(start) === 4) {
    const range = new BlockList();
    range.addSubnet(start, Number(bits));
    return range.check(host);
  }
  const named = parseHost(entry.replace(/^\*?\./, ""));
  return named !== undefined && `.${host}`.endsWith(`.${named.host}`) && (named.port ?? port) === port;
}

export async function connectToProxy(
  { host, port, tls }: OuterProxy,
  dialer: Dialer,
  env: NodeJS.ProcessEnv,
): Promise<Socket> {
  const socket = await dialer.connect(isIP(host) ? [host] : await dialer.resolve(host), port);
  if (!tls) return socket;
  const files = Object.values(pickVariables(env, ["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE"])).filter(isFile);
  const ca = [...rootCertificates, ...files.map((path) => readFileSync(path))];
  const secure = connectTls({ socket, host, ca, ...(!isIP(host) && { servername: host }) });
  await once(secure, "secureConnect");
  return secure;
}

/** Asks the outer proxy, at the other end of `socket`, for a tunnel. */
export async function tunnelThrough(socket: Socket, { headers }: OuterProxy, target: Endpoint): Promise<Socket> {
  const path = authority(target);
  const asking = request({
    method: "CONNECT",
    path,
    headers: { host: path, ...headers },
    createConnection: () => socket,
  });
  const [{ statusCode }, , head] = (await once(asking.end(), "connect")) as [IncomingMessage, Socket, Buffer];
  if (statusCode !== 200) {
    socket.destroy();
    throw new Error(`the outer proxy answered ${statusCode}`);
  }
  socket.unshift(head);
  return socket;
}
