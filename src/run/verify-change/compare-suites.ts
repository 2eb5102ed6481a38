// The first two questions: do the change's tests fail without it, and did anything break or vanish?

import { posix } from "node:path";
import { InputError } from "../../text/input-error.ts";
import type { TestResult } from "../reports/test-result.ts";
import { NO_FINDINGS, type SuiteFindings } from "../rules/change-proof.ts";
import { compareTests, type Expected, mergeRuns, vanishedTests } from "../rules/compare-tests.ts";
import type { Edit } from "../rules/edits.ts";
import { failureOf, quoted } from "../steps/commands.ts";
import type { CommandResult } from "../verifier.ts";
import { type ChangeUnderTest, changesRunnerSettings, testEdits } from "./change-under-test.ts";
import { findRed, NO_RED, testsOnBaseCode } from "./find-red.ts";
import { failuresOf, idsOf, OutOfTime, run, runAgain } from "./run-tests.ts";

const OUT_OF_TIME = "The time limit came before the tests had ended.";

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
    // If all tests pass, and neither they, their settings nor the source change, the base has nothing to add.
    const touchesTests =
      testEdits(change).length > 0 || change.edits.some((edit) => changesRunnerSettings(change, edit));
    const isPlainlyGreen = atHead.exitCode === 0 && !seeksRed && !touchesTests;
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
  // Running out of time here must not lose what is already known to be broken.
  const foundRed = seeksRed ? await findRed(change, tests, atBase, expected).catch(undefinedIfOutOfTime) : NO_RED;
  const red = foundRed ?? NO_RED;
  const isRemoved = (test: TestResult): boolean => expected.testerEdits.some((edit) => removesCase(edit, test));
  const unknownBase =
    !isBaseKnown && failing.length > 0 ? "Tests fail with this change, and none could run before it." : undefined;
  const failsOtherwise = atHead.exitCode !== 0 && failuresOf(atHead).length === 0 && atBase.exitCode === 0;
  return {
    evidence: "tests",
    ...red,
    failing: isBaseKnown ? idsOf(failing) : [],
    skipped: idsOf([...removedByTester, ...gone].filter(isSkipped)),
    missing: idsOf(gone.filter((test) => !isSkipped(test) && !isRemoved(test))),
    removed: idsOf([...removedByTester, ...gone.filter(isRemoved)].filter((test) => !isSkipped(test))),
    flaky: [...new Set([...flaky, ...red.flaky])],
    old_failures: oldFailures,
    breakage: failsOtherwise ? await lastingFailure(change, atHead) : undefined,
    obstacle: foundRed ? unknownBase : OUT_OF_TIME,
    notes: isBaseKnown
      ? []
      : ["The tests did not run before the change, so it is not known which of them passed then."],
  };
}

function undefinedIfOutOfTime(error: unknown): undefined {
  if (!(error instanceof OutOfTime)) throw error;
  return undefined;
}

/** Whether an edit to test data takes away a test that is made from it: a file of its name, or an entry in a table. */
function removesCase({ path, before, after }: Edit, { id, name }: TestResult): boolean {
  if (after !== "") return before.split(name).length > after.split(name).length;
  const { dir, name: stem } = posix.parse(path);
  const words = id.split(" > ").slice(1).join(" ");
  return words.includes(stem) || (/^(?:in|out)put|^expected|^index/.test(stem) && words.includes(posix.basename(dir)));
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
