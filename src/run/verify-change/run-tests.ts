import { UNREADABLE_REPORT } from "../reports/run-tests.ts";
import type { TestResult } from "../reports/test-result.ts";
import { fillTestFiles } from "../rules/fill-test-files.ts";
import { withProgress } from "../run.ts";
import type { CommandResult } from "../verifier.ts";
import { type ChangeUnderTest, msLeft } from "./change-under-test.ts";

export class OutOfTime extends Error {}

/** @throws OutOfTime */
export async function run(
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

export const failuresOf = ({ tests = [] }: Pick<CommandResult, "tests">): TestResult[] =>
  tests.filter(({ status }) => status === "failed");
export const idsOf = (tests: readonly TestResult[]): string[] => tests.map(({ id }) => id);

/** Runs these tests a second time: by file if that can be done, and else with the command that ran them first. */
export async function runAgain(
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
