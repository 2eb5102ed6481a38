// The first two questions: do the change's tests fail without it, and did anything break or vanish?

import { posix } from "node:path";
import { fileKind } from "../../change/file-kind.ts";
import { InputError } from "../../text/input-error.ts";
import { UNREADABLE_REPORT } from "../reports/run-tests.ts";
import type { TestResult } from "../reports/test-result.ts";
import { NO_FINDINGS, type SuiteFindings } from "../rules/change-proof.ts";
import { compareTests, type Expected, mergeRuns, vanishedTests } from "../rules/compare-tests.ts";
import type { Edit } from "../rules/edits.ts";
import { inlineTests, runnable, runnerSettings } from "../rules/test-parts.ts";
import { TEST_TOOLING } from "../rules/test-patterns.ts";
import { withProgress } from "../run.ts";
import { failureOf, fillTestFiles, quoted } from "../steps/commands.ts";
import { commitTestsAlone } from "../steps/verify-tests.ts";
import type { CommandResult } from "../verifier.ts";
import { type ChangeUnderTest, msLeft } from "./change-under-test.ts";

const OUT_OF_TIME = "The time limit came before the tests had ended.";

class OutOfTime extends Error {}

export interface SuiteComparison {
  readonly findings: SuiteFindings;
  /** The suite on the head. Undefined if it did not end. */
  readonly atHead?: CommandResult;
}

/**
 * Runs the suite on the head and on the base, and the head's tests on the base's code. Only a failure is run again, to
 * tell a flaky test from a broken one.
 * @throws InputError if the tests can run on neither commit.
 */
export async function compareSuites(
  change: ChangeUnderTest,
  suite: string,
  seeksRed: boolean,
): Promise<SuiteComparison> {
  try {
    const atHead = await run(change, "Running the tests with the change", change.head, suite);
    // If neither source nor tests change and all pass, the base has nothing to add.
    const isPlainlyGreen = atHead.exitCode === 0 && !seeksRed && testEdits(change).length === 0;
    const atBase = isPlainlyGreen
      ? atHead
      : await run(change, "Running the tests before the change", change.base, suite);
    checkRunnable(atHead, atBase);
    const findings = atHead.tests?.length
      ? await compareReports(change, atHead, atBase, seeksRed)
      : await compareExitCodes(change, atHead, atBase, seeksRed);
    return { findings, atHead };
  } catch (error) {
    if (!(error instanceof OutOfTime)) throw error;
    return { findings: { ...NO_FINDINGS, obstacle: OUT_OF_TIME, notes: seeksRed ? [] : [OUT_OF_TIME] } };
  }
}

async function run(
  change: ChangeUnderTest,
  activity: string,
  commit: string,
  command: string,
  round = 0,
): Promise<CommandResult> {
  const start = (): Promise<CommandResult> => change.verifier.runTests(commit, command, round, msLeft(change));
  const result = await withProgress(change, activity, start, ({ exitCode }) =>
    exitCode === null ? "out of time" : undefined,
  );
  if (result.exitCode === null) throw new OutOfTime();
  // An unreadable report is no report, and must not pass for a failing test.
  return result.tests?.some(({ id }) => id === UNREADABLE_REPORT) ? { ...result, tests: undefined } : result;
}

function checkRunnable(atHead: CommandResult, atBase: CommandResult): void {
  if (atHead.setupFailed && atBase.setupFailed) {
    throw new InputError(`The project cannot be set up. Correct \`run.setup\`.\n${failureOf(atBase).error}`);
  }
  if (atHead.exitCode === 127 && atBase.exitCode === 127) {
    throw new InputError(
      `A program is missing. Install it in \`run.setup\`, or correct \`run.verify.test\`.\n${failureOf(atBase).error}`,
    );
  }
}

const failuresOf = ({ tests = [] }: Pick<CommandResult, "tests">): TestResult[] =>
  tests.filter(({ status }) => status === "failed");
const idsOf = (tests: readonly TestResult[]): string[] => tests.map(({ id }) => id);

