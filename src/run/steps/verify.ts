import { dueTests, endsBuilding } from "../rules/due-tests.ts";
import { ownStart } from "../rules/own-work.ts";
import { runnable, withScripts } from "../rules/test-parts.ts";
import { STOPS_EARLY } from "../rules/test-patterns.ts";
import { declaredKind, kindOfDiff } from "../rules/work-kind.ts";
import { addRemark, type Run } from "../run.ts";
import type { CheckName, RedRun, RunTask, TestReport, Verification, WorkKind } from "../state.ts";
import {
  failureOf,
  quoted,
  testFilesCommand,
  testFilesTemplate,
  testLayout,
  verifyCommand,
  withOneRetry,
} from "./commands.ts";
import type { Failure } from "./turn-spec.ts";
import { checkStable } from "./verify-stable.ts";
import { type CheckedTests, checkTests, testerEdits } from "./verify-tests.ts";

const FIELDS = { typecheck: "typeCheck", lint: "lint", build: "build" } as const;
/** A saved run keeps this many ids of each list, and a count of the rest. */
const MAX_KEPT_IDS = 200;

export interface Verified {
  readonly verification: Verification;
  readonly failure?: Failure | undefined;
}

export function unverified(): Verification {
  return {
    typeCheck: "skipped",
    tests: "skipped",
    lint: "skipped",
    build: "skipped",
    timestamp: new Date().toISOString(),
  };
}

/** The kind that the work up to a commit is held to. `declared` stands in for an answer that is not recorded yet. */
export async function kindAt(
  run: Run,
  commit: string,
  declared = declaredKind(run.state),
): Promise<{ kind: WorkKind; mismatch?: string | undefined }> {
  const { state, repository } = run;
  if (state.kindDispute) return { kind: "behaviour", mismatch: state.kindDispute };
  if (declared === undefined && state.red === "seen") return { kind: "behaviour" };
  // `base` is ahead of `start` if somebody has merged the base branch into the run's, which is no part of its work.
  const from = state.purpose === "build" ? state.base : ownStart(state);
  return kindOfDiff(declared, await repository.edits({ from, commit }), await testLayout(run, commit));
}

/** Build, types, the new tests, lint and the whole suite. The suite comes last, since it costs the most. */
export async function verifyAll(run: Run, commit: string, declared?: WorkKind): Promise<Verified> {
  const { state } = run;
  const verification = unverified();
  const { kind } = await kindAt(run, commit, declared);
  const files = await testsToRunByName(run, commit);
  const failure =
    (await checkCommands(run, commit, ["build", "typecheck"], verification)) ??
    record(verification, await checkFiles(run, commit, files), true) ??
    (await checkCommands(run, commit, ["lint"], verification)) ??
    (await checkSuite(run, commit, { kind, ranByName: testFilesCommand(run, files) ? files : [] }, verification)) ??
    (kind === "tests" && state.purpose === "build" ? await checkStable(run, commit) : undefined);
  return { verification: { ...verification, timestamp: new Date().toISOString() }, failure };
}

/** What can be asked of the work once `finishing` is done: everything at the end, and before that what is due. */
export async function verifySoFar(run: Run, commit: string, finishing: readonly RunTask[]): Promise<Verified> {
  if (endsBuilding(run.state.tasks, finishing)) return verifyAll(run, commit);
  const { due, later } = dueTests(run.state.tasks, finishing);
  const [verification, narrowed] = [unverified(), await withoutTests(run, commit, later)];
  const failure =
    (await checkCommands(run, narrowed, ["typecheck"], verification)) ??
    record(verification, await checkFiles(run, narrowed, due), true);
  return { verification, failure };
}

/** Runs some test files by name. Undefined if there are none, or `verify.test_files` is not set. */
export async function checkFiles(
  run: Run,
  commit: string,
  files: readonly string[],
): Promise<CheckedTests | undefined> {
  const command = testFilesCommand(run, files);
  const red = Object.values(run.state.redRuns).filter((one) => isCoveredBy(one, files));
  return command === undefined ? undefined : checkTests(run, { commit, command, isWhole: false, red });
}

/** The commit with these tests as they were before the run. Tests that are not due may not even compile. */
export function withoutTests({ repository, state }: Run, commit: string, tests: readonly string[]): Promise<string> {
  if (tests.length === 0) return Promise.resolve(commit);
  return repository.apply({ from: commit, commit: ownStart(state) }, commit, "Set tests aside", (path) =>
    tests.includes(path),
  );
}

function isCoveredBy({ files }: RedRun, ran: readonly string[]): boolean {
  return files.length > 0 && files.every((file) => ran.includes(file));
}

