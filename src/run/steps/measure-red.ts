import { shortened } from "../prompts/prompt.ts";
import type { TestResult } from "../reports/test-result.ts";
import { isWithin } from "../rules/edits.ts";
import { ownStart } from "../rules/own-work.ts";
import { missingImportPrefix, ownError } from "../rules/red.ts";
import { inlineTests, isWrittenTest, runnable } from "../rules/test-parts.ts";
import type { Run } from "../run.ts";
import type { RedRun } from "../state.ts";
import type { CommandResult } from "../verifier.ts";
import type { CommitRange } from "../workspace/run-repository.ts";
import { failureOf, MAX_OUTPUT, testFilesCommand, verifyCommand } from "./commands.ts";
import type { Failure } from "./turn-spec.ts";

/** The tests that a tester wrote or changed. */
export interface WrittenTests {
  /** Whole files of tests or their data. */
  readonly files: string[];
  /** Source files with changed tests inside. Only those lines are frozen. */
  readonly inline: string[];
  readonly text: string;
}

/** @param stubs files that a later task will fill, which are no tests whatever they hold. */
export async function writtenTests(run: Run, work: CommitRange, stubs: readonly string[] = []): Promise<WrittenTests> {
  const edits = (await run.repository.edits(work)).filter(({ after }) => after !== "");
  const whole = edits.filter(({ path, before, after }) =>
    isWrittenTest(path, isWithin(path, stubs) ? "a stub" : before, after, run.isTest),
  );
  const inline = edits
    .map(({ path, before, after }) => ({
      path,
      was: inlineTests(path, before).join("\n"),
      is: inlineTests(path, after).join("\n"),
    }))
    .filter(({ was, is }) => was !== is && is !== "");
  return {
    files: whole.map(({ path }) => path),
    inline: inline.map(({ path }) => path),
    text: [...whole.map(({ after }) => after), ...inline.map(({ is }) => is)].join("\n"),
  };
}

/**
 * Runs new tests without the code that they are for. They count as red if they fail for want of that code. Undefined if
 * that cannot be told: there is no test command, or the suite failed already and reports only an exit code.
 * @param named tests that failed before the run, and that the work is to make pass.
 */
export async function measureRed(
  run: Run,
  commit: string,
  written: WrittenTests,
  named: readonly string[] = [],
): Promise<RedRun | Failure | undefined> {
  const start = await run.startResults();
  const old = (start?.tests ?? []).filter(({ status }) => status === "failed");
  const wanted = old.filter(({ id, name, file = "" }) => named.some((one) => [id, name, file].includes(one.trim())));
  const counts = ({ id, status }: TestResult): boolean =>
    status === "failed" && (!old.some((test) => test.id === id) || wanted.some((test) => test.id === id));

  const all = [...written.files, ...written.inline];

  const ran = await runSelected(run, commit, written, wanted);
  if (!ran) return undefined;
  const { result, files } = ran;
  if (result.setupFailed) return failureOf(result);
  const failed = (result.tests ?? []).filter(counts);
  const isReported = result.tests?.some(({ wholeFile, status }) => !wholeFile || status === "passed") ?? false;
  // The whole suite may also fail in a step that reports no tests, such as a check of types.
  const failsOtherwise = result.exitCode !== 0 && (!isReported || (files.length === 0 && start?.exitCode === 0));
  if (failed.length === 0 && !failsOtherwise) return alreadyPassing(old.length > 0);
  if (failed.length === 0 && files.length === 0 && start?.exitCode && !start.tests) return undefined;

  // An old failure's output must not be taken for an error in the new tests.
  const messages = failed.map(({ id, message = "" }) => `${id}\n${message}`).join("\n\n");
  const hasOldFailures = result.tests?.some((test) => test.status === "failed" && !counts(test));
  const output = hasOldFailures && !failed.some(({ wholeFile }) => wholeFile) ? messages : result.output;
  const error = written.text === "" ? undefined : await ownErrorIn(run, commit, written, { ...result, output });
  if (error) {
    const why = `The new tests fail because of ${error}, not the missing behaviour.`;
    return { kind: "verification", error: `${why}\n${failureOf(result).error}` };
  }

  // A second run rules out chance. It is saved only where it would be of the whole suite, and just the new tests failed.
  const isWritten = ({ file, name, wholeFile }: TestResult): boolean =>
    !wanted.some((test) => test.name === name) &&
    (file === undefined ? wholeFile || written.text.includes(name) : all.includes(file));
  const isCertain = files.length === 0 && result.tests !== undefined && failed.every(isWritten);
  const again = isCertain ? result : await run.verifier.runTests(commit, result.command, 1);
  const passedAgain = new Set(again.tests?.flatMap(({ id, status }) => (status === "passed" ? id : [])));
  const red = failed.filter(({ id }) => !passedAgain.has(id));
  if (again.exitCode === 0 || (failed.length > 0 && red.length === 0)) {
    return { kind: "not-red", error: "The new tests failed once and then passed, so they show nothing." };
  }

  const code = [...runnable(written.files), ...written.inline];
  // An old file that did not load keeps its id, and its tests are later found below that id.
  const isUnloaded = ({ id, wholeFile }: TestResult): boolean =>
    wholeFile === true && !wanted.some((test) => test.id === id);
  const unloaded = red.filter(isUnloaded).map(({ file = "" }) => (code.includes(file) ? [file] : code));
  const didNotCompile = red.length === 0 && !isReported && start?.tests !== undefined;
  return {
    written: [...new Set([...all, ...wanted.flatMap(({ file }) => file ?? [])])],
    files,
    tests: red
      .filter((test) => !isUnloaded(test) || (code.length === 0 && test.file !== undefined))
      .map(({ id }) => id),
    unloaded: [
      ...new Map([...unloaded, ...(didNotCompile ? [code] : [])].map((group) => [group.join(), group])).values(),
    ],
    output: shortened(output.trim(), MAX_OUTPUT),
  };
}

