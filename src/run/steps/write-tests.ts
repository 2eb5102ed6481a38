import * as z from "zod";
import { fileKind } from "../../change/file-kind.ts";
import { INSTRUCTIONS } from "../prompts/instructions.ts";
import { taskMaterial } from "../prompts/material.ts";
import { expectation, isOpen } from "../rules/due-tests.ts";
import type { ActiveRole } from "../rules/stages.ts";
import { inlineTests, runnable } from "../rules/test-parts.ts";
import { addRemark, type Run } from "../run.ts";
import type { RunTask } from "../state.ts";
import type { CommitRange } from "../workspace/run-repository.ts";
import { canShowRed, testsIn, type Written, whyNotRed } from "./check-red.ts";
import type { Failure, TurnSpec } from "./turn-spec.ts";
import { testFilesCommand, verifyAll, withoutTests } from "./verify.ts";

const NO_TESTS: Failure = { kind: "not-red", error: "No test was written." };

/** The tester's turn in wave T. With a `complaint`, the tests go back to their author. */
export async function testSpec(
  run: Run,
  task: RunTask,
  agent: ActiveRole,
  complaint?: string,
): Promise<TurnSpec<unknown>> {
  const { state } = run;
  const builders = state.tasks.filter(({ kind, depends_on }) => kind !== "test" && depends_on.includes(task.id));
  const stubs = builders.flatMap(({ files }) => files);
  // Feedback may ask for a test of what already works, or call a test wrong.
  const expected = state.purpose === "fix" ? "either" : expectation(state.tasks, task);
  const instruction = `${INSTRUCTIONS.test[expected]} ${task.whole ? INSTRUCTIONS.optionalTest : ""}`.trim();
  let judged: { files: string[]; red: boolean };
  return {
    key: `task:${task.id}`,
    agent,
    title: task.title,
    wave: "T",
    files: task.files,
    scope: { files: task.files.length === 0 ? "any" : [...new Set([...task.files, ...stubs])], tests: "write" },
    instruction: complaint ? INSTRUCTIONS.correctTest : instruction,
    material: [...(await taskMaterial(run, task)), { heading: "The complaint", text: complaint ?? "" }],
    commands: [testFilesCommand(run, runnable(task.files)) ?? run.config.run.verify.test ?? ""],
    result: z.object({}),
    commit: {
      type: "test",
      title: complaint ? `Correct the tests: ${task.title}` : task.whole ? `Add tests: ${task.title}` : task.title,
    },
    async judge({ work }) {
      judged = { files: task.tests, red: false };
      if (work.commit === work.from) return task.whole || complaint ? { proved: false } : NO_TESTS;
      const { files, text } = await testsIn(run, work, stubs);
      const written = { files: [...new Set([...task.tests, ...files])], text };
      judged.files = written.files;
      // Corrected tests may rightly pass by now, if part of the code is there.
      if (complaint && !builders.every(isOpen)) return { proved: false };
      if (expected === "pass") return (await verifyAll(run, work.commit)).failure ?? { proved: true };
      if (expected === "either" && (text === "" || !(await canShowRed(run, written)))) return { proved: false };
      if (text === "" && !complaint) return NO_TESTS;

      const failure = await whyNotRedAlone(run, work, written);
      judged.red = !failure;
      return failure && !(failure.kind === "not-red" && expected === "either") ? failure : { proved: true };
    },
    accept(_result, changed) {
      task.changed = [...new Set([...task.changed, ...changed])];
      task.tests = judged.files;
      task.status = task.changed.length > 0 ? "completed" : "skipped";
      task.red ||= judged.red;
      if (task.red) state.red = "seen";
      if (complaint === undefined) return;
      task.corrected = true;
      remarkOnCorrection(run, task, changed.length > 0);
    },
  };
}

export function remarkOnCorrection(run: Run, { changed }: RunTask, isChanged: boolean): void {
  const ending = isChanged ? "it changed them" : "they stand as written";
  addRemark(run, `The tests in ${changed.join(", ")} went back to their author after a complaint; ${ending}.`);
}

/** Neither another task's red tests, nor a "stub" that breaks working code, may be what fails. */
async function whyNotRedAlone(run: Run, work: CommitRange, written: Written): Promise<Failure | undefined> {
  const { state, repository } = run;
  const others = runnable(state.tasks.flatMap(({ tests }) => tests)).filter((file) => !written.files.includes(file));
  const commit = await withoutTests(run, work.commit, others);
  const failure = await whyNotRed(run, commit, written);
  if (failure) return failure;

  const touched = (await repository.edits(work))
    .filter(({ path, before }) => before !== "" && fileKind(path) === "source" && !written.files.includes(path))
    .filter(({ path, before, after }) => inlineTests(path, before).join() === inlineTests(path, after).join())
    .map(({ path }) => path);
  // Tests inside a source file may need a line in another to be compiled at all.
  if (touched.length === 0 || written.files.length === 0) return undefined;
  const undone = { from: work.commit, commit: work.from };
  const untouched = await repository.apply(undone, commit, "Set stubs aside", (path) => touched.includes(path));
  if ((await whyNotRed(run, untouched, written))?.kind !== "not-red") return undefined;
  return { kind: "not-red", error: `The new tests fail only because of the edits to ${touched.join(", ")}.` };
}
