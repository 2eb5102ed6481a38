// Signed deliveries that `swarmgate serve` verifies, queues and acknowledges a second, beside a bare Probot app.
import { createHmac } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";
import { loadavg } from "node:os";
import { fileURLToPath } from "node:url";
import { GitHubStandIn } from "../test/support/github/stand-in.ts";
import { SERVE, startServer } from "./server-process.mjs";

const TARGET = 0.8;
const [PULLS, CONNECTIONS, ROUNDS, ROUND_MS] = [100, 10, 7, 2000];

const github = await GitHubStandIn.start();
const repo = github.createRepo();
for (let count = 0; count < PULLS; count++) repo.openPull("alice", { [`${count}.txt`]: "x\n" });
const requests = repo
  .takeEvents()
  .filter(({ name }) => name === "pull_request")
  .map(({ id, payload }) => {
    const body = JSON.stringify(payload);
    const signature = createHmac("sha256", github.app.webhookSecret).update(body).digest("hex");
    const headers = `host: localhost\r\ncontent-type: application/json\r\ncontent-length: ${Buffer.byteLength(body)}\r\nx-github-event: pull_request\r\nx-github-delivery: ${id}\r\nx-hub-signature-256: sha256=${signature}`;
    return Buffer.from(`POST /api/github/webhooks HTTP/1.1\r\n${headers}\r\n\r\n${body}`);
  });

// This GitHub never answers a job, so that the figure is of the way to the queue, and not of the work behind it.
const stalled = createServer(
  ({ url }, response) =>
    url.endsWith("/access_tokens") || response.setHeader("content-type", "application/json").end("[]"),
);
await once(stalled.listen(0, "127.0.0.1"), "listening");
const variables = { GITHUB_API_URL: `http://127.0.0.1:${stalled.address().port}` };
const servers = {
  swarmgate: await startServer(SERVE, github, variables),
  bare: await startServer([fileURLToPath(new URL("deliveries-bare.mjs", import.meta.url))], github, variables),
};

/** Raw sockets, so that the sender is not what is measured. */
async function perSecond({ port }) {
  const began = performance.now();
  let [sent, acknowledged] = [0, 0];
  const sender = async () => {
    const socket = connect(port, "127.0.0.1").setNoDelay();
    socket.write(requests[sent++ % PULLS]);
    for await (const chunk of socket) {
      const status = /^HTTP\/1.1 (\d+)/.exec(chunk.toString("latin1", 0, 12))?.[1];
      if (status === undefined) continue;
      if (status !== "200") throw new Error(`A delivery got ${status}`);
      acknowledged++;
      if (performance.now() - began > ROUND_MS) break;
      socket.write(requests[sent++ % PULLS]);
    }
  };
  await Promise.all(Array.from({ length: CONNECTIONS }, sender));
  return (acknowledged * 1000) / (performance.now() - began);
}

const rates = { swarmgate: [], bare: [] };
try {
  for (const server of Object.values(servers)) await perSecond(server);
  for (let round = 0; round < ROUNDS; round++)
    for (const name in servers) rates[name].push(await perSecond(servers[name]));
} finally {
  await Promise.all([...Object.values(servers).map((server) => server.kill()), github.close()]);
  stalled.close().closeAllConnections();
}
const [ours, bare] = Object.values(rates).map((list) => list.toSorted((a, b) => a - b)[ROUNDS >> 1]);
console.log(
  `Deliveries of ${Math.round(requests[0].length / 1000)} kB a second, median of ${ROUNDS} rounds in turn (load ${loadavg()[0].toFixed(1)})`,
);
console.log(
  `swarmgate ${Math.round(ours)}, bare Probot ${Math.round(bare)}, ratio ${(ours / bare).toFixed(2)} (target: at least ${TARGET})`,
);
process.exitCode = ours / bare >= TARGET ? 0 : 1;
