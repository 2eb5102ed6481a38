// What a closed network adds to the start of a sandboxed command, and to a download from a loopback server.
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { configSchema } from "../src/config/schema.ts";
import { createExecutor } from "../src/run/agents/create-executor.ts";

const ROUNDS = 30;
const DOWNLOAD_MB = 200;

const root = mkdtempSync(join(tmpdir(), "swarmgate-bench-"));
const [folder, checkout, gitDir] = ["trees/one", "checkout", "git"].map((name) => join(root, name));
for (const path of [folder, checkout, gitDir]) mkdirSync(path, { recursive: true });
const body = Buffer.alloc(DOWNLOAD_MB * 1e6);
const server = createServer((_, response) => response.end(body)).listen(0, "127.0.0.1");
await once(server, "listening");
const address = `127.0.0.1:${server.address().port}`;

const executorWith = (network) =>
  createExecutor({
    config: configSchema.parse({ run: { network } }).run,
    profiles: [],
    env: { PATH: process.env.PATH, HOME: checkout },
    ...{ checkout, gitDir, scratch: join(root, "scratch") },
  });
const executors = { open: await executorWith("open"), closed: await executorWith({ allow: [address] }) };

/** The two take turns, so that other work on the machine slows both alike. */
async function compare(title, rounds, command) {
  const times = { open: [], closed: [] };
  for (let round = 0; round < rounds; round++) {
    for (const [name, executor] of Object.entries(executors)) {
      const began = performance.now();
      const { exitCode, output } = await executor.shell(command, { folder, signal: new AbortController().signal });
      if (exitCode !== 0) throw new Error(output);
      times[name].push(performance.now() - began);
    }
  }
  for (const [name, all] of Object.entries(times)) {
    const sorted = all.toSorted((a, b) => a - b).map(Math.round);
    console.log(`${title}, ${name}: median ${sorted[rounds >> 1]} ms, fastest ${sorted[0]} ms`);
  }
}

try {
  await compare("start", ROUNDS, "true");
  await compare(`${DOWNLOAD_MB} MB`, 5, `curl --fail --silent --noproxy '' --output /dev/null http://${address}/`);
} finally {
  server.close();
  rmSync(root, { recursive: true, force: true });
}
