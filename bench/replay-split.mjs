// How the scripted agents divide a commit. These rules are the benchmark's own, and simpler than Swarmgate's, so the
// two can disagree about what a test is, as a model and Swarmgate can.

const TEST = /(^|\/)(tests?|__tests__|testdata)\/|[._](test|spec)\.\w+$|(^|\/)(test_[^/]*|conftest)\.py$/;
const CODE = /\.([cm]?[jt]sx?|py|go|rs|java|kt|rb|c|h|cpp)$/;
const DOCS_OR_SETTINGS = /^docs?\/|(^|\/)\.|\.config\.\w+$/;
const RUST_TESTS = /^#\[cfg\(test\)\]\nmod \w+ \{/m;

/** A Rust file's code, and the test module that by custom ends it. */
export function splitRust(text) {
  const at = RUST_TESTS.exec(text)?.index ?? text.length;
  return { code: text.slice(0, at), tests: text.slice(at) };
}

/** The tester's share of a commit, and its kind as a person could name it from the list of its files. */
export function splitCommit(before, after) {
  const rust = ({ base64 }) => splitRust(Buffer.from(base64, "base64").toString());
  const [tests, rustTests, rest] = [{}, {}, []];
  for (const [path, file] of Object.entries(after)) {
    if (TEST.test(path)) tests[path] = file;
    else if (path.endsWith(".rs") && file && before[path]) {
      const [was, is] = [rust(before[path]), rust(file)];
      if (was.tests !== is.tests) rustTests[path] = is.tests;
      if (was.code !== is.code) rest.push(path);
    } else rest.push(path);
  }
  const hasTests = Object.keys({ ...tests, ...rustTests }).length > 0;
  const hasSource = rest.some((path) => CODE.test(path) && !DOCS_OR_SETTINGS.test(path));
  if (hasSource) return { kind: hasTests ? "behaviour" : "refactor", tests, rustTests };
  return { kind: hasTests && rest.length === 0 ? "tests" : "chore", tests, rustTests };
}
