// The Action's size, and its time to first request beside a bare bundle's: `npm run bench:action [-- ROUNDS]`.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { availableParallelism, loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { ACTION_OPTIONS } from "../scripts/build-action.mjs";

const TARGETS = { bytes: 1_590_000, ratio: 1.1 };
const WARM_UP = 3;
const ROUNDS = Number(process.argv[2] ?? 60);
if (!Number.isInteger(ROUNDS) || ROUNDS < 1) throw new Error("ROUNDS must be a whole number above 0.");

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const folder = mkdtempSync(join(tmpdir(), "bench-action-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

async function bareBundle(name, plugins) {
  const outfile = join(folder, `${name}.mjs`);
  const entryPoints = [join(ROOT, "bench/action-bare.mjs")];
  const common = { bundle: true, platform: "node", format: "esm", target: "node20", minify: true };
  await build({ ...common, entryPoints, outfile, plugins, banner: ACTION_OPTIONS.banner });
  return outfile;
}

execFileSync(process.execPath, [join(ROOT, "scripts/build.mjs"), "action"], { stdio: "inherit" });
const [bare, trimmed] = [await bareBundle("bare", []), await bareBundle("trimmed", ACTION_OPTIONS.plugins)];
const contenders = [
  { name: "bare", entry: bare, samples: [] },
  { name: "swarmgate", entry: join(ROOT, "dist/action.js"), samples: [] },
  { name: "bare, built like ours", entry: trimmed, samples: [] },
];

const repo = { id: 1, owner: { login: "acme" } };
const head = { head_branch: "topic", head_sha: "a".repeat(40), head_repository: repo };
const run = {
  event: "pull_request",
  ...head,
  pull_requests: [{ number: 1, head: { sha: head.head_sha }, base: { repo } }],
};
const event = { action: "completed", workflow_run: run, repository: repo };
writeFileSync(join(folder, "event.json"), JSON.stringify(event));
const variables = {
  GITHUB_REPOSITORY: "acme/shop",
  GITHUB_RUN_ID: "1",
  GITHUB_EVENT_NAME: "workflow_run",
  GITHUB_EVENT_PATH: join(folder, "event.json"),
  INPUT_TOKEN: "dummy",
};

/** Milliseconds that a process's threads have spent on a core. Only Linux tells. */
function cpuOf(pid) {
  if (process.platform !== "linux") return Number.NaN;
  const spent = (thread) => Number.parseInt(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, "utf8"), 10);
  return readdirSync(`/proc/${pid}/task`).reduce((sum, thread) => sum + spent(thread), 0) / 1e6;
}

async function measure(entry) {
  // A server for each start, so that one process's second request is never taken for another's first.
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  const env = { ...variables, GITHUB_API_URL: url, GITHUB_SERVER_URL: url };
  const start = performance.now();
  const child = spawn(process.execPath, [entry], { cwd: folder, env, stdio: ["ignore", "inherit", "inherit"] });
  const exit = once(child, "exit");
  const asked = await Promise.race([once(server, "request").then(() => true), exit.then(() => false)]);
  if (!asked) throw new Error(`${entry} ended without making a request.`);
  const sample = { wall: performance.now() - start, cpu: cpuOf(child.pid) };
  child.kill("SIGKILL");
  await exit;
  server.close();
  return sample;
}

for (let round = 0; round < WARM_UP + ROUNDS; round++) {
  // Each takes every place in the order in turn.
  for (const [at] of contenders.entries()) {
    const { entry, samples } = contenders[(round + at) % contenders.length];
    const sample = await measure(entry);
    if (round >= WARM_UP) samples.push(sample);
  }
}

const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
const rows = contenders.map(({ name, entry, samples }) => {
  const ms = (key) => Math.round(median(samples.map((sample) => sample[key])));
  // Within a round, so that a change of load falls on both sides.
  const ratio = (key) => +median(samples.map((sample, at) => sample[key] / contenders[0].samples[at][key])).toFixed(3);
  const bytes = statSync(entry).size;
  return [name, { bytes, "wall ms": ms("wall"), ratio: ratio("wall"), "CPU ms": ms("cpu"), "CPU ratio": ratio("cpu") }];
});
console.log(`Node ${process.version}, ${availableParallelism()} cores, load ${loadavg()[0]}, ${ROUNDS} rounds`);
const table = Object.fromEntries(rows);
console.table(table);
for (const [key, target] of Object.entries(TARGETS)) {
  const isMet = table.swarmgate[key] <= target;
  console.log(`${isMet ? "met" : "MISSED"}: ${key} ${table.swarmgate[key]}, target ${target}`);
  if (!isMet) process.exitCode = 1;
}
