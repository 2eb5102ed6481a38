import type { TestResult } from "../reports/test-result.ts";
import type { RedRun } from "../state.ts";
import type { Edit } from "./edits.ts";
import { DECLARES_TEST } from "./test-patterns.ts";

/** What the tests on a commit are held against. */
export interface Expected {
  /** How each test ended on the run's first commit. */
  readonly atStart: readonly TestResult[];
  /** The failures that were seen before the code was written. */
  readonly red: readonly RedRun[];
  /** What the tester has changed since the first commit. */
  readonly testerEdits: readonly Edit[];
}

export interface Comparison {
  /** Tests that fail, and did not at the start or were seen red. */
  readonly failing: TestResult[];
  /** Tests that failed at the start too. They hold nothing back. */
  readonly oldFailures: string[];
  /** Tests that were seen red, and pass. */
  readonly failToPass: string[];
  /** Tests, or files of tests, that were seen red and did not run. */
  readonly notRun: string[];
}

const idsWith = (status: TestResult["status"], tests: readonly TestResult[]): Set<string> =>
  new Set(tests.filter((test) => test.status === status).map(({ id }) => id));

/** Holds a report against what failed at the start and at red. It may be of the whole suite or of some files. */
export function compareTests(tests: readonly TestResult[], expected: Expected): Comparison {
  const { atStart, red, testerEdits } = expected;
  const passed = idsWith("passed", tests);
  const failed = tests.filter(({ status }) => status === "failed");
  const redIds = new Set(red.flatMap((run) => run.tests));
  const isOld = oldFailureTest(tests, expected);
  const failing = failed.filter((test) => redIds.has(test.id) || !isOld(test));

  const failedIds = idsWith("failed", tests);
  // A suite whose hook failed is reported under its own id only then. Afterwards, the tests in it stand for it.
  const passingAs = (id: string): string[] =>
    passed.has(id) ? [id] : [...passed].filter((other) => other.startsWith(`${id} > `));
  const failToPass = [...redIds].flatMap(passingAs);
  const notRun = [...redIds].filter((id) => !failedIds.has(id) && passingAs(id).length === 0);

  // A file that did not load at red had no tests to name, so now it must yield some that pass.
  const [passedAtStart, known] = [idsWith("passed", atStart), new Set(atStart.map(({ id }) => id))];
  for (const files of red.flatMap((run) => run.unloaded)) {
    const edits = testerEdits.filter(({ path }) => files.includes(path));
    const own = tests.filter((test) => test.status === "passed" && edits.some((edit) => isTestOf(test, edit)));
    const added = own.filter(({ id }) => !passedAtStart.has(id));
    const reported = new Set(tests.map(({ name }) => name));
    const unreported = edits.flatMap(newTitles).filter((title) => !reported.has(title));
    // The file's old tests may pass, and then the code under test may end the process before a new one has.
    const lacksNew =
      edits.some(declaresMoreTests) &&
      added.length === 0 &&
      tests.every(({ id, wholeFile }) => wholeFile || known.has(id));
    if (edits.length > 0 && failing.length === 0 && (own.length === 0 || lacksNew || unreported.length > 0)) {
      notRun.push([files.join(", "), ...unreported.slice(0, 1)].join(" > "));
    }
    failToPass.push(...(added.length > 0 ? added : own).map(({ id }) => id));
  }
  const oldFailures = failed.filter((test) => !failing.includes(test)).map(({ id }) => id);
  return { failing, oldFailures, failToPass: [...new Set(failToPass)], notRun };
}

function declaresMoreTests({ before, after }: Edit): boolean {
  const count = (text: string): number => text.split("\n").filter((line) => DECLARES_TEST.test(line)).length;
  return count(after) > count(before);
}