/** Runs the tests by name if that can be done, and else the whole suite. */
async function runSelected(
  run: Run,
  commit: string,
  written: WrittenTests,
  wanted: readonly TestResult[],
): Promise<{ result: CommandResult; files: string[] } | undefined> {
  const [start, suite] = [await run.startResults(), verifyCommand(run, "test")];
  const files = [...new Set([...runnable(written.files), ...wanted.flatMap(({ file }) => file ?? [])])];
  const isComplete = written.inline.length === 0 && wanted.every(({ file }) => file !== undefined);
  const byName = isComplete ? testFilesCommand(run, files) : undefined;
  if (byName !== undefined) {
    const result = await run.verifier.runTests(commit, byName);
    const fails = result.tests ? result.tests.some(({ status }) => status === "failed") : result.exitCode !== 0;
    // Changed data or snapshots may turn other files red, and the runner may not take a file such as a type test.
    const mayMissSome = fails
      ? !result.tests?.length && start?.tests !== undefined
      : files.length < written.files.length;
    if (!mayMissSome || result.setupFailed || (start?.exitCode && !start.tests)) return { result, files };
  }
  return suite === undefined ? undefined : { result: await run.verifier.runTests(commit, suite), files: [] };
}

function alreadyPassing(hasOldFailures: boolean): Failure {
  return {
    kind: "not-red",
    error: [
      "The new tests already pass, so they show nothing: either they miss the point, or the behaviour is there.",
      ...(hasOldFailures ? ["If a test that was failing before is the one to fix, name it in `failing_tests`."] : []),
    ].join("\n"),
  };
}

/** What is wrong with the tests themselves, if their output shows that they never got as far as the code. */
export async function ownErrorIn(
  { state, repository }: Run,
  commit: string,
  { text }: WrittenTests,
  { exitCode, output }: CommandResult,
): Promise<string | undefined> {
  const builders = state.tasks.filter(({ kind }) => kind !== "test");
  const prefix = missingImportPrefix(output);
  const mentions = (quote: string): Promise<boolean> => repository.mentions(ownStart(state), `${quote}${prefix}`);
  return ownError({
    exitCode,
    output,
    tests: text,
    paths: await repository.paths({ from: ownStart(state), commit }),
    planned: builders.every(({ files }) => files.length > 0) ? builders.flatMap(({ files }) => files) : [],
    isImportedElsewhere: prefix !== undefined && ((await mentions('"')) || (await mentions("'"))),
  });
}
