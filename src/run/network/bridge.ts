// A sandbox with a closed network has only its own loopback. The bridge listens there, and passes each connection to
// a Unix socket that Swarmgate serves outside. It is kept as text, so that it needs no file beside a bundle.

/** Where a sandbox sees its sockets. Each is named after the port that leads to it. */
export const SOCKET_FOLDER = "/.swarmgate";
/** The bridge stays connected to this socket, so that Swarmgate sees when the sandbox ends. */
export const LIFELINE = "lifeline";

const BRIDGE = `
const { connect, createServer } = require("node:net");
const { once } = require("node:events");
// Neither "pkill node" nor the signal that asks an agent to stop may cut the network.
process.title = "swarmgate-bridge";
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => {});
const listen = (port, host) => {
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (inner) => {
    const outer = connect({ path: "${SOCKET_FOLDER}/" + port, allowHalfOpen: true });
    inner.on("error", () => outer.destroy()).pipe(outer);
    outer.on("error", () => inner.end().resume()).pipe(inner);
  });
  return once(server.listen(Number(port), host), "listening");
};
Promise.all([
  once(connect("${SOCKET_FOLDER}/${LIFELINE}"), "connect"),
  // A machine may have no IPv6.
  ...process.argv.slice(1).flatMap((port) => [listen(port, "127.0.0.1"), listen(port, "::1").catch(() => {})]),
]).then(() => console.log("ready"), (error) => console.log(error.message));`;

// The program replaces the shell, so its input, its signals and its exit code never pass through the bridge.
const LAUNCH = `
{ cd / && /usr/bin/env -i "$0" -e "$1" $2 </dev/null 2>&1 & } | {
  read -r said
  [ "$said" = ready ] || { echo "Swarmgate's network bridge did not start: $said" >&2; exit 1; }
} || exit 126
shift 2
exec "$@"`;

/** The command line that starts the bridge on these ports, and then the program. */
export function withBridge(argv: readonly string[], ports: readonly number[]): string[] {
  return ["/bin/sh", "-c", LAUNCH, process.execPath, BRIDGE, ports.join(" "), ...argv];
}
