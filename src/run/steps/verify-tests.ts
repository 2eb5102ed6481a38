import { shortened } from "../prompts/prompt.ts";
import type { TestResult } from "../reports/test-result.ts";
import { compareTests, type Expected, mergeRuns, vanishedTests } from "../rules/compare-tests.ts";
import type { Edit } from "../rules/edits.ts";
import { ownStart } from "../rules/own-work.ts";
import { inlineTests, withoutInlineTests } from "../rules/test-parts.ts";
import { sourceEdits, type TestLayout } from "../rules/work-kind.ts";
import { addRemark, type Run } from "../run.ts";
import type { RedRun, TestReport } from "../state.ts";
import type { CommandResult } from "../verifier.ts";
import type { CommitRange, RunRepository } from "../workspace/run-repository.ts";
import { failureOf, MAX_OUTPUT, quoted, testLayout, withOneRetry } from "./commands.ts";
import type { Failure } from "./turn-spec.ts";

const MAX_NAMED = 30;
const MAX_MESSAGES = 5;

export interface TestCheck {
  readonly commit: string;
  readonly command: string;
  /** It is the whole suite, so every test that passed at the start must be in it. */
  readonly isWhole: boolean;
  /** The red tests that it must show passing. */
  readonly red: readonly RedRun[];
}

export interface CheckedTests {
  readonly result: CommandResult;
  readonly failure?: Failure | undefined;
  /** Absent if only the exit code could be seen. */
  readonly report?: TestReport;
}

/** Runs tests and judges them one by one, or by the exit code if the command reports none and never did. */
export async function checkTests(run: Run, check: TestCheck): Promise<CheckedTests> {
  const { commit, command, isWhole, red } = check;
  const start = (round: number): Promise<CommandResult> => run.verifier.runTests(commit, command, round);
  const first = await start(0);
  const atStart = await run.startResults();
  const expectsReport = (isWhole && atStart?.tests !== undefined) || red.some((one) => one.tests.length > 0);
  if (first.setupFailed || first.exitCode === null) return { result: first, failure: failureOf(first) };
  if (!first.tests && !(expectsReport && first.exitCode === 0)) {
    const result = await withOneRetry(run, start);
    if (result.exitCode !== 0) return { result, failure: failureOf(result) };
    if (!result.tests && !expectsReport) return { result };
    return judge(run, check, result, []);
  }

  const judged = await judge(run, check, first, []);
  const redIds = red.flatMap(({ tests }) => tests);
  // A test that the change is meant to fix gets no second chance: passing now and then is not passing.
  if (!judged.failure || first.tests?.some(({ id, status }) => status === "failed" && redIds.includes(id)))
    return judged;
  const second = await start(1);
  const { tests, flaky } = mergeRuns(first.tests ?? [], second.tests ?? []);
  const retried = await judge(run, check, { ...second, tests, exitCode: first.exitCode && second.exitCode }, flaky);
  if (!retried.failure && flaky.length === 0) {
    addRemark(run, `${quoted(command)} is flaky: it failed, then passed on the same files.`);
  }
  return retried;
}

async function judge(run: Run, check: TestCheck, result: CommandResult, flaky: string[]): Promise<CheckedTests> {
  const { tests = [], exitCode } = result;
  const atStart = await run.startResults();
  const expected = {
    atStart: await excusableResults(run),
    red: check.red,
    testerEdits: await testerEdits(run, check.commit),
  };
  const { failing, oldFailures, failToPass, notRun } = compareTests(tests, expected);
  const fail = (...lines: string[]): CheckedTests => {
    const error = [
      ...lines,
      "",
      `The output of ${quoted(result.command)}:`,
      shortened(result.output.trim(), MAX_OUTPUT),
    ];
    return { result, failure: { kind: "verification", error: error.join("\n") } };
  };
  const ids = (list: readonly TestResult[]): string[] => list.map(({ id }) => id);

  if (failing.length > 0) {
    const messages = failing
      .slice(0, MAX_MESSAGES)
      .flatMap(({ id, message }) => (message ? `\n${id}\n${shortened(message, 1000)}` : []));
    return fail(
      ...listed(failing.length === 1 ? "This test fails:" : `These ${failing.length} tests fail:`, ids(failing)),
      ...messages,
    );
  }
  if (notRun.length > 0) return fail(...listed("The tests that were seen failing did not run:", notRun));
  const { removed, missing } = check.isWhole
    ? await findVanished(run, check, tests, expected)
    : { removed: [], missing: [] };
  if (missing.length > 0)
    return fail(...listed("These tests passed before the change, and no longer run:", ids(missing)));

  // With no failed test to explain it, the exit code comes from something else in the command, such as a linter.
  const failedAlikeAtStart =
    Boolean(atStart?.exitCode) && atStart?.tests?.every(({ status }) => status !== "failed") === true;
  const isExplained = oldFailures.length + flaky.length > 0 || (failedAlikeAtStart && run.state.purpose !== "fix");
  // A run of some files may rightly miss a coverage threshold. The whole suite decides that.
  if (exitCode !== 0 && !isExplained && (check.isWhole || tests.length === 0))
    return { result, failure: failureOf(result) };

  const passed = tests.filter(({ status }) => status === "passed").length;
  return { result, report: { passed, failToPass, removed: ids(removed), oldFailures, flaky } };
}