/** The red tests, which the suite might not pick up. Where the suite reports nothing, also the tester's other files. */
async function testsToRunByName(run: Run, commit: string): Promise<string[]> {
  const { state, repository } = run;
  const red = Object.values(state.redRuns).flatMap(({ files }) => files);
  if ((await run.startResults())?.tests) return [...new Set(red)];
  const written = [
    ...state.tasks.flatMap(({ tests }) => tests),
    ...(await testerEdits(run, commit)).map(({ path }) => path),
  ];
  const standInForSuite = state.failingBefore?.includes("test");
  const changed = (await repository.entries({ from: ownStart(state), commit }))
    .filter(
      ({ path, after }) => Number(after.mode) !== 0 && run.isTest(path) && (standInForSuite || written.includes(path)),
    )
    .map(({ path }) => path);
  return [...new Set([...red, ...runnable(changed)])];
}

async function checkCommands(
  run: Run,
  commit: string,
  names: readonly (keyof typeof FIELDS)[],
  verification: Verification,
): Promise<Failure | undefined> {
  for (const name of names) {
    const command = verifyCommand(run, name);
    if (command === undefined) continue;
    const result = await withOneRetry(run, (round) => run.verifier.run(commit, command, round));
    if (result.exitCode !== 0 && !result.setupFailed && excuse(run, name, verification)) continue;
    verification[FIELDS[name]] = result.exitCode === 0 ? "passed" : "failed";
    if (result.exitCode !== 0) return failureOf(result);
  }
  return undefined;
}

async function checkSuite(
  run: Run,
  commit: string,
  { kind, ranByName }: { kind: WorkKind; ranByName: readonly string[] },
  verification: Verification,
): Promise<Failure | undefined> {
  const command = verifyCommand(run, "test");
  if (command === undefined) return undefined;
  const red = Object.values(run.state.redRuns).filter((one) => !isCoveredBy(one, ranByName));
  const checked = await checkTests(run, { commit, command, isWhole: true, red });
  // Exit codes cannot tell an old failure from a new one. So something else must vouch for the work.
  const hasNoReport = !checked.result.tests && !(await run.startResults())?.tests && !checked.result.setupFailed;
  const hasOtherProof = kind === "chore" || testFilesTemplate(run) !== undefined;
  if (checked.failure && hasNoReport && hasOtherProof && excuse(run, "test", verification)) return undefined;
  if (checked.failure && hasNoReport && run.state.failingBefore?.includes("test")) {
    const why =
      "The suite fails, as it did before the run. It reports no single tests, so it must pass, unless `run.verify.test_files` is set.";
    return record(
      verification,
      { ...checked, failure: { ...checked.failure, error: `${why}\n${checked.failure.error}` } },
      false,
    );
  }

  const scripts = withScripts([command], (await run.repository.read([`${commit}:package.json`]))[0] ?? "");
  if (checked.report?.oldFailures.length && scripts.some((script) => STOPS_EARLY.test(script))) {
    addRemark(run, `${quoted(command)} may stop at its first failure, so tests after an old one may never have run.`);
  }
  const inSuite = new Set(checked.result.tests?.map(({ id }) => id));
  const byName = verification.report?.failToPass ?? [];
  if (checked.report && byName.length > 0 && !byName.some((id) => inSuite.has(id))) {
    addRemark(run, `The new tests pass when run by name, but ${quoted(command)} does not seem to run them.`);
  }
  return record(verification, checked, false);
}

/** A check that failed before the run holds nothing back. Returns whether this is one. */
function excuse({ state }: Run, name: CheckName, verification: Verification): boolean {
  if (!state.failingBefore?.includes(name)) return false;
  verification.excused = [...(verification.excused ?? []), name];
  return true;
}

function record(
  verification: Verification,
  checked: CheckedTests | undefined,
  isPartial: boolean,
): Failure | undefined {
  if (!checked) return undefined;
  verification.tests = checked.failure ? "failed" : "passed";
  verification.partial = isPartial || undefined;
  verification.report = checked.report && merged(checked.report, verification.report);
  return checked.failure;
}

function merged(report: TestReport, earlier: TestReport | undefined): TestReport {
  const both = (key: Exclude<keyof TestReport, "passed">): string[] => {
    const ids = [...new Set([...(earlier?.[key] ?? []), ...report[key]])];
    return ids.length > MAX_KEPT_IDS ? [...ids.slice(0, MAX_KEPT_IDS), `and ${ids.length - MAX_KEPT_IDS} more`] : ids;
  };
  return {
    ...report,
    failToPass: both("failToPass"),
    removed: both("removed"),
    oldFailures: both("oldFailures"),
    flaky: both("flaky"),
  };
}