/** The plain titles of the JavaScript tests that an edit adds outside any block, where no condition can hold them back. */
function newTitles({ before, after }: Edit): string[] {
  const titles = [...after.matchAll(/^(?:test|it)\((["'])([^"'\\\n]{1,200})\1,/gm)].map(([, , title = ""]) => title);
  // A test with subtests is reported only through them.
  return /\bt\.test\(/.test(after) ? [] : titles.filter((title) => !before.includes(title));
}

/** Whether a result comes from a file. Where the runner names no file, the test's name in its text decides. */
export function isTestOf({ file, name, wholeFile }: TestResult, { path, after }: Edit): boolean {
  // node:test counts a file that exits with 0 as one passing test, even if it never reached the tests that it declares.
  if (wholeFile) return file === path && !DECLARES_TEST.test(after);
  return file === undefined ? after.includes(name) : file === path;
}

function oldFailureTest(
  tests: readonly TestResult[],
  { atStart, testerEdits }: Expected,
): (test: TestResult) => boolean {
  const before = atStart.filter(({ status }) => status === "failed");
  const [ids, present] = [idsWith("failed", before), new Set(tests.map(({ id }) => id))];
  const known = new Set(atStart.map(({ id }) => id));
  const edited = new Set<string | undefined>(testerEdits.map(({ path }) => path));
  const unloaded = new Set(
    before.flatMap(({ wholeFile, file }) => (wholeFile && file && !edited.has(file) ? file : [])),
  );
  const moved = new Set(before.flatMap(({ id, name, file }) => (!present.has(id) && edited.has(file) ? name : [])));
  return ({ id, name, file = "" }) => ids.has(id) || unloaded.has(file) || (!known.has(id) && moved.has(name));
}

/**
 * The tests that passed at the start and did not run in this report of the whole suite. A test that only has a new id
 * is not listed: it moved to another file or suite, or its name holds a time or a temporary path.
 */
export function vanishedTests(
  tests: readonly TestResult[],
  { atStart, testerEdits }: Expected,
): { removedByTester: TestResult[]; missing: TestResult[] } {
  const ran = tests.filter(({ status }) => status !== "skipped");
  const [ranIds, known] = [new Set(ran.map(({ id }) => id)), new Set(atStart.map(({ id }) => id))];
  const gone = atStart.filter(({ id, status }) => status === "passed" && !ranIds.has(id));
  const added = ran.filter(({ id, wholeFile }) => !known.has(id) && !wholeFile);

  const [notMoved, unmatched] = pairOff(gone, added, ({ name }) => name);
  const removedByTester = notMoved.filter(removalTest(ran, testerEdits));
  const removed = new Set(removedByTester);
  const generated = unmatched.filter((test) => !testerEdits.some((edit) => isTestOf(test, edit)));
  const skipped = idsWith("skipped", tests);
  const rest = notMoved.filter((test) => !removed.has(test));
  const [missing] = pairOff(
    rest.filter(({ id }) => !skipped.has(id)),
    generated,
    ({ file = "" }) => file,
  );
  return { removedByTester, missing: [...rest.filter(({ id }) => skipped.has(id)), ...missing] };
}

/** What is left of two lists after items with the same key have cancelled each other, one for one. */
function pairOff<T>(left: readonly T[], right: readonly T[], keyOf: (item: T) => string): [T[], T[]] {
  const waiting = new Map<string, T[]>();
  for (const item of right) waiting.get(keyOf(item))?.push(item) ?? waiting.set(keyOf(item), [item]);
  return [left.filter((item) => waiting.get(keyOf(item))?.pop() === undefined), [...waiting.values()].flat()];
}

function removalTest(ran: readonly TestResult[], testerEdits: readonly Edit[]): (test: TestResult) => boolean {
  const declared = ran.filter(({ wholeFile }) => !wholeFile);
  const filesThatRan = new Set(declared.map(({ file }) => file));
  const namesThatRan = new Set(declared.map(({ file, name }) => `${file} ${name}`));
  return ({ file, name }) =>
    testerEdits
      .filter(({ path }) => file === undefined || file === path)
      .some(({ before, after }) => {
        const [was, is] = [before.split(name).length - 1, after.split(name).length - 1];
        if (was > is || (file !== undefined && after === "")) return true;
        // One case of a table-driven test went, or a test whose name is put together at run time.
        return was > 0 ? namesThatRan.has(`${file} ${name}`) : file !== undefined && filesThatRan.has(file);
      });
}

/** Two runs of one command as one report. A test that passed in one and failed in the other is flaky, and passes. */
export function mergeRuns(
  first: readonly TestResult[],
  second: readonly TestResult[],
): { tests: TestResult[]; flaky: string[] } {
  const passed = new Map(
    [...first, ...second].flatMap((test) => (test.status === "passed" ? [[test.id, test] as const] : [])),
  );
  const loaded = new Set([...passed.values()].map(({ file }) => file));
  const secondIds = new Set(second.map(({ id }) => id));
  // A failure that the second run did not repeat, such as a file that failed to load only once.
  const isGone = ({ id, wholeFile, file }: TestResult): boolean =>
    !secondIds.has(id) && wholeFile === true && loaded.has(file);
  const failed = [...first, ...second].filter(({ status }) => status === "failed");
  const flaky = failed.filter((test) => passed.has(test.id) || isGone(test));
  const all = new Map(
    [...first.filter((test) => !isGone(test)), ...second, ...passed.values()].map((test) => [test.id, test]),
  );
  return { tests: [...all.values()], flaky: [...new Set(flaky.map(({ id }) => id))] };
}
