import { closeSync, mkdtempSync, openSync, rmSync } from "node:fs";
import { createServer, type Server, type Socket } from "node:net";
import { join } from "node:path";
import type { ClosedNetworkConfig } from "../../config/network.ts";
import type { ExecutorOptions } from "../agents/executor.ts";
import { userHome } from "../agents/locate.ts";
import type { Program } from "../agents/run-process.ts";
import { forwardedPorts, networkPolicy, type Refusal } from "../rules/network.ts";
import { LIFELINE, SOCKET_FOLDER, withBridge } from "./bridge.ts";
import { type Dialer, LOOPBACK } from "./dialer.ts";
import { outerProxyProblems } from "./outer-proxy.ts";
import { createProxy } from "./proxy.ts";
import { withProxyVariables } from "./proxy-variables.ts";
import { splice } from "./splice.ts";
import { readUserEndpoints } from "./user-endpoints.ts";

/** Inside a sandbox. It lies above the ports that Linux hands out, so a test's own server does not want it. */
const PROXY_PORT = 61_080;
/** For each port of one process, so that it cannot use up Swarmgate's file descriptors. */
const MAX_CONNECTIONS = 1024;
/** A program that is cancelled before it starts never connects, and its sockets close after this time. */
const START_TIMEOUT_MS = 120_000;

/** What one process may reach, besides what the config lists. */
export interface NetworkAccess {
  /** Loopback ports of this machine that it reaches even if the network is closed, such as that of its model proxy. */
  readonly ports?: readonly number[];
  /** It is an agent that holds real credentials, and so may reach the model providers that `run.network.allow` lists. */
  readonly holdsCredentials?: boolean;
}

/** Serves one process's network. Returns the program to start in its place, and more arguments for bubblewrap. */
export type ClosedNetwork = (program: Program, access: NetworkAccess) => Program & { readonly isolation: string[] };

/** Why the config's closed network cannot be enforced here. */
export function networkProblems({ config, env }: ExecutorOptions): string[] {
  if (!config.network) return [];
  const orOpen = "set `run.network: open` in .github/swarm.yml, which lets agents reach any host.";
  if (process.platform !== "linux") {
    return [`The network can be closed only on Linux. Use a Linux container or machine, or ${orOpen}`];
  }
  if (config.sandbox === "off") {
    return [`Only the sandbox can close the network, and \`run.sandbox\` is off. Turn it on, or ${orOpen}`];
  }
  return outerProxyProblems(env);
}

export function closedNetwork(
  config: ClosedNetworkConfig,
  options: ExecutorOptions,
  dialer: Dialer,
  onRefusal: (refusal: Refusal) => void,
): ClosedNetwork {
  const user = readUserEndpoints(options.env, userHome(options));
  return ({ argv, env }, access) => {
    const policy = networkPolicy(config, user, access.holdsCredentials ?? false);
    const ports = new Set([...forwardedPorts(config, policy), ...(access.ports ?? [])]);
    const servers = new Map([...ports].map((port) => [port, forwarder(port, dialer)]));
    let proxyPort = PROXY_PORT;
    while (ports.has(proxyPort)) proxyPort += 1;
    servers.set(proxyPort, createProxy({ policy, env: options.env, dialer, onRefusal }));
    const folder = mkdtempSync(join(options.scratch, "network-"));
    serveUntilSandboxEnds(folder, servers);
    return {
      argv: withBridge(argv, [...servers.keys()]),
      env: withProxyVariables(env, proxyPort),
      isolation: ["--unshare-net", "--ro-bind", folder, SOCKET_FOLDER],
    };
  };
}

function forwarder(port: number, dialer: Dialer): Server {
  return createServer({ allowHalfOpen: true }, (inner) => {
    dialer.connect(LOOPBACK, port).then(
      (outer) => splice(inner, outer),
      () => inner.destroy(),
    );
  });
}

function serveUntilSandboxEnds(folder: string, byPort: ReadonlyMap<number, Server>): void {
  // A socket's path may have only 107 bytes, and the folder's own can be longer.
  const descriptor = openSync(folder, "r");
  const lifeline = createServer();
  const servers = new Map<number | string, Server>([...byPort, [LIFELINE, lifeline]]);
  const connections = new Set<Socket>();
  for (const [name, server] of servers) {
    server.maxConnections = MAX_CONNECTIONS;
    server.on("connection", (socket: Socket) => {
      connections.add(socket.on("error", () => {}).on("close", () => connections.delete(socket)));
    });
    // If it cannot listen, the bridge says so from inside.
    server.on("error", () => {});
    server.listen({ path: `/proc/self/fd/${descriptor}/${name}`, exclusive: true }).unref();
  }
  const close = (): void => {
    for (const server of servers.values()) server.close();
    for (const socket of connections) socket.destroy();
    closeSync(descriptor);
    rmSync(folder, { recursive: true, force: true });
  };
  const neverStarted = setTimeout(close, START_TIMEOUT_MS).unref();
  lifeline.once("connection", (socket) => {
    clearTimeout(neverStarted);
    socket.resume().on("close", close);
  });
}
