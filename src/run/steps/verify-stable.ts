import type { TestResult } from "../reports/test-result.ts";
import { isTestOf } from "../rules/compare-tests.ts";
import type { Edit } from "../rules/edits.ts";
import { inlineTests, runnable } from "../rules/test-parts.ts";
import { DECLARES_TEST } from "../rules/test-patterns.ts";
import type { Run } from "../run.ts";
import { failureOf, testFilesCommand, verifyCommand } from "./commands.ts";
import type { Failure } from "./turn-spec.ts";
import { testerEdits } from "./verify-tests.ts";

const STABLE_RUNS = 3;

/**
 * The proof for the kind `tests`. Tests of existing behaviour were never red, so they must be seen to run, and to pass
 * again and again.
 */
export async function checkStable(run: Run, commit: string): Promise<Failure | undefined> {
  const suite = verifyCommand(run, "test");
  if (suite === undefined) {
    return {
      kind: "verification",
      error: "No command runs these tests. Set one up, such as a `test` script in package.json.",
    };
  }
  const atStart = (await run.startResults())?.tests;
  const edits = (await testerEdits(run, commit)).filter(({ after }) => after !== "");
  const files = runnable(edits.map(({ path }) => path).filter(run.isTest));
  const withTests = edits.filter(({ path, after }) => files.includes(path) || inlineTests(path, after).length > 0);
  // Type tests, for one, are no files for the test runner.
  const byName = testFilesCommand(run, files);
  const canRunByName =
    byName !== undefined && (!atStart || (await run.verifier.runTests(commit, byName)).tests?.length);
  const inSuite = (await run.verifier.runTests(commit, suite)).tests ?? [];

  for (let round = 0; round < STABLE_RUNS; round++) {
    const result = await run.verifier.runTests(commit, canRunByName ? byName : suite, round);
    const problem = result.tests
      ? problemIn(result.tests, withTests, atStart ?? [], inSuite)
      : result.exitCode !== 0 && "they failed";
    if (problem) {
      const why = `The tests must pass ${STABLE_RUNS} times running, and in run ${round + 1} ${problem}.`;
      return { kind: "verification", error: `${why}\n${failureOf(result).error}` };
    }
  }
  return undefined;
}

/** @param edits the tester's files that may hold tests. */
function problemIn(
  tests: readonly TestResult[],
  edits: readonly Edit[],
  atStart: readonly TestResult[],
  inSuite: readonly TestResult[],
): string | undefined {
  const has = (list: readonly TestResult[], id: string, status: TestResult["status"]): boolean =>
    list.some((test) => test.id === id && test.status === status);
  const own = tests.filter((test) => edits.some((edit) => isTestOf(test, edit)));
  const declaring = edits.find(({ path, after }) => DECLARES_TEST.test(after) || inlineTests(path, after).length > 0);
  if (declaring && own.length === 0) return `no test of ${declaring.path} ran`;
  // An old failure in the same file holds nothing back, unless fixing it was all that the tester set out to do.
  const hasGain = own.some(({ id, status }) => status === "passed" && !has(atStart, id, "passed"));
  const isOld = (id: string): boolean => hasGain && has(atStart, id, "failed") && has(inSuite, id, "failed");
  const failed = own.find(({ id, status }) => status === "failed" && !isOld(id));
  return failed && `${failed.id} failed`;
}
