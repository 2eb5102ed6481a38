import { quote } from "shlex";
import { type Folders, type Hooks, INSIDE_RUNNER, shimFolder } from "../collector.ts";
import { JEST } from "./jest.ts";
import { MOCHA } from "./mocha.ts";
import { NODE_TEST } from "./node-test.ts";
import { VITEST } from "./vitest.ts";

/** Coverage leaves out what is in a folder of this name, so the scripts cannot make a project miss its threshold. */
const SCRIPT_FOLDER = "node_modules";
const FRAMEWORKS = { "node-test.cjs": NODE_TEST, "jest.cjs": JEST, "mocha.cjs": MOCHA, "vitest.cjs": VITEST };

/** What the frameworks' scripts share. They run on the project's own Node, which may be old. */
const shared = (folders: Folders, option: string): string => String.raw`
const fs = require("fs");
const Module = require("module");
const { env } = process;
const shims = ${JSON.stringify(`${shimFolder(folders)}:`)};
const report = ${JSON.stringify(folders.reports)} + "/" + Date.now() + "-" + process.pid + ".jsonl";
// Tests may mock these.
const { openSync, writeSync } = fs;
const { stringify } = JSON;
let descriptor;

exports.isInsideRunner = Boolean(env.${INSIDE_RUNNER});
exports.addShims = () => {
  if (env.PATH) env.PATH = shims + env.PATH.split(shims).join("");
};
exports.removeHooks = () => {
  if (env.PATH) env.PATH = env.PATH.split(shims).join("");
  if (env.NODE_OPTIONS) env.NODE_OPTIONS = env.NODE_OPTIONS.split(${JSON.stringify(option)}).join("").trim();
  if (env.NODE_OPTIONS === "") delete env.NODE_OPTIONS;
};
// An empty report says that a runner started, even if code under test ends the process before any result.
exports.open = () => {
  if (descriptor === undefined) descriptor = openSync(report, "a");
};
exports.markRunner = () => {
  exports.open();
  env.${INSIDE_RUNNER} = "1";
};
exports.describe = (error) => {
  if (!error || typeof error !== "object") return String(error);
  const [message, stack] = [String(error.message || ""), String(error.stack || "")];
  return stack.includes(message) ? stack : message + "\n" + stack;
};
exports.write = (file, titles, status, message) => {
  const text = String(message || "").replace(/\x1b\[[\d;]*m/g, "").slice(0, 2000);
  const result = { file, titles: titles.map((title) => String(title).slice(0, 500)), status, message: text };
  writeSync(descriptor, stringify(result) + "\n");
};
// Lets a framework's script see, and replace, what require() returns.
exports.onRequire = (replace) => {
  const load = Module._load;
  Module._load = function (request) {
    return replace(request, load.apply(this, arguments));
  };
};
`;

const PRELOAD = `
if (require("worker_threads").isMainThread) {
  const shared = require("./shared.cjs");
  if (shared.isInsideRunner) {
    shared.removeHooks();
    if (process.env.NODE_TEST_CONTEXT) require("./node-test.cjs").labelEvents();
  } else {
    shared.addShims();
    for (const script of ${JSON.stringify(Object.keys(FRAMEWORKS))}) require("./" + script).install();
  }
}
`;

/** Every Node process loads a script that waits to see whether the process turns out to be a test runner. */
export function nodeHooks(folders: Folders): Hooks {
  const option = `--require "${`${folders.reports}/${SCRIPT_FOLDER}/preload.cjs`.replace(/["\\]/g, "\\$&")}"`;
  const quoted = quote(option);
  const withPreload = `${quoted}"\${NODE_OPTIONS:+ $NODE_OPTIONS}"`;
  const scripts = Object.entries({ ...FRAMEWORKS, "shared.cjs": shared(folders, option), "preload.cjs": PRELOAD });
  return {
    files: Object.fromEntries(scripts.map(([name, text]) => [`${SCRIPT_FOLDER}/${name}`, text])),
    variables: { NODE_OPTIONS: withPreload },
    shims: {
      node: `preload=${quoted}
case " $NODE_OPTIONS $* " in
  # Node's permission model would refuse to load the script.
  *" --permission "* | *" --experimental-permission "*) NODE_OPTIONS=\${NODE_OPTIONS/"$preload"/} ;;
  *"$preload"*) ;;
  # A script such as "NODE_OPTIONS=--experimental-vm-modules jest" has dropped the preload.
  *) export NODE_OPTIONS=${withPreload} ;;
esac
exec "$real" "$@"`,
    },
  };
}
