// What both replay benchmarks share: their options, one run of `pair` in a scratch clone, and the files of results.
//
// A project is a JSON file outside this repository. Its name is the file's, and relative paths start from its folder:
//   clone  the project's repository, bare or not
//   path   folders to put first on PATH, which the sandbox therefore shows
//   env    variables for setup and verify commands
//   run    the `run` section of swarm.yml, with `setup` and `verify`; the runner is filled in here
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import {
  appendFileSync,
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { basename, delimiter, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const MAX_TITLE = 256;
/** Ends a run or a suite that hangs, as a wrong patch can make it. */
const TIMEOUT_MS = 600_000;

export function readOptions(usage, more = {}) {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      out: { type: "string" },
      cli: { type: "string", default: here("../dist/cli.js") },
      jobs: { type: "string", default: "1" },
      only: { type: "string", multiple: true },
      ...more,
    },
  });
  if (!values.out || positionals.length === 0) {
    console.error(`Usage: ${usage} --out FOLDER [--cli PATH] [--jobs N] [--only ID]...

Results go to FOLDER/results.jsonl, and a second call with that folder goes on where the first stopped.
--only runs what has an id that starts so, even if it has a result. A miss keeps its clone and log in FOLDER.`);
    process.exit(2);
  }
  mkdirSync(values.out, { recursive: true });
  return { ...values, files: positionals, out: resolve(values.out), cli: resolve(values.cli), jobs: +values.jobs };
}

export function readProject(file) {
  const { clone, path = [], env = {}, ...rest } = JSON.parse(readFileSync(file, "utf8"));
  const place = (relative) => resolve(dirname(file), relative);
  return {
    ...rest,
    name: basename(file, ".json"),
    place,
    clone: place(clone),
    variables: Object.keys(env),
    env: { ...process.env, ...env, PATH: [...path.map(place), process.env.PATH].join(delimiter) },
  };
}

export function git(cwd, args, options = {}) {
  return execFileSync("git", args, { cwd, encoding: "utf8", maxBuffer: 2 ** 28, stdio: "pipe", ...options });
}

/** What differs between two trees, in the form that the agent writes. */
export function changedFiles(clone, from, to) {
  const raw = git(clone, ["diff-tree", "-r", "-z", "--no-renames", from, to]);
  const entries = [...raw.matchAll(/:\d+ (\d+) \w+ (\w+) (\w)\0([^\0]+)\0/g)];
  return Object.fromEntries(
    entries.map(([, mode, oid, status, path]) => [
      path,
      status === "D" ? null : { mode, base64: git(clone, ["cat-file", "blob", oid], { encoding: "base64" }) },
    ]),
  );
}

export function readLines(file) {
  return existsSync(file) ? readFileSync(file, "utf8").split("\n").filter(Boolean).map(JSON.parse) : [];
}

export function appendLine(file, value) {
  appendFileSync(file, `${JSON.stringify(value)}\n`);
}

export function checkOut(project, commit, folder) {
  rmSync(folder, { recursive: true, force: true });
  git(".", ["clone", "--quiet", "--shared", "--no-checkout", project.clone, folder]);
  git(folder, ["checkout", "--quiet", "--detach", commit]);
}

/** Runs a program with its two outputs in files, and returns its exit code, which is null after a timeout. */
export async function runLogged([program, ...args], { stdout, stderr, ...options }) {
  const files = [stdout, stderr].map((file) => openSync(file, "a"));
  const child = spawn(program, args, { ...options, stdio: ["ignore", ...files], timeout: TIMEOUT_MS });
  const [code] = await once(child, "exit");
  for (const file of files) closeSync(file);
  return code;
}

