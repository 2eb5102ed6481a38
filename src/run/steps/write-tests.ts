import type * as z from "zod";
import { fileKind } from "../../change/file-kind.ts";
import { testerResult } from "../answers.ts";
import { INSTRUCTIONS } from "../prompts/instructions.ts";
import { oldFailuresMaterial, taskMaterial } from "../prompts/material.ts";
import { expectation, heldByOthers } from "../rules/due-tests.ts";
import { ownValue } from "../rules/own-value.ts";
import { ownStart } from "../rules/own-work.ts";
import type { ActiveRole } from "../rules/stages.ts";
import { inlineTests, isTestFile, runnable } from "../rules/test-parts.ts";
import { kindKey, sourceEdits } from "../rules/work-kind.ts";
import { type Run, Stop } from "../run.ts";
import type { RedRun, RunState, RunTask, WorkKind } from "../state.ts";
import type { CommitRange } from "../workspace/run-repository.ts";
import { testFilesCommand, testLayout, verifyCommand } from "./commands.ts";
import { measureRed, type WrittenTests, writtenTests } from "./measure-red.ts";
import type { Failure, TurnOutput, TurnSpec } from "./turn-spec.ts";
import { kindAt, verifyAll, withoutTests } from "./verify.ts";
import { remarkOnDetectedCommand } from "./verify-start.ts";

export type TesterResult = z.output<typeof testerResult>;

const NO_TESTS: Failure = { kind: "not-red", error: "No test was written." };

const NO_TEST_COMMAND =
  "This task needs tests, and no command to run them was found. Set `run.verify.test` in .github/swarm.yml, then resume.";

/** The tester's turn in wave T. Where no planner has said what kind of task this is, the tester does. */
export async function testSpec(run: Run, task: RunTask, agent: ActiveRole): Promise<TurnSpec<TesterResult>> {
  const { state } = run;
  const stubs = state.tasks
    .filter(({ kind, depends_on }) => kind !== "test" && depends_on.includes(task.id))
    .flatMap(({ files }) => files);
  const planned = ownValue(state.declaredKinds, kindKey(task.story));
  const choosesKind = planned === undefined && task.whole && state.purpose === "build" && agent.duty === "test";
  const kindOf = ({ task_kind }: TesterResult): WorkKind | undefined =>
    choosesKind ? (task_kind ?? undefined) : planned;
  const mayHaveNoRed = await mayYieldNoRed(run, task);
  let found: { files: string[]; red?: RedRun };

  return {
    key: `task:${task.id}`,
    agent,
    title: task.title,
    wave: "T",
    files: task.files,
    scope: {
      files: task.files.length === 0 || task.widened ? "any" : [...new Set([...task.files, ...stubs])],
      heldByOthers: heldByOthers(state.tasks, task),
      tests: "write",
    },
    instruction: `${choosesKind ? INSTRUCTIONS.chooseKindAndTest : INSTRUCTIONS.test[expected(run, task, planned, mayHaveNoRed)]}\n\n${INSTRUCTIONS.oldTests}`,
    material: [...(await taskMaterial(run, task)), await oldFailuresMaterial(run)],
    nearestTests: testFilesCommand(run, runnable(task.files)),
    result: testerResult,
    commit: { type: "test", title: task.whole ? `Add tests: ${task.title}` : task.title },

    async validate(output) {
      const written = await writtenTests(run, output.work, stubs);
      found = { files: written.files };
      await noteTesterWork(run, output.work);
      const checked = await validateTests(run, task, output, written, kindOf(output.result));
      if (checked && "written" in checked) found.red = checked;
      if (!checked || "written" in checked) return undefined;
      const advice = "If the request is not for a change of behaviour, answer with the `task_kind` that fits.";
      return choosesKind && checked.kind === "not-red" ? { ...checked, error: `${checked.error}\n${advice}` } : checked;
    },
    accept(result, changed) {
      const kind = kindOf(result);
      if (kind) state.declaredKinds[kindKey(task.story)] = kind;
      task.changed = changed;
      task.tests = found.files;
      task.status = changed.length > 0 || found.red ? "completed" : "skipped";
      task.red = found.red !== undefined;
      state.obsoleteTests.push(...result.obsolete_tests);
      if (found.red) {
        state.redRuns[`task:${task.id}`] = found.red;
        state.red = "seen";
      }
      const isAllDone =
        (kind === "tests" && !found.red && changed.length > 0) || (kind === "none" && changed.length === 0);
      for (const other of isAllDone && task.whole ? state.tasks : []) {
        if (other.whole && other.kind !== "test" && other.story === task.story) other.status = "skipped";
      }
    },
  };
}

/** Lets verification see a tester's edits before they are accepted, and finds the command of a suite that is new. */
export async function noteTesterWork(run: Run, work: CommitRange): Promise<void> {
  run.testerAtWork.set(work.commit, await run.repository.paths(work));
  if (work.commit === work.from || verifyCommand(run, "test") !== undefined) return;
  const command = (await run.detectCommands(work.commit)).verify.test;
  run.state.detectedTestCommand = command;
  if (command) remarkOnDetectedCommand(run, command);
}

