/** Adds a reporter to the config that Jest has read. A `--reporters` flag would replace the project's reporters. */
export const JEST = String.raw`
const shared = require("./shared.cjs");

module.exports = class Reporter {
  onTestResult(_test, { testFilePath, testResults, testExecError, failureMessage }) {
    for (const { ancestorTitles, title, status, failing, failureMessages } of testResults) {
      const ended = status === "failed" || (status === "passed" && !failing) ? status : "skipped";
      shared.write(testFilePath, [...ancestorTitles, title], ended, (failureMessages || []).join("\n"));
    }
    if (testExecError) shared.write(testFilePath, [], "failed", failureMessage || shared.describe(testExecError));
  }
};

module.exports.install = () => {
  let isRunning = false;
  shared.onRequire((request, loaded) => {
    if (request !== "jest-config" || typeof loaded.readConfigs !== "function") return loaded;
    async function readConfigs(...args) {
      const configs = await loaded.readConfigs(...args);
      const { showConfig, clearCache, listTests } = args[0] || {};
      if (isRunning || showConfig || clearCache || listTests) return configs;
      isRunning = true;
      shared.markRunner();
      shared.removeHooks();
      const reporters = [...(configs.globalConfig.reporters || [["default", {}]]), [__filename, {}]];
      return { ...configs, globalConfig: Object.freeze({ ...configs.globalConfig, reporters }) };
    }
    return { __esModule: true, ...loaded, readConfigs };
  });
};
`;
