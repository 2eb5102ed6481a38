import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";
import { onTestFinished } from "vitest";

/** A company's proxy, on loopback. It notes each tunnel that is asked for, and leads every one to `target`. */
export async function startTunnelProxy(target: string) {
  const tunnels = [];
  const sockets = [];
  const server = createServer().on("connect", ({ url, headers }, client) => {
    tunnels.push({ to: url, login: atob(headers["proxy-authorization"]?.replace("Basic ", "") ?? "") });
    const upstream = connect(Number(new URL(target).port), "127.0.0.1", () => {
      client.write("HTTP/1.1 200 OK\r\n\r\n");
      client.pipe(upstream).pipe(client);
    });
    for (const socket of [client, upstream]) sockets.push(socket.on("error", () => {}));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return { address: `127.0.0.1:${server.address().port}`, tunnels };
}
