/** Adds a reporter to Vitest's arguments. */
export const VITEST = String.raw`
const { existsSync, realpathSync } = require("fs");
const { join } = require("path");
const { pathToFileURL } = require("url");
const shared = require("./shared.cjs");

let vitestFolder;
let replacesConfigured = false;

const describeAll = (errors) => errors.map(shared.describe).join("\n");

function record(task, file, titles) {
  const { state, errors = [] } = task.result || {};
  if (task.tasks) {
    if (state === "fail" && errors.length > 0) shared.write(file, titles, "failed", describeAll(errors));
    for (const child of task.tasks) record(child, file, [...titles, child.name]);
  } else if (state === "fail") {
    shared.write(file, titles, "failed", describeAll(errors));
  } else {
    shared.write(file, titles, state === "pass" && !task.fails ? "passed" : "skipped");
  }
}

// A --reporter flag replaces the reporters in the config, and a later command may need what they write.
async function restoreConfigured(vitest) {
  const { reporters = [] } = (vitest.vite || vitest.server).config.test || {};
  for (const entry of [].concat(reporters)) {
    const [name, options = {}] = [].concat(entry);
    if (name === "default") continue;
    const reporter = typeof name === "string" ? new (await reporterClass(vitest, name))(options) : name;
    vitest.reporters.push(reporter);
    if (reporter.onInit) await reporter.onInit(vitest);
  }
}

async function reporterClass(vitest, name) {
  const own = (file) => import(pathToFileURL(join(vitestFolder, "dist", file)).href);
  const builtIn = (await own("node.js")).ReportersMap || (await own("reporters.js")).ReportersMap;
  if (name in builtIn) return builtIn[name];
  const path = name === "html" ? "@vitest/ui/reporter" : name;
  return (await (vitest.import ? vitest.import(path) : vitest.runner.executeId(path))).default;
}

module.exports = class Reporter {
  async onInit(vitest) {
    this.vitest = vitest;
    if (replacesConfigured) await restoreConfigured(vitest);
  }

  onTestRunEnd(_modules, errors = []) {
    if (this.hasEnded) return;
    this.hasEnded = true;
    // Several projects may run one file, and end in any order.
    const byProject = (a, b) => (a.projectName || "").localeCompare(b.projectName || "");
    for (const file of [...this.vitest.state.getFiles()].sort(byProject)) record(file, file.filepath, []);
    if (this.vitest.config.dangerouslyIgnoreUnhandledErrors) return;
    for (const error of errors) shared.write(error.VITEST_TEST_PATH, [], "failed", shared.describe(error));
  }

  // Vitest 2 and older call this one, and Vitest 3 calls both.
  onFinished(files, errors) {
    this.onTestRunEnd(files, errors);
  }
};

module.exports.install = () => {
  const { argv } = process;
  if (!/vitest/.test(argv[1] || "") || !existsSync(argv[1])) return;
  [, vitestFolder] = /^(.*\/vitest)\/(?:vitest\.mjs|dist\/cli\.js)$/.exec(realpathSync(argv[1])) || [];
  if (!vitestFolder) return;
  if (["list", "bench", "init", "complete", "-v", "--version", "-h", "--help"].includes(argv[2])) return;
  shared.markRunner();
  shared.removeHooks();
  const end = argv.includes("--") ? argv.indexOf("--") : argv.length;
  replacesConfigured = !argv.slice(0, end).some((word) => /^--reporters?(=|$)/.test(word));
  argv.splice(end, 0, ...(replacesConfigured ? ["--reporter=default"] : []), "--reporter=" + __filename);
};
`;
