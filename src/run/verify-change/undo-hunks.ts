// The third question: which changes does no test notice? Each hunk of source is undone in turn, and the tests are run.

import { parseDiff } from "../../change/parse-diff.ts";
import { filesByRisk } from "../../plan/review/order.ts";
import { assessRisk } from "../../plan/risk/assess.ts";
import type { TestResult } from "../reports/test-result.ts";
import type { HunkResults, UNDECIDED_REASONS } from "../rules/change-proof.ts";
import { fillTestFiles } from "../rules/fill-test-files.ts";
import { nearestTests } from "../rules/nearest-tests.ts";
import { type SourceHunk, sourceHunks } from "../rules/source-hunks.ts";
import { inlineTests, runnable } from "../rules/test-parts.ts";
import { sourceEdits } from "../rules/work-kind.ts";
import { withProgress } from "../run.ts";
import type { CommandResult } from "../verifier.ts";
import { type ChangeUnderTest, msLeft } from "./change-under-test.ts";

/** More files than this do not fit on every system's command line, so the whole suite runs instead. */
const MAX_NAMED_FILES = 300;
/** Tests are taken to hang after this many times the time that the whole suite takes, and a minute more. */
const HANG_FACTOR = 3;

type Outcome = "tested" | "untested" | (typeof UNDECIDED_REASONS)[number];

const PROBLEMS: Readonly<Partial<Record<Outcome, string>>> = {
  untested: "no test notices",
  build: "does not build",
  hang: "the tests hang",
  time: "out of time",
};

interface UndoOptions {
  /** How each test ended on the head. Undefined if the suite reports no single tests. */
  readonly atHead: readonly TestResult[] | undefined;
  /** Tests whose failure proves nothing. */
  readonly flaky: readonly string[];
  /** How long one run of the suite takes. */
  readonly suiteMs: number;
  /** Runs only the nearest test files, and never the others or the whole suite. */
  readonly nearestOnly: boolean;
}

/** Every hunk first meets its nearest tests, so that a time limit leaves as few as possible untried. */
export async function undoHunks(change: ChangeUnderTest, options: UndoOptions): Promise<HunkResults> {
  const hunks = await hunksByRisk(change);
  const commandsFor = await testCommands(change, options);
  const outcomes = new Map<SourceHunk, Outcome>();
  for (const stage of [0, 1]) {
    for (const hunk of hunks) {
      const command = commandsFor(hunk.file)[stage];
      if (command === undefined || (outcomes.get(hunk) ?? "untested") !== "untested") continue;
      const attempt = (): Promise<Outcome> => tryWithout(change, hunk, command, options);
      const activity = `Undoing ${hunk.file}:${hunk.line}${stage > 0 ? ", with the other tests" : ""}`;
      outcomes.set(
        hunk,
        msLeft(change) === 0 ? "time" : await withProgress(change, activity, attempt, (one) => PROBLEMS[one]),
      );
    }
  }
  const all = [...outcomes].map(([{ file, line }, outcome]) => ({ file, line, outcome }));
  return {
    untested: all.flatMap(({ outcome, ...place }) => (outcome === "untested" ? place : [])),
    undecided: all.flatMap(({ outcome: reason, ...place }) =>
      reason === "tested" || reason === "untested" ? [] : { ...place, reason },
    ),
    tested: all.filter(({ outcome }) => outcome === "tested").length,
  };
}

/** Hunks on which a risk signal points come first, then those of the riskiest files, and within a file the largest. */
async function hunksByRisk({ repository, config, base, head, edits, layout }: ChangeUnderTest): Promise<SourceHunk[]> {
  const files = parseDiff(await repository.patch({ from: base, commit: head }), "the change");
  const whole = { kind: "diff", title: "", body: "", labels: [], files, truncated: false } as const;
  const { risk } = assessRisk(whole, config);
  const order = filesByRisk(whole, config, risk).map(({ path }) => path);
  const flagged = risk.signals.filter(({ recipe }) => recipe !== "pair").flatMap(({ lines }) => lines);
  const isFlagged = ({ file, line, size }: SourceHunk): number =>
    Number(flagged.some((one) => one.file === file && one.line >= line && one.line < line + size));

  // No test can miss a file that is gone, and a moved file is compared with what it was.
  const source = new Set(sourceEdits(edits, layout).map(({ path }) => path));
  const beforeMove = (path: string): string | undefined => {
    const from = files.find((file) => file.path === path)?.previousPath;
    return edits.find((edit) => edit.path === from)?.before;
  };
  return edits
    .filter(
      ({ path, after, mode, isExcerpt }) => source.has(path) && after !== "" && mode.startsWith("100") && !isExcerpt,
    )
    .filter(({ before, after }) => !`${before}${after}`.includes("\0") && !after.includes("\ufffd"))
    .flatMap((edit) => sourceHunks({ ...edit, before: beforeMove(edit.path) ?? edit.before }))
    .sort((a, b) => isFlagged(b) - isFlagged(a) || order.indexOf(a.file) - order.indexOf(b.file) || b.size - a.size);
}

