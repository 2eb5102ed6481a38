import { expect, it } from "vitest";
import { sampleCandidates, sampleProblem } from "../../src/run/rules/sample-tests.ts";
import { isTestFile } from "../../src/run/rules/test-parts.ts";

const result = (file: string, name: string, status = "passed") => ({ id: `${file} > ${name}`, file, name, status });
const passing = (file: string, count = 1) => Array.from({ length: count }, (_, at) => result(file, `test ${at}`));

function samples(tests, others: string[] = [], command = "npm test") {
  const paths = [...new Set([...tests.map(({ file }) => file), ...others])];
  return sampleCandidates({ paths, isTest: isTestFile, command, tests }).map(([best]) => best.file);
}

it("takes a file of typical size, and no fixture, helper, slow or failing test", () => {
  const odd = ["test/fixtures/a.js", "test/helpers.js", "test/e2e/a.test.js", "test/bad.test.js"];
  const tests = [
    ...odd.flatMap((file) => passing(file, 3)),
    result("test/bad.test.js", "bad", "failed"),
    ...Object.entries({ tiny: 1, huge: 90, usual: 4 }).flatMap(([name, count]) =>
      passing(`test/${name}.test.js`, count),
    ),
  ];
  expect(samples(tests, ["test/0-not-in-the-suite.test.js"])).toEqual(["test/usual.test.js"]);
});

it("takes one file for each language at the root", () => {
  const tests = ["tests/test_a.py", "tests/test_b.py", "web/a.test.ts", "web/b.test.jsx"].flatMap((file) =>
    passing(file),
  );
  expect(samples(tests)).toEqual(["tests/test_a.py", "web/a.test.ts"]);
});

it("guesses for a project with no report only if the command names its folder", () => {
  const others = ["api/go.mod", "web/package.json", "web/a.test.js", "demo/package.json", "demo/a.test.js"];
  const command = "(cd api && go test ./...) && (cd ./web/ && npm test)";
  expect(samples(passing("api/a_test.go"), others, command)).toEqual(["api/a_test.go", "web/a.test.js"]);
});

const [ONE, TWO] = passing("a.test.js", 2);
it.each([
  ["misses a coverage threshold", 1, [ONE, TWO], undefined],
  ["gives the tests other ids", 0, [ONE, TWO].map((test) => ({ ...test, id: test.name })), undefined],
  ["has a name that changes each time", 0, [ONE, result("a.test.js", "at noon")], undefined],
  ["fails a test that fails in the suite too", 1, [ONE, TWO, result("a.test.js", "old", "failed")], undefined],
  ["skips a test", 0, [ONE, { ...TWO, status: "skipped" }], "does not run the test `a.test.js > test 1`"],
  ["runs another file", 0, passing("b.test.js", 2), "runs no test of a.test.js"],
  ["hangs", null, [ONE, TWO], "does not end on a.test.js"],
])("judges a command that %s", (_, exitCode, tests, problem) => {
  expect(sampleProblem({ file: "a.test.js", passing: [ONE, TWO] }, { exitCode, tests }, true)).toBe(problem);
});

it("accepts a command without `{report}` by its exit code", () => {
  expect(sampleProblem({ file: "a.test.js", passing: [ONE] }, { exitCode: 0 }, false)).toBeUndefined();
});
