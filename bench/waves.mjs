// Measures how well waves are scheduled: ten scripted agents of 2 s each, as T:4, I:4 and D:2, at concurrency 4.
// There is no model here, so it says nothing about the quality of any work.
import { execFileSync, spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, loadavg, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const AGENT_MS = 2000;

/** Loaded into every agent and test process, which so reports its own time from its start to its exit. */
const CLOCK = `process.on("exit", () => require("fs").appendFileSync(__filename + ".log", JSON.stringify({
  wave: JSON.parse(process.env.SWARM_TASK ?? "{}").wave, ended: Date.now(), seconds: process.uptime() }) + "\\n"));`;

const task = (kind, file, content, depends_on = []) => ({
  id: file,
  title: file,
  kind,
  files: [file],
  depends_on,
  content,
});
const TASKS = [
  ...[..."abcd"].flatMap((name) => [
    task("test", `test/${name}.test.js`, `require("assert").equal(require("../src/${name}.js"), "${name}");\n`),
    task("logic", `src/${name}.js`, `module.exports = "${name}";\n`, [`test/${name}.test.js`]),
  ]),
  ...["docs/use.md", "docs/limits.md"].map((file) => task("docs", file, "# Words\n")),
];

function makeProject(home, mode) {
  const [clock, script] = [join(home, "agent/clock.cjs"), join(home, "agent/script.json")];
  const suite = "node scripts/suite.js";
  const run = {
    runner: "command",
    command: ["node", here("../test/support/scripted-agent.mjs"), script],
    mode,
    max_concurrency: 4,
    // The processes log their own times, which a sandboxed reader could not.
    sandbox: "off",
    env: ["NODE_OPTIONS"],
    verify: { test: `${suite} test/*.test.js`, test_files: `${suite} {files}` },
  };
  const files = {
    "agent/clock.cjs": CLOCK,
    "agent/script.json.calls": "",
    "agent/script.json": JSON.stringify([
      { when: { role: "planner" }, result: { tasks: TASKS } },
      ...TASKS.map(({ title, content }) => ({ when: { title }, write: { [title]: content }, sleep: AGENT_MS })),
    ]),
    "work/.github/swarm.yml": JSON.stringify({ run }),
    "work/scripts/suite.js": 'for (const file of process.argv.slice(2)) require("../" + file);\n',
    "work/test/old.test.js": "",
  };
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), content);
  }
  const place = { cwd: join(home, "work"), env: { PATH: process.env.PATH, HOME: home, NODE_OPTIONS: `-r ${clock}` } };
  const commit = ["-c", "user.name=Bench", "-c", "user.email=bench@example.com", "commit", "-m", "Start"];
  for (const args of [["init"], ["add", "."], commit]) execFileSync("git", args, { ...place, stdio: "ignore" });
  return place;
}

/** From the start of wave T to the end of wave D's verification. */
async function measure(mode) {
  const home = mkdtempSync(join(tmpdir(), "swarmgate-bench-"));
  try {
    const args = [here("../dist/cli.js"), "run", "--title", "Add four modules", "--recipe", "team", "--yes"];
    const child = spawn(process.execPath, args, { ...makeProject(home, mode), stdio: ["ignore", "ignore", "pipe"] });
    const lines = [];
    for await (const line of createInterface({ input: child.stderr })) lines.push({ line, at: Date.now() });
    const [began, ended] = [/^Wave T: 4/, /done +Verifying wave D/].map(
      (mark) => lines.find(({ line }) => mark.test(line))?.at,
    );
    const log = lines.map(({ line }) => line).join("\n");
    if (!began || !ended || log.includes("not ok")) throw new Error(`The run went wrong:\n${log}`);

    const processes = readFileSync(join(home, "agent/clock.cjs.log"), "utf8")
      .trim()
      .split("\n")
      .map(JSON.parse)
      .filter((one) => one.ended > began && one.ended <= ended);
    const timesOf = (wave) => processes.filter((one) => one.wave === wave).map(({ seconds }) => seconds);
    const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
    // Verification runs one command at a time by design, so all of it lies on the critical path.
    const [agents, verify] = [sum([..."TID"].map((wave) => Math.max(...timesOf(wave)))), sum(timesOf(undefined))];
    return { wall: (ended - began) / 1000, agents, verify };
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}

const load = loadavg()[0];
const parallel = await measure("parallel");
const sequential = await measure("sequential");
const path = parallel.agents + parallel.verify;
const [s, ratio] = [(seconds) => `${seconds.toFixed(2)} s`, (base) => (parallel.wall / base).toFixed(2)];
console.log(`Node ${process.version}, ${availableParallelism()} cores, load ${load.toFixed(1)}
parallel       ${s(parallel.wall)}
sequential     ${s(sequential.wall)}
critical path  ${s(path)} (agents ${s(parallel.agents)}, verification ${s(parallel.verify)})
parallel / sequential     ${ratio(sequential.wall)} (target: at most 0.5)
parallel / critical path  ${ratio(path)} (target: at most 1.2)`);
process.exitCode = parallel.wall <= 0.5 * sequential.wall && parallel.wall <= 1.2 * path ? 0 : 1;
