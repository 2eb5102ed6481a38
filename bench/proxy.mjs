// How much later a streamed reply starts and ends through the model proxy than straight from a provider on loopback.
// The provider and the proxy share this process and its one thread, so the figures include some of the provider's time.
import { once } from "node:events";
import { createServer, request } from "node:http";
import { availableParallelism, loadavg } from "node:os";
import { ModelProxy } from "../src/run/model-proxy/proxy.ts";
import { routesFor } from "../src/run/model-proxy/routes.ts";

const [REQUESTS, EVENTS, TARGET_MS] = [200, 500, 20];
const event = (data) => `event: ${data.type}\ndata: ${JSON.stringify(data)}\n\n`;
const REPLY = [
  { type: "message_start", message: { model: "claude-sonnet-4-6", usage: { input_tokens: 1000, output_tokens: 1 } } },
  ...Array(EVENTS).fill({ type: "content_block_delta", index: 0, delta: { type: "text_delta", text: "a few words " } }),
  { type: "message_delta", delta: { stop_reason: "end_turn" }, usage: { output_tokens: 1500 } },
].map(event);

/** A conversation of tool results of 2 kB each. */
function conversation(kilobytes) {
  const result = { type: "tool_result", tool_use_id: "toolu_1", content: 'const a = "b";\n'.repeat(106) };
  const messages = Array(kilobytes / 2).fill({ role: "user", content: [result] });
  return Buffer.from(JSON.stringify({ model: "claude-sonnet-4-6", stream: true, max_tokens: 32_000, messages }));
}

async function time(port, key, body) {
  const cpuBefore = process.cpuUsage();
  const began = performance.now();
  const options = { host: "127.0.0.1", port, method: "POST", path: "/v1/messages", headers: { "x-api-key": key } };
  const [reply] = await once(request(options).end(body), "response");
  if (reply.statusCode !== 200) throw new Error(`The reply had the status ${reply.statusCode}.`);
  const since = async (name) => once(reply, name).then(() => performance.now() - began);
  const [first, last] = await Promise.all([since("data"), since("end"), reply.resume()]);
  const { user, system } = process.cpuUsage(cpuBefore);
  return [first, last, (user + system) / 1000];
}

const provider = createServer(async (incoming, response) => {
  await once(incoming.resume(), "end");
  response.writeHead(200, { "content-type": "text/event-stream" });
  for (const text of REPLY) response.write(text);
  response.end();
}).listen(0, "127.0.0.1");
await once(provider, "listening");
const direct = provider.address().port;
const routes = routesFor(["anthropic"], {
  ANTHROPIC_API_KEY: "dummy-key",
  ANTHROPIC_BASE_URL: `http://127.0.0.1:${direct}`,
});
let tokens = 0;
const proxy = new ModelProxy(
  routes,
  { charge: (charge) => (tokens += charge.tokens), exhausted() {}, refused() {} },
  {},
);
const port = await proxy.listen();

console.log(`Node ${process.version}, ${availableParallelism()} cores, load ${loadavg()[0].toFixed(1)}\n`);
console.log(
  "| Request | Added to the first byte: median, p95 | To the last | Processor time | Target | |\n|---|---|---|---|---|---|",
);
const SIZES = [10, 200, 800];
for (const kilobytes of SIZES) {
  const body = conversation(kilobytes);
  const added = [];
  for (let count = 0; count < REQUESTS; count++) {
    const straight = await time(direct, "dummy-key", body);
    const proxied = await time(port, routes[0].keys[0].placeholder, body);
    added.push(proxied.map((ms, at) => ms - straight[at]));
  }
  const [first, last, cpu] = [0, 1, 2].map((at) => {
    const sorted = added.map((times) => times[at]).sort((a, b) => a - b);
    return [0.5, 0.95].map((share) => sorted[Math.floor(REQUESTS * share)]);
  });
  const met = Math.max(first[0], last[0]) < TARGET_MS;
  const cells = [first, last, cpu].map((figures) => figures.map((ms) => `${ms.toFixed(1)} ms`).join(", "));
  console.log(`| ${kilobytes} kB | ${cells.join(" | ")} | medians under ${TARGET_MS} ms | ${met ? "met" : "MISSED"} |`);
  if (!met) process.exitCode = 1;
}
await proxy.close();
provider.close().closeAllConnections();
if (tokens !== SIZES.length * REQUESTS * 2500) throw new Error(`The proxy metered ${tokens} tokens.`);