/** For a source file: the command that runs its nearest tests, and then the one that runs the others. */
async function testCommands(
  change: ChangeUnderTest,
  { atHead, nearestOnly }: UndoOptions,
): Promise<(source: string) => string[]> {
  const { repository, head, edits, layout, commands } = change;
  const suite = nearestOnly || commands.test === undefined ? [] : [commands.test];
  const inTree = runnable((await repository.files(head)).map(({ path }) => path).filter(layout.isTest));
  // The report tells which files the suite really runs, unless some of its tests name no file.
  const isComplete = atHead?.every(({ file }) => file !== undefined && layout.isTest(file)) ?? false;
  const all = isComplete ? [...new Set(atHead?.flatMap(({ file }) => file ?? []))] : inTree;
  const changed = edits.map(({ path }) => path);

  return (source) => {
    const hasInlineTests = edits.some(({ path, after }) => path === source && inlineTests(path, after).length > 0);
    if (commands.test_files === undefined || hasInlineTests) return suite;
    const nearest = nearestTests(source, changed, all);
    const others = all.filter((file) => !nearest.includes(file));
    const byFile = (files: readonly string[]): string[] => [fillTestFiles(commands.test_files, files) ?? []].flat();
    if (nearestOnly) return byFile(nearest);
    return [...byFile(nearest), ...(isComplete && others.length <= MAX_NAMED_FILES ? byFile(others) : suite)];
  };
}

async function tryWithout(
  change: ChangeUnderTest,
  hunk: SourceHunk,
  command: string,
  options: UndoOptions,
): Promise<Outcome> {
  const { repository, verifier, base, head, commands } = change;
  const text = hunk.undo();
  const commit =
    text === undefined
      ? await repository.apply({ from: head, commit: base }, head, "Undo a hunk", (path) => path === hunk.file)
      : await repository.withFiles(head, new Map([[hunk.file, text]]), "Undo a hunk");
  const limitMs = (): number => Math.min(msLeft(change), HANG_FACTOR * options.suiteMs + 60_000);
  const stopped = (): Outcome => (msLeft(change) === 0 ? "time" : "hang");

  // After a failed build, the tests would run against what an earlier one left.
  const built = commands.build === undefined ? undefined : await verifier.run(commit, commands.build, 0, limitMs());
  if (built && built.exitCode !== 0) return built.exitCode === null ? stopped() : "build";
  const result = await verifier.runTests(commit, command, 0, limitMs());
  if (result.exitCode === null) return stopped();
  if (result.exitCode === 0 && !result.tests?.some(({ status }) => status === "failed")) {
    // Undoing a line such as Rust's `mod tax;` takes the module's tests out of the build.
    const losesTests = command === commands.test && (result.tests?.length ?? 0) < (options.atHead?.length ?? 0);
    return losesTests ? "build" : "untested";
  }

  // Some tests fail with the hunk too, perhaps only when they are run by file.
  const withHunk = await verifier.runTests(head, command, 0, limitMs());
  if (withHunk.exitCode === null) return stopped();
  const outcome = outcomeOf(result, withHunk, options.flaky);
  if (outcome !== undefined) return outcome;
  return options.nearestOnly || commands.test === undefined || command === commands.test
    ? "build"
    : tryWithout(change, hunk, commands.test, options);
}

/** Undefined if the command shows nothing even with the hunk in place. */
function outcomeOf(without: CommandResult, withHunk: CommandResult, flaky: readonly string[]): Outcome | undefined {
  const passed = new Set(
    withHunk.tests?.flatMap(({ id, status }) => (status === "passed" && !flaky.includes(id) ? id : [])),
  );
  if (without.setupFailed) return "build";
  if (passed.size === 0) return withHunk.exitCode === 0 ? "tested" : undefined;

  const failed = without.tests?.filter(({ status }) => status === "failed") ?? [];
  const failedBefore = new Set(withHunk.tests?.flatMap(({ id, status }) => (status === "failed" ? id : [])));
  // A suite whose hook fails is reported under its own id, which starts those of its tests.
  const standsForPassing = ({ id, wholeFile }: TestResult): boolean =>
    passed.has(id) || (!wholeFile && [...passed].some((other) => other.startsWith(`${id} > `)));
  if (failed.some(standsForPassing)) return "tested";
  const failsAnew = failed.some(({ id }) => !failedBefore.has(id) && !flaky.includes(id));
  return failsAnew || failed.length === 0 ? "build" : "untested";
}