async function compareReports(
  change: ChangeUnderTest,
  atHead: CommandResult,
  atBase: CommandResult,
  seeksRed: boolean,
): Promise<SuiteFindings> {
  const expected: Expected = { atStart: atBase.tests ?? [], red: [], testerEdits: testEdits(change) };
  const suspects = compareTests(atHead.tests ?? [], expected).failing;
  const again = suspects.length > 0 ? await runAgain(change, change.head, atHead, suspects) : [];
  const { tests, flaky } = mergeRuns(atHead.tests ?? [], again);
  const { failing, oldFailures } = compareTests(tests, expected);

  // Every edit counts, since some tests are examples in the comments of source.
  const { removedByTester, missing } = vanishedTests(tests, { ...expected, testerEdits: change.edits });
  // If a file fails to load, that failure is named, and not each of the tests that it took along.
  const gone = failing.some(({ wholeFile }) => wholeFile) ? [] : missing;
  const skippedIds = new Set(idsOf(tests.filter(({ status }) => status === "skipped")));
  const isSkipped = ({ id }: TestResult): boolean => skippedIds.has(id);

  const isBaseKnown = Boolean(atBase.tests?.length) || atBase.exitCode === 0;
  const red = seeksRed ? await findRed(change, tests, atBase, expected) : NO_RED;
  const failsOtherwise = atHead.exitCode !== 0 && failuresOf(atHead).length === 0 && atBase.exitCode === 0;
  return {
    evidence: "tests",
    ...red,
    failing: isBaseKnown ? idsOf(failing) : [],
    skipped: idsOf([...removedByTester, ...gone].filter(isSkipped)),
    missing: idsOf(gone.filter((test) => !isSkipped(test))),
    removed: idsOf(removedByTester.filter((test) => !isSkipped(test))),
    flaky: [...new Set([...flaky, ...red.flaky])],
    old_failures: oldFailures,
    breakage: failsOtherwise ? await lastingFailure(change, atHead) : undefined,
    obstacle:
      !isBaseKnown && failing.length > 0 ? "Tests fail with this change, and none could run before it." : undefined,
    notes: isBaseKnown
      ? []
      : ["The tests did not run before the change, so it is not known which of them passed then."],
  };
}

/** Runs these tests a second time: by file if that can be done, and else with the command that ran them first. */
async function runAgain(
  change: ChangeUnderTest,
  commit: string,
  first: CommandResult,
  tests: readonly TestResult[],
): Promise<readonly TestResult[]> {
  const files = tests.every(({ file }) => file) ? [...new Set(tests.flatMap(({ file }) => file ?? []))] : [];
  const command = fillTestFiles(change.commands.test_files, files) ?? first.command;
  const second = await run(change, "Running the failed tests again", commit, command, 1);
  // The command for single files may fail in ways of its own, so only the tests in question count.
  return (second.tests ?? []).filter(({ id, file }) =>
    tests.some((test) => test.id === id || (test.wholeFile && test.file === file)),
  );
}

type Red = Pick<SuiteFindings, "fail_to_pass" | "cannot_load" | "flaky">;
const NO_RED: Red = { fail_to_pass: [], cannot_load: [], flaky: [] };

/** The tests that pass on the head, and fail on the base's code. */
async function findRed(
  change: ChangeUnderTest,
  atHead: readonly TestResult[],
  atBase: CommandResult,
  expected: Expected,
): Promise<Red> {
  const passesNow = (test: TestResult): boolean =>
    test.wholeFile === true ||
    atHead.some(({ id, status }) => status === "passed" && (id === test.id || id.startsWith(`${test.id} > `)));
  const { commit, result } = await testsOnBaseCode(change, atBase);
  if (result.setupFailed) return NO_RED;

  // A test that failed before the change is red too, unless the changed tests show that it was only rewritten.
  const ran = new Set(idsOf(result.tests ?? []));
  const old =
    result.command === atBase.command
      ? []
      : failuresOf(atBase).filter(({ id, wholeFile }) => !ran.has(id) && !wholeFile);
  const candidates = [...failuresOf(result), ...old].filter(passesNow);
  // With no way to run single files, a second look costs the whole suite. A test that the change wrote is spared that.
  const isWritten = ({ file, name, wholeFile }: TestResult): boolean =>
    wholeFile === true ||
    expected.testerEdits.some(({ path, after }) => (file === undefined ? after.includes(name) : file === path));
  const failedTwice = result === atBase ? [] : idsOf(failuresOf(atBase));
  const doubtful = change.commands.test_files
    ? candidates
    : candidates.filter((test) => !isWritten(test) && !failedTwice.includes(test.id));
  const { flaky } = mergeRuns(doubtful, doubtful.length > 0 ? await runAgain(change, commit, result, doubtful) : []);
  const red = candidates.filter(({ id }) => !flaky.includes(id));

  const written = expected.testerEdits.filter(({ after }) => after !== "").map(({ path }) => path);
  const didNotCompile = result.exitCode !== 0 && !result.tests?.length;
  const unloaded = [
    ...red.filter(({ wholeFile }) => wholeFile).map(({ file = "" }) => (written.includes(file) ? [file] : written)),
    ...(didNotCompile ? [written] : []),
  ];
  const turnedGreen = (tests: string[], groups: string[][]): string[] =>
    compareTests(atHead, { ...expected, red: [{ written, files: [], tests, unloaded: groups, output: "" }] })
      .failToPass;
  const failing = turnedGreen(idsOf(red.filter(({ wholeFile }) => !wholeFile)), []);
  const cannot_load = turnedGreen([], unloaded).filter((id) => !failing.includes(id));
  return { fail_to_pass: [...failing, ...cannot_load], cannot_load, flaky };
}

