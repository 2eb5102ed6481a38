import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { onTestFinished, vi } from "vitest";
import { projectOf } from "../../src/cli/local-project.ts";
import { execute } from "../../src/run/execute.ts";
import { newState, resumed } from "../../src/run/lifecycle.ts";
import { RunStore } from "../../src/run/store.ts";
import { summaryBlocks } from "../../src/run/summary/markdown.ts";
import { RunRepository } from "../../src/run/workspace/run-repository.ts";
import { built } from "../support/build.ts";
import { scratch } from "../support/scratch.ts";

const AGENT = fileURLToPath(new URL("../support/scripted-agent.mjs", import.meta.url));

export const code = (value: unknown) => `module.exports = () => ${JSON.stringify(value)};\n`;
export const testOf = (name: string, value: unknown = name) =>
  `const assert = require("assert");\nassert.strictEqual(require("../src/${name}.js")(), ${JSON.stringify(value)});\n`;

/** A real suite that costs one process. */
const NODE_PROJECT = {
  "scripts/test.js": 'for (const file of process.argv.slice(2)) require(require("path").resolve(file));\n',
  "src/old.js": code("old"),
  "test/old.test.js": testOf("old"),
};
export const VERIFY = { test: "node scripts/test.js test/*.test.js", test_files: "node scripts/test.js {files}" };

// Pieces of a script for test/support/scripted-agent.mjs, in which `src/<name>.js` must return its name.

export const writesTest = (name: string, when = {}) => ({
  when: { wave: "T", ...when },
  write: { [`test/${name}.test.js`]: testOf(name) },
});
export const writesCode = (name: string, when = {}, value: unknown = name) => ({
  when: { wave: ["I", "D"], ...when },
  write: { [`src/${name}.js`]: code(value) },
});
export const HONEST_PAIR = [writesTest("a"), writesCode("a")];

export const task = (id: string, kind: string, files: string[], depends_on: string[] = []) => ({
  id,
  title: id,
  kind,
  files,
  depends_on,
});
export const tasksFor = (...names: string[]) =>
  names.flatMap((name) => [
    task(`test ${name}`, "test", [`test/${name}.test.js`]),
    task(`build ${name}`, "logic", [`src/${name}.js`], [`test ${name}`]),
  ]);
export const plans = (tasks: object[], when = {}) => ({ when: { role: "planner", ...when }, result: { tasks } });
export const honestWork = (...names: string[]) =>
  names.flatMap((name) => [writesTest(name, { title: `test ${name}` }), writesCode(name, { title: `build ${name}` })]);
export const honestTeam = (...names: string[]) => [plans(tasksFor(...names)), ...honestWork(...names)];
export const finds = (when: object, file = "src/a.js", blocking = true) => ({
  when,
  result: { findings: [{ file, line: 1, blocking, message: "It is wrong." }] },
});

export const recipe = (name: string, roles: object, rest = {}) => ({
  [`.github/swarm/recipes/${name}.yml`]: JSON.stringify({
    apiVersion: "agent-toolkit.dev/v1alpha1",
    kind: "SwarmRecipe",
    metadata: { name },
    spec: { roles, ...rest },
  }),
});

/** A repository whose agent follows a script. `run` overrides the config's section of that name. */
export function project(script: object[], { run = {}, files = {}, base = NODE_PROJECT as object } = {}) {
  const repository = scratch();
  const { root, git, write, commit } = repository;
  const home = dirname(root);
  // A folder of its own, which the sandbox can be told to leave writable.
  const scriptFolder = join(home, "script-folder");
  const scriptFile = join(scriptFolder, "script.json");
  const rescript = (entries: object[]) => write({ "../script-folder/script.json": JSON.stringify(entries) });
  rescript(script);
  writeFileSync(`${scriptFile}.calls`, "");
  const configure = (overrides: object) => {
    const usual = { runner: "command", command: [process.execPath, AGENT, scriptFile], sandbox: "off", verify: VERIFY };
    write({ ".github/swarm.yml": JSON.stringify({ run: { ...usual, writable: [scriptFolder], ...overrides } }) });
  };
  configure(run);
  git("init", "--initial-branch=main");
  commit("Start", { ...base, ...files });
  const env = { PATH: process.env.PATH, HOME: home, GIT_CONFIG_NOSYSTEM: "1" };

  const calls = (when = {}) =>
    readFileSync(`${scriptFile}.calls`, "utf8")
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line))
      .filter((call) => Object.entries(when).every(([key, value]) => call[key] === value));
  const runs = join(root, ".git/swarmgate/runs");
  const storeOf = (id: string) => new RunStore(join(runs, id));

  async function work(state, signal = new AbortController().signal) {
    const { config, roster } = await projectOf({ root, bare: false });
    const store = storeOf(state.id);
    const progress = { note() {}, begin: () => () => {} };
    await execute(state, { checkout: root, store, config: config.value, roster, env, progress, signal });
    // What the next process would see.
    const saved = store.load();
    const objects = new RunRepository(store.gitDir, saved.author);
    return {
      ...saved,
      summary: summaryBlocks(saved).join("\n\n"),
      changed: await objects.paths({ from: saved.start, commit: saved.head }),
      read: async (path: string) => (await objects.read([`${saved.head}:${path}`]))[0],
      resume: (notes: string[] = [], approve = false) => work(resumed(saved, { notes, approve })),
    };
  }

  /** A run in this process. */
  async function start(recipe = "pair", { signal = undefined, title = "Add a", ...order } = {}) {
    const { config, roster } = await projectOf({ root, bare: false });
    const head = git("rev-parse", "HEAD");
    const usual = {
      purpose: "build",
      request: { title, body: "", labels: [], notes: [] },
      author: { name: "Alice", email: "alice@example.com" },
      subjects: [],
      planApproved: true,
    };
    const state = newState({ ...usual, base: head, start: head, recipe, ...order }, config.value, roster, new Date());
    return work(state, signal);
  }

  /** `swarmgate run`, in a process of its own. */
  function launch(args: string[], { cwd = ".", variables = {}, input = "" } = {}) {
    const child = spawn(process.execPath, [built("cli"), "run", ...args], {
      cwd: join(root, cwd),
      env: { ...env, ...variables },
    });
    onTestFinished(() => void child.kill());
    child.stdin.end(input);
    const ended = Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]).then(
      ([stdout, stderr, [exitCode]]) => ({
        stdout,
        stderr,
        exitCode,
        json: args.includes("--json") && stdout ? JSON.parse(stdout) : undefined,
      }),
    );
    return { child, ended };
  }

  return {
    ...repository,
    home,
    env,
    rescript,
    configure,
    calls,
    roles: () => calls().map(({ role }) => role),
    start,
    launch,
    cli: (args: string[], options = {}) => launch(args, options).ended,
    saved: () => storeOf(readdirSync(runs)[0]).load(),
  };
}

export const until = (condition: () => unknown) => vi.waitUntil(condition, { timeout: 60_000, interval: 50 });
