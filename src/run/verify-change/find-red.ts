// The first question: which tests pass on the head, and fail on the base's code?

import { posix } from "node:path";
import { fileKind } from "../../change/file-kind.ts";
import type { TestResult } from "../reports/test-result.ts";
import type { SuiteFindings } from "../rules/change-proof.ts";
import { compareTests, type Expected, isTestOf, mergeRuns } from "../rules/compare-tests.ts";
import type { Edit } from "../rules/edits.ts";
import { fillTestFiles } from "../rules/fill-test-files.ts";
import { runnable } from "../rules/test-parts.ts";
import { TEST_TOOLING } from "../rules/test-patterns.ts";
import { commitTestsAlone } from "../steps/verify-tests.ts";
import type { CommandResult } from "../verifier.ts";
import { type ChangeUnderTest, changesRunnerSettings, testEdits } from "./change-under-test.ts";
import { failuresOf, idsOf, run, runAgain } from "./run-tests.ts";

type Red = Pick<SuiteFindings, "fail_to_pass" | "cannot_load" | "flaky">;

export const NO_RED: Red = { fail_to_pass: [], cannot_load: [], flaky: [] };

export async function findRed(
  change: ChangeUnderTest,
  atHead: readonly TestResult[],
  atBase: CommandResult,
  expected: Expected,
): Promise<Red> {
  const { commit, result } = await testsOnBaseCode(change, atBase);
  if (result.setupFailed) return NO_RED;
  const passing = atHead.filter(({ status }) => status === "passed");
  const failsStill = new Set(idsOf(failuresOf({ tests: atHead })));
  const passesNow = ({ id, wholeFile }: TestResult): boolean =>
    wholeFile ? !failsStill.has(id) : passing.some((test) => test.id === id || test.id.startsWith(`${id} > `));

  // If only the changed test files ran, the base's own run says what else was red.
  const [ran, ranFiles] = [new Set(idsOf(result.tests ?? [])), new Set(result.tests?.map(({ file }) => file))];
  const notRun = result.command === atBase.command ? [] : failuresOf(atBase);
  const old = notRun.filter(({ id, file, wholeFile }) => !ran.has(id) && !(wholeFile && ranFiles.has(file)));
  const candidates = [...failuresOf(result), ...old].filter(passesNow);

  // With no way to run single files, a second look costs the whole suite. A test that the change wrote is spared that.
  const isWritten = (test: TestResult): boolean =>
    test.wholeFile === true || expected.testerEdits.some((edit) => isTestOf(test, edit));
  const failedBefore = new Set(idsOf(failuresOf(atBase)));
  const failedTwice = ({ id }: TestResult): boolean => result !== atBase && failedBefore.has(id);
  const doubtful = change.commands.test_files
    ? candidates
    : candidates.filter((test) => !isWritten(test) && !failedTwice(test));
  const { flaky } = mergeRuns(doubtful, doubtful.length > 0 ? await runAgain(change, commit, result, doubtful) : []);
  const red = candidates.filter(({ id }) => !flaky.includes(id));

  const written = expected.testerEdits.filter(({ after }) => after !== "").map(({ path }) => path);
  const turnedGreen = (tests: string[], unloaded: string[][]): string[] =>
    compareTests(atHead, { ...expected, red: [{ written, files: [], tests, unloaded, output: "" }] }).failToPass;
  const failing = turnedGreen(idsOf(red.filter(({ wholeFile }) => !wholeFile)), []);

  const unloadedFiles = red.filter(({ wholeFile }) => wholeFile);
  const brokenBefore = unloadedFiles.filter(({ id }) => failedBefore.has(id));
  const groups = [
    ...unloadedFiles
      .filter(({ id }) => !failedBefore.has(id))
      .map(({ file = "" }) => (written.includes(file) ? [file] : written)),
    ...(result.exitCode !== 0 && !result.tests?.length ? [written] : []),
    // A new source file takes the tests inside it along.
    ...expected.testerEdits
      .filter(({ path, before }) => before === "" && !change.layout.isTest(path))
      .map(({ path }) => [path]),
  ];
  const repaired = passing.filter((test) =>
    brokenBefore.some(({ id, file }) => (file !== undefined && test.file === file) || test.id.startsWith(`${id} > `)),
  );
  const cannot_load = [...new Set([...turnedGreen([], groups), ...idsOf(repaired)])].filter(
    (id) => !failing.includes(id),
  );
  return { fail_to_pass: [...failing, ...cannot_load], cannot_load, flaky };
}

/** Runs the head's tests on the base's code. */
export async function testsOnBaseCode(
  change: ChangeUnderTest,
  atBase: CommandResult,
): Promise<{ commit: string; result: CommandResult }> {
  const { repository, base, head, edits, layout, commands } = change;
  const tests = testEdits(change);
  if (tests.length === 0) return { commit: base, result: atBase };

  // New tests may read a new file from anywhere, and may need a new dependency or a new setting of their runner.
  const data = edits.filter(({ path, before }) => before === "" && fileKind(path) !== "source");
  const tooling = edits.filter(
    (edit) =>
      TEST_TOOLING.test(posix.basename(edit.path)) ||
      fileKind(edit.path) === "lockfile" ||
      changesRunnerSettings(change, edit),
  );
  const commitWith = (taken: readonly Edit[]): Promise<string> =>
    commitTestsAlone(repository, { from: base, commit: head }, [...new Set(taken)], layout);
  const commit = await commitWith([...tests, ...data, ...tooling]);

  // Changed data, helpers or snapshots may turn any file red.
  const files = tests.filter(({ after }) => after !== "").map(({ path }) => path);
  const isComplete = files.every(layout.isTest) && runnable(files).length === files.length;
  const byFile = isComplete ? fillTestFiles(commands.test_files, files) : undefined;
  const activity = "Running the change's tests without its code";
  const selected = byFile === undefined ? undefined : await run(change, activity, commit, byFile);
  // If that command runs none of these tests even on the head, it is at fault, and not the missing code.
  const isSound = async (one: CommandResult): Promise<boolean> => {
    if (one.exitCode === 0 || one.tests?.some(({ wholeFile }) => !wholeFile)) return true;
    return (await run(change, "Running those tests with the change", head, one.command)).exitCode === 0;
  };
  const result = selected && (await isSound(selected)) ? selected : await run(change, activity, commit, atBase.command);

  // The head's manifest may break the base's code, as when it drops a dependency. So what worked on the base must also
  // fail with the base's manifest.
  const worked = atBase.tests?.filter(({ status }) => status === "passed") ?? [];
  const hitsOldTests = failuresOf(result).some(({ id, file, wholeFile }) =>
    worked.some((test) => test.id === id || (wholeFile && test.file === file)),
  );
  if (tooling.length === 0 || !(hitsOldTests || result.setupFailed)) return { commit, result };
  const plain = await commitWith([...tests, ...data]);
  const second = await run(change, `${activity} and manifests`, plain, result.command);
  if (result.setupFailed) return { commit: plain, result: second };
  return { commit, result: { ...result, tests: mergeRuns(result.tests ?? [], second.tests ?? []).tests } };
}