/** The start's results. A fix must repair what its pull request broke, so only failures on the base too are old. */
async function excusableResults(run: Run): Promise<readonly TestResult[]> {
  const { state, verifier } = run;
  const start = await run.startResults();
  const tests = start?.tests ?? [];
  if (!start || state.purpose !== "fix" || tests.every(({ status }) => status !== "failed")) return tests;
  const onBase = (await verifier.runTests(state.base, start.command)).tests ?? [];
  const old = new Set(onBase.flatMap(({ id, status }) => (status === "failed" ? id : [])));
  return tests.map((test) => (test.status === "failed" && !old.has(test.id) ? { ...test, status: "passed" } : test));
}

async function findVanished(
  run: Run,
  { commit, command }: TestCheck,
  tests: readonly TestResult[],
  expected: Expected,
): Promise<{ removed: TestResult[]; missing: TestResult[] }> {
  const { removedByTester, missing } = vanishedTests(tests, expected);
  const obsolete = new Set(run.state.obsoleteTests);
  const excused = new Set(missing.filter(({ id }) => obsolete.has(id)));
  if (missing.length > excused.size && expected.testerEdits.length > 0) {
    // A skip, a setting or a removed data file takes tests away too. Whatever is gone without the new code is the tester's doing.
    const alone = await run.verifier.runTests(await testsWithoutCode(run, commit), command);
    const results = (alone.tests ?? []).filter(({ wholeFile }) => !wholeFile);
    const statuses = new Map(results.map(({ id, status }) => [id, status]));
    const filesThatRan = new Set(results.flatMap(({ file }) => file ?? []));
    const isGone = ({ id, file = "" }: TestResult): boolean =>
      statuses.has(id) ? statuses.get(id) === "skipped" : alone.exitCode === 0 || filesThatRan.has(file);
    for (const test of missing.filter(isGone)) excused.add(test);
  }
  return { removed: [...removedByTester, ...excused], missing: missing.filter((test) => !excused.has(test)) };
}

/** What the testers changed, the turn that is being verified included. */
export async function testerEdits({ state, repository, testerAtWork }: Run, commit: string): Promise<Edit[]> {
  const files = new Set([...state.testerFiles, ...(testerAtWork.get(commit) ?? [])]);
  if (files.size === 0) return [];
  return (await repository.edits({ from: ownStart(state), commit })).filter(({ path }) => files.has(path));
}

/** The run's first commit with the testers' work as it is at `commit`, and none of the change to product code. */
export async function testsWithoutCode(run: Run, commit: string): Promise<string> {
  const work = { from: ownStart(run.state), commit };
  return commitTestsAlone(run.repository, work, await testerEdits(run, commit), await testLayout(run, commit));
}

/** A commit on top of `work.from` with these of the work's edits, apart from what they change in product code. */
export async function commitTestsAlone(
  repository: RunRepository,
  work: CommitRange,
  edits: readonly Edit[],
  layout: TestLayout,
): Promise<string> {
  const source = new Set(sourceEdits(edits, layout).map(({ path }) => path));
  const whole = new Set(edits.map(({ path }) => path).filter((path) => !source.has(path)));
  const onto = await repository.apply(work, work.from, "Tests alone", (path) => whole.has(path));
  const mixed = edits
    .filter(({ path, before, after }) => source.has(path) && before !== "" && inlineTests(path, after).length > 0)
    .map(
      ({ path, before, after }) =>
        [path, [withoutInlineTests(path, before), ...inlineTests(path, after), ""].join("\n")] as const,
    );
  return mixed.length === 0 ? onto : repository.withFiles(onto, new Map(mixed), "Tests alone");
}

/** A first line that people see in the log, and then a line for each item. */
function listed(heading: string, items: readonly string[]): string[] {
  const more = items.length > MAX_NAMED ? [`- and ${items.length - MAX_NAMED} more`] : [];
  return [heading, ...items.slice(0, MAX_NAMED).map((item) => `- ${item}`), ...more];
}
