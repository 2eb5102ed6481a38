/** Listens to Mocha's runner. Mocha takes only one reporter, and that stays the project's. */
export const MOCHA = `
const shared = require("./shared.cjs");

function hook(Mocha) {
  const { run, loadFilesAsync } = Mocha.prototype;
  // The project's tests may make instances of their own.
  let outermost;
  function isOutermost(mocha) {
    if (!outermost) {
      outermost = mocha;
      shared.markRunner();
      shared.removeHooks();
    }
    return mocha === outermost;
  }

  Mocha.prototype.loadFilesAsync = function () {
    if (!isOutermost(this)) return loadFilesAsync.apply(this, arguments);
    let loading;
    this.suite.on("pre-require", (_context, file) => (loading = file));
    return loadFilesAsync.apply(this, arguments).catch((error) => {
      shared.write(loading, [], "failed", shared.describe(error));
      throw error;
    });
  };

  Mocha.prototype.run = function () {
    if (!isOutermost(this)) return run.apply(this, arguments);
    const record = (status) => (test, error) => {
      // A failing hook counts against its suite, since its own title names whichever test came next.
      const titles = test.titlePath().slice(0, test.type === "hook" ? -1 : undefined).filter(Boolean);
      shared.write(test.file, titles, status, error && shared.describe(error));
    };
    const runner = run.apply(this, arguments);
    return runner.on("pass", record("passed")).on("fail", record("failed")).on("pending", record("skipped"));
  };
}

exports.install = () => {
  let isHooked = false;
  shared.onRequire((request, loaded) => {
    if (isHooked || !/mocha(\\.c?js)?$/.test(request) || typeof loaded !== "function") return loaded;
    if (!loaded.prototype || !loaded.prototype.loadFilesAsync) return loaded;
    isHooked = true;
    shared.open();
    hook(loaded);
    return loaded;
  });
};
`;
