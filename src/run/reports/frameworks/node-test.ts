/**
 * Listens to the events of node:test's TestsStream, whichever reporters the command chose. A `--test-reporter` flag
 * would not do: Node refuses to start unless every reporter, the project's too, has a destination.
 */
export const NODE_TEST = `
const { Readable } = require("stream");
const { resolve } = require("path");
const shared = require("./shared.cjs");

function listen(listener) {
  const inherited = Object.getPrototypeOf(Readable.prototype);
  function emit(type, data) {
    if (typeof type === "string" && type.startsWith("test:") && this.constructor.name === "TestsStream") {
      listener(type, data, this);
    }
    return inherited.emit.apply(this, arguments);
  }
  Object.defineProperty(Readable.prototype, "emit", { value: emit, writable: true, configurable: true });
}

// Runs in a test file's process. An event's own "file" is where test() was called, which may be a shared helper.
exports.labelEvents = () => {
  const testFile = process.argv[1];
  listen((type, data) => {
    if (type === "test:pass" || type === "test:fail") data.swarmgateFile = testFile;
  });
};

exports.install = () => {
  const isParent = process.execArgv.includes("--test");
  const [folder, script] = [process.cwd(), process.argv[1]];
  const started = [];
  const stderr = new Map();
  let ownStream;
  if (isParent) shared.markRunner();

  listen((type, data, stream) => {
    if (!ownStream) shared.markRunner();
    // A test may call run() on fixtures, which makes a second stream.
    ownStream = ownStream && !ownStream.readableEnded ? ownStream : stream;
    if (stream !== ownStream) return;
    if (type === "test:stderr") {
      const file = resolve(folder, data.file);
      stderr.set(file, ((stderr.get(file) || "") + data.message).slice(-2000));
    } else if (type === "test:start") {
      started.length = data.nesting;
      if (started[data.nesting - 1]) started[data.nesting - 1].hasChildren = true;
      started.push({ name: data.name });
    } else if (type === "test:pass" || type === "test:fail") {
      record(data, type === "test:fail");
    }
  });

  function record(data, hasFailed) {
    const { error, type } = data.details;
    const message = error && shared.describe(error.cause || error);
    const status = hasFailed ? "failed" : "passed";
    const path = resolve(folder, data.name);
    if (data.nesting === 0 && !data.swarmgateFile && path === resolve(folder, data.file || "")) {
      return shared.write(path, [], status, stderr.get(path) || message);
    }
    const declaredIn = data.file && data.file.startsWith("file:") ? require("url").fileURLToPath(data.file) : data.file;
    const file = data.swarmgateFile || (isParent ? declaredIn : script);
    // Node reports a failing top-level hook as a test that is named after the file.
    if (data.nesting === 0 && path === file) return shared.write(file, [], status, message);
    const isSkipped = [data.skip, data.todo, !hasFailed && data.expectFailure].some((flag) => flag || flag === "");
    const isGroup = type === "suite" || (started[data.nesting] || {}).hasChildren;
    if (isGroup && (isSkipped || !hasFailed || error.failureType === "subtestsFailed")) return;
    const titles = [...started.slice(0, data.nesting).map((parent) => parent.name), data.name].filter(Boolean);
    shared.write(file, titles, isSkipped ? "skipped" : status, message);
  }
};
`;
