/** Adds a reporter to Vitest's arguments. */
export const VITEST = String.raw`
const { realpathSync } = require("fs");
const shared = require("./shared.cjs");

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

module.exports = class Reporter {
  onInit(vitest) {
    this.vitest = vitest;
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
  if (!/vitest/.test(argv[1] || "") || !require("fs").existsSync(argv[1])) return;
  if (!/\/vitest\/(vitest\.mjs|dist\/cli\.js)$/.test(realpathSync(argv[1]))) return;
  if (["list", "bench", "init", "complete", "-v", "--version", "-h", "--help"].includes(argv[2])) return;
  shared.markRunner();
  shared.removeHooks();
  const end = argv.includes("--") ? argv.indexOf("--") : argv.length;
  const hasReporter = argv.slice(0, end).some((word) => /^--reporters?(=|$)/.test(word));
  argv.splice(end, 0, ...(hasReporter ? [] : ["--reporter=default"]), "--reporter=" + __filename);
};
`;
