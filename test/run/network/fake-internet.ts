import { once } from "node:events";
import { readlinkSync } from "node:fs";
import { createServer } from "node:http";
import { onTestFinished } from "vitest";
import { systemDialer } from "../../../src/run/network/dialer.ts";

/** Starts a server on loopback until the test ends, and returns its port. */
export async function listen(server) {
  const sockets = [];
  server.on("connection", (socket) => sockets.push(socket.on("error", () => {})));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return server.address().port;
}

/** A web server that answers with its name, and keeps what it got. */
export async function site(name) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    requests.push({ method: request.method, url: request.url, headers: request.headers, body });
    response.end(name);
  });
  return { port: await listen(server), requests };
}

/**
 * A dialer that never asks DNS, and connects only to the loopback ports in `routes`, whatever address it is given. So
 * a broken guard shows in `lookups` and `connections`, and sends nothing anywhere.
 * @param names the addresses of each name.
 * @param routes the loopback port that stands for each `address:port`.
 */
export function fakeInternet(names = {}, routes = {}) {
  const [lookups, connections] = [[], []];
  return {
    lookups,
    connections,
    async resolve(name) {
      lookups.push(name);
      if (!names[name]) throw Object.assign(new Error("Not found"), { code: "ENOTFOUND" });
      return names[name];
    },
    async connect(addresses, port) {
      const wanted = addresses.map((address) => `${address}:${port}`);
      connections.push(...wanted);
      const local = wanted.map((key) => routes[key]).find(Boolean);
      if (!local) throw Object.assign(new Error("No route"), { code: "ECONNREFUSED" });
      return systemDialer.connect(["127.0.0.1"], local);
    },
  };
}

/** The routes by which these loopback ports stand for themselves. */
export const loopbackRoutes = (...ports) => Object.fromEntries(ports.map((port) => [`127.0.0.1:${port}`, port]));

/** A script that does nothing if it shares this process's network, where its names would reach a real resolver. */
export const onlyIfIsolated = (script) =>
  `[ "$(readlink /proc/self/ns/net)" != '${readlinkSync("/proc/self/ns/net")}' ] || exit 99\n${script}`;