/** One run of `pair` on `task.base`, in `folder`, with the agents playing `task.script`. */
async function runPair(project, task, folder, cli) {
  const [work, script, log] = ["work", "script.json", "turns/turns.jsonl"].map((name) => join(folder, name));
  rmSync(folder, { recursive: true, force: true });
  checkOut(project, task.base, work);
  git(work, ["config", "user.name", "Bench"]);
  git(work, ["config", "user.email", "bench@example.com"]);
  const run = {
    ...project.run,
    runner: "command",
    command: [process.execPath, here("replay-agent.mjs"), script],
    verify: { ...project.run.verify, ...task.verify },
    env: project.variables,
    writable: [...(project.run.writable ?? []), dirname(log)],
  };
  for (const [file, content] of [
    [join(work, ".github/swarm.yml"), JSON.stringify({ run })],
    [join(folder, "body.txt"), task.body],
    [script, JSON.stringify({ ...task.script(), log })],
    [log, ""],
  ]) {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content);
  }

  const [stdout, stderr] = [join(folder, "run.json"), join(folder, "run.log")];
  const request = [`--title=${task.title.slice(0, MAX_TITLE)}`, "--body-file", join(folder, "body.txt")];
  const command = [process.execPath, cli, "run", "--recipe", "pair", "--json", "--base", task.base, ...request];
  const started = performance.now();
  await runLogged(command, { cwd: work, env: project.env, stdout, stderr });
  const seconds = Math.round((performance.now() - started) / 100) / 10;

  const printed = readFileSync(stdout, "utf8");
  const json = printed.trim() === "" ? {} : JSON.parse(printed);
  const turns = readLines(log);
  const declared = turns.flatMap(({ result }) => result.task_kind ?? []);
  return {
    status: json.status ?? "error",
    reason: json.status ? json.reason : `${readFileSync(stderr, "utf8").slice(-500)}${printed}`.trim(),
    recipe: json.recipe,
    first_kind: declared[0],
    declared_kind: declared.at(-1),
    task_kind: json.task_kind,
    implemented: turns.some(({ part }) => part === "implementer"),
    turns: json.usage?.tokens,
    seconds,
    differing: git(work, ["diff", "--name-only", "-z", json.branch ?? task.base, task.tree]).match(/[^\0]+/g) ?? [],
  };
}

/** The tasks that `--only` names, or all. */
export function chosen(tasks, { only }) {
  const named = tasks.filter(({ id }) => only?.some((start) => id.startsWith(start)) ?? true);
  if (named.length === 0) throw new Error(`No task has an id that starts with ${only?.join(" or ")}.`);
  return named;
}

/**
 * Runs each task that has no result yet, and returns the results of all. A task holds `project`, `id`, `base`, `title`,
 * `body`, the `tree` that its change makes, a function for its `script`, and `expected`, which judges a result.
 */
export async function replayAll(tasks, { out, cli, only }, limit) {
  const file = join(out, "results.jsonl");
  const saved = readLines(file);
  const replay = async (task) => {
    const { project, id, title } = task;
    const known = saved.findLast((result) => result.project === project.name && result.id === id);
    if (known && !only) return known;
    const folder = join(out, project.name, id);
    const run = await runPair(project, task, folder, cli);
    const delivered = run.status === "completed" && run.differing.length === 0;
    const result = { project: project.name, id, title, ...run, delivered };
    appendLine(file, result);
    if (task.expected(result)) rmSync(folder, { recursive: true, force: true });
    console.error(`${task.expected(result) ? "ok  " : "MISS"} ${project.name} ${id} ${run.status}, ${run.seconds} s`);
    return result;
  };
  return Promise.all(tasks.map((task) => limit(() => replay(task))));
}

/** How a run ended, on one line. */
export function describeEnd({ status, reason, differing }) {
  if (status === "completed" && differing.length > 0) return `completed, but differs in ${differing.join(", ")}`;
  return reason ? `${status}: ${reason.replace(/\s+/g, " ").slice(0, 300)}` : status;
}

/** Such as "chore: 12, refactor: 3". */
export function tally(values) {
  const count = (value) => values.filter((other) => other === value).length;
  return [...new Set(values)]
    .sort()
    .map((value) => `${value ?? "not given"}: ${count(value)}`)
    .join(", ");
}
