import { execFileSync, spawn } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { buildSync } from "esbuild";
import { onTestFinished } from "vitest";
import { configSchema } from "../../../src/config/schema.ts";
import { createExecutor } from "../../../src/run/agents/create-executor.ts";

const ANSWER_SCHEMA = {
  type: "object",
  properties: { status: { type: "string" }, notes: { type: "string" } },
  required: ["status", "notes"],
  additionalProperties: false,
};
/** A red square, in base64. */
export const PNG =
  "iVBORw0KGgoAAAANSUhEUgAAACAAAAAgCAIAAAD8GO2jAAAAJ0lEQVR42u3NsQkAAAjAsP7/tF7hIASyp6lTCQQCgUAgEAgEgi/BAjLD/C5w/SM9AAAAAElFTkSuQmCC";
export const TASK = {
  role: "coder",
  persona: "implementer",
  policy: "writer",
  wave: "I",
  title: "Add sum",
  files: ["sum.js"],
  attempt: 1,
};

/** A user's home with a checkout in it, and a run's git directory with two worktrees. */
export function createWorkspace(committed = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "swarmgate-")));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const home = join(root, "home");
  const checkout = join(home, "project");
  const gitDir = join(checkout, ".git/run/git");
  const [folder, other] = ["one", "two"].map((name) => join(root, "trees", name));
  const base = { PATH: process.env.PATH, HOME: home };

  const write = (into, files) => {
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(into, path)), { recursive: true });
      writeFileSync(join(into, path), text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
    }
  };
  const git = (cwd, ...args) => execFileSync("git", args, { cwd, env: base, encoding: "utf8", stdio: "pipe" });
  write(checkout, { "README.md": "Hello\n", ...committed });
  git(checkout, "init");
  git(checkout, "add", ".");
  git(checkout, "-c", "user.name=Alice", "-c", "user.email=alice@example.com", "commit", "-m", "Start");
  git(checkout, "clone", "--bare", "--shared", ".", gitDir);
  for (const path of [folder, other]) git(gitDir, "worktree", "add", "--detach", path);

  const options = (run, env = {}, profiles = ["coding"]) => ({
    config: configSchema.parse({ run }).run,
    profiles,
    env: { ...base, ...env },
    checkout,
    gitDir,
    scratch: join(root, "scratch"),
  });
  const processOptions = { folder, signal: new AbortController().signal };
  const turn = ({ task = {}, ...rest } = {}) => ({
    ...processOptions,
    profile: "coding",
    task: { ...TASK, ...task },
    prompt: "Add a sum function.",
    answerSchema: ANSWER_SCHEMA,
    left: { tokens: 1_000_000, cost_usd: 5 },
    ...rest,
  });
  return {
    ...{ turn, root, home, checkout, gitDir, folder, other, processOptions, write, options },
    changes: () => git(folder, "status", "--porcelain", "--ignored"),
    /** Starts an agent from a main process of its own, which a test can kill. */
    startInOwnProcess(run) {
      const contents = `require("./src/run/agents/create-executor.ts").createExecutor(${JSON.stringify(options(run))})
        .then((executor) => executor.agent({ ...${JSON.stringify(turn())}, signal: new AbortController().signal }));`;
      const outfile = join(root, "main.cjs");
      buildSync({ stdin: { contents, resolveDir: "." }, bundle: true, platform: "node", outfile, logLevel: "silent" });
      const main = spawn(process.execPath, [outfile], { stdio: "inherit" });
      onTestFinished(() => void main.kill("SIGKILL"));
      return main;
    },
    newExecutor: (...args) => createExecutor(options(...args)),
  };
}

/** A script that hangs, ignores SIGINT, and has three descendants that each keep growing a file. */
export const HUNG = `
trap '' INT TERM
beat='while [ -d "$PWD" ]; do echo >> "$0"; sleep 0.05; done'
sh -c "$beat" child.beat &
node -e 'require("child_process").spawn("sh", process.argv.slice(1), { detached: true, stdio: "ignore" }).unref()' -- -c "$beat" daemon.beat
env -i PATH="$PATH" sh -c "$beat" bare.beat &
wait`;
const BEATS = ["child.beat", "daemon.beat", "bare.beat"];

export const allStarted = (folder) => BEATS.every((name) => existsSync(join(folder, name)));

export async function stillRunning(folder) {
  const sizes = () => BEATS.map((name) => readFileSync(join(folder, name)).length);
  const before = sizes();
  await delay(400);
  return BEATS.filter((_, index) => sizes()[index] !== before[index]);
}