async function testsOnBaseCode(
  change: ChangeUnderTest,
  atBase: CommandResult,
): Promise<{ commit: string; result: CommandResult }> {
  const { repository, base, head, edits, layout, commands } = change;
  const tests = testEdits(change);
  if (tests.length === 0) return { commit: base, result: atBase };

  // New tests may need a new development dependency, or a new setting of their runner.
  const servesTests = ({ path, before, after }: Edit): boolean =>
    TEST_TOOLING.test(posix.basename(path)) ||
    fileKind(path) === "lockfile" ||
    runnerSettings(path, before, layout.commands) !== runnerSettings(path, after, layout.commands);
  const taken = edits.filter((edit) => tests.includes(edit) || servesTests(edit));
  const commit = await commitTestsAlone(repository, { from: base, commit: head }, taken, layout);

  // Changed data, helpers or snapshots may turn any file red.
  const files = tests.filter(({ after }) => after !== "").map(({ path }) => path);
  const isComplete = files.every(layout.isTest) && runnable(files).length === files.length;
  const byFile = isComplete ? fillTestFiles(commands.test_files, files) : undefined;
  const activity = "Running the change's tests without its code";
  const selected = byFile === undefined ? undefined : await run(change, activity, commit, byFile);
  // If that command runs none of these tests even on the head, it is at fault, and not the missing code.
  const isSound = async (result: CommandResult): Promise<boolean> => {
    if (result.exitCode === 0 || result.tests?.some(({ wholeFile }) => !wholeFile)) return true;
    return (await run(change, "Running those tests with the change", head, result.command)).exitCode === 0;
  };
  const result = selected && (await isSound(selected)) ? selected : await run(change, activity, commit, atBase.command);
  return { commit, result };
}

/** The edits to files of tests or their data, and to tests inside source files. */
function testEdits({ edits, layout }: ChangeUnderTest): Edit[] {
  return edits.filter(
    ({ path, before, after }) =>
      layout.isTest(path) || inlineTests(path, before).join() !== inlineTests(path, after).join(),
  );
}

async function compareExitCodes(
  change: ChangeUnderTest,
  atHead: CommandResult,
  atBase: CommandResult,
  seeksRed: boolean,
): Promise<SuiteFindings> {
  const notes = ["The test command reported no single tests, so only its exit code was seen."];
  const found: SuiteFindings = { ...NO_FINDINGS, evidence: "exit_code", notes };
  const passedBefore = atBase.tests?.filter(({ status }) => status === "passed") ?? [];
  if (atHead.exitCode !== 0) {
    if (atBase.exitCode !== 0 && passedBefore.length === 0)
      return { ...found, obstacle: `${quoted(atHead.command)} fails with and without this change.` };
    const breakage = await lastingFailure(change, atHead);
    if (breakage) return { ...found, breakage, notes: [failureOf(atHead).error] };
    notes.push(`${quoted(atHead.command)} is flaky: it failed, then passed on the same files.`);
  } else if (passedBefore.length > 0) {
    // The suite ended well before any test was reported, as when the code under test exits.
    const { removedByTester, missing } = vanishedTests([], {
      atStart: passedBefore,
      red: [],
      testerEdits: testEdits(change),
    });
    return { ...found, missing: idsOf(missing), removed: idsOf(removedByTester) };
  }
  const red = seeksRed ? (await testsOnBaseCode(change, atBase)).result : undefined;
  return { ...found, turnsGreen: red !== undefined && red.exitCode !== 0 && !red.setupFailed };
}

/** Says what fails on the head, unless it passes when it is tried again. */
async function lastingFailure(
  change: ChangeUnderTest,
  { command, setupFailed }: CommandResult,
): Promise<string | undefined> {
  if (setupFailed) return "The project can no longer be set up.";
  const { exitCode } = await run(change, "Running the tests again", change.head, command, 1);
  return exitCode === 0 ? undefined : `${quoted(command)} fails with this change.`;
}