/** What the tests must do when they are written. Those of a refactor or a chore may need code that has not moved yet. */
function expected(
  { state }: Run,
  task: RunTask,
  kind: WorkKind | undefined,
  mayHaveNoRed: boolean,
): keyof typeof INSTRUCTIONS.test {
  // Feedback may ask for a test of what already works, or call a test wrong.
  if (state.purpose === "fix") return "either";
  if (kind === "refactor" || kind === "chore") return "later";
  // The red tests of an epic's other stories would fail the suite.
  if (kind === "tests") return hasOtherStories(state, task) ? "either" : "pass";
  const must = expectation(state.tasks, task);
  return must === "fail" && mayHaveNoRed ? "either" : must;
}

function hasOtherStories({ tasks }: RunState, task: RunTask): boolean {
  return tasks.some(({ story }) => story !== task.story);
}

/**
 * Whether a planned task may rightly yield no failing test: it holds only data or snapshots, it updates old tests while
 * another task writes the new ones, or a person has had a say in it. The change as a whole still needs a red test.
 */
async function mayYieldNoRed({ state, repository }: Run, task: RunTask): Promise<boolean> {
  if (task.whole) return false;
  const existing = new Set((await repository.files(ownStart(state))).map(({ path }) => path));
  const isOfOldTests =
    task.files.length > 0 &&
    task.files.every((path) => existing.has(path)) &&
    state.tasks.some((other) => other !== task && other.kind === "test");
  const isOfData =
    task.files.length > 0 &&
    task.files.every((path) => isTestFile(path) && /\.\w+$/.test(path)) &&
    runnable(task.files).length === 0;
  return isOfOldTests || isOfData || task.widened === true;
}

async function validateTests(
  run: Run,
  task: RunTask,
  { work, result }: TurnOutput<TesterResult>,
  written: WrittenTests,
  declared: WorkKind | undefined,
): Promise<Failure | RedRun | undefined> {
  const isEmpty = work.commit === work.from;
  const mayHaveNoRed = await mayYieldNoRed(run, task);
  const mismatch =
    !isEmpty && (declared === "tests" || declared === "none") && !hasOtherStories(run.state, task)
      ? (await kindAt(run, work.commit, declared)).mismatch
      : undefined;
  const must = mismatch ? "fail" : expected(run, task, declared, mayHaveNoRed);
  const named = must === "fail" || must === "either" ? result.failing_tests : [];
  if (isEmpty && (named.length === 0 || declared === "none")) {
    // A snapshot, for one, can only be written once the code exists. The proof is asked for again after the build.
    return (task.whole && declared !== "tests") || must === "later" || (mayHaveNoRed && must === "either")
      ? undefined
      : NO_TESTS;
  }

  if (must === "pass") return (await verifyAll(run, work.commit, declared)).failure;
  if (must === "later") {
    const edits = (await run.repository.edits(work)).filter(
      ({ path }) => !isTestFile(path) && !written.files.includes(path),
    );
    const [source] = sourceEdits(edits, await testLayout(run, work.from));
    if (!source) return undefined;
    return {
      kind: "verification",
      error: `${source.path} is product code. Undo that edit, and leave it to the implementer.`,
    };
  }
  if (written.text === "" && named.length === 0) return must === "either" ? undefined : NO_TESTS;

  if (verifyCommand(run, "test") === undefined && must === "fail") throw new Stop("blocked", NO_TEST_COMMAND);
  const red = await measureRedAlone(run, work, written, named);
  if (red === undefined) return undefined;
  if (!("kind" in red)) return red;
  if (red.kind === "not-red" && must === "either") return undefined;
  return mismatch ? { ...red, error: `${red.error}\n${mismatch} So it is held to \`behaviour\`.` } : red;
}

/** Neither another task's red tests, nor a "stub" that breaks working code, may be what fails. */
async function measureRedAlone(
  run: Run,
  work: CommitRange,
  written: WrittenTests,
  named: readonly string[],
): Promise<RedRun | Failure | undefined> {
  const { state, repository } = run;
  const others = runnable(state.tasks.flatMap(({ tests }) => tests)).filter((file) => !written.files.includes(file));
  const commit = await withoutTests(run, work.commit, others);
  const red = await measureRed(run, commit, written, named);
  if (red === undefined || "kind" in red) return red;

  const stubbed = (await repository.edits(work))
    .filter(({ path, before }) => before !== "" && fileKind(path) === "source" && !written.files.includes(path))
    .filter(({ path, before, after }) => inlineTests(path, before).join() === inlineTests(path, after).join())
    .map(({ path }) => path);
  // Tests inside a source file may need a line in another to be compiled at all.
  if (stubbed.length === 0 || written.files.length === 0) return red;
  const undone = { from: work.commit, commit: work.from };
  const withoutStubs = await repository.apply(undone, commit, "Set stubs aside", (path) => stubbed.includes(path));
  const alone = await measureRed(run, withoutStubs, written, named);
  if (alone === undefined || !("kind" in alone) || alone.kind !== "not-red") return red;
  return { kind: "not-red", error: `The new tests fail only because of the edits to ${stubbed.join(", ")}.` };
}
