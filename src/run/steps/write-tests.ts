import * as z from "zod";
import { JOBS } from "../prompts/instructions.ts";
import { changeMaterial, requestMaterial, taskMaterial } from "../prompts/material.ts";
import { whyNoRed } from "../rules/behaviour.ts";
import { isOpen } from "../rules/due-tests.ts";
import { isWithin } from "../rules/edits.ts";
import { ownError } from "../rules/red.ts";
import { inlineTests, isWrittenTest, runnable } from "../rules/test-parts.ts";
import { type Worker, workerFor } from "../rules/turns.ts";
import { type Run, remark, Stop } from "../run.ts";
import type { RunTask } from "../state.ts";
import type { Work } from "../workspace/run-repository.ts";
import { changedFiles } from "./assess.ts";
import { carryOut, type Failure, type Job } from "./job.ts";
import { check, failureOf, testFilesCommand, verifyAll, withoutTests } from "./verify.ts";

const NO_RESULT = z.object({});
const NO_TESTS: Failure = { kind: "not-red", error: "No test was written." };

interface Written {
  /** Whole files. Tests inside a source file are frozen by their lines. */
  readonly files: string[];
  readonly text: string;
}

/** Wave T's job. With a `complaint`, the tests go back to their author. */
export async function testJob(run: Run, task: RunTask, worker: Worker, complaint?: string): Promise<Job<unknown>> {
  const { state } = run;
  const builders = state.tasks.filter(({ kind, depends_on }) => kind !== "test" && depends_on.includes(task.id));
  const stubs = builders.flatMap(({ files }) => files);
  let written: Written | undefined;
  return {
    key: task.id,
    worker,
    title: task.title,
    wave: "T",
    files: task.files,
    scope: { files: task.files.length === 0 ? "any" : [...new Set([...task.files, ...stubs])], tests: "write" },
    instruction: complaint ? JOBS.correctTest : [JOBS.test, task.whole ? JOBS.optionalTest : ""].join(" ").trim(),
    material: [...(await taskMaterial(run, task)), { heading: "The complaint", text: complaint ?? "" }],
    commands: [testFilesCommand(run, runnable(task.files)) ?? run.config.run.verify.test ?? ""],
    result: NO_RESULT,
    commit: {
      type: "test",
      title: complaint ? `Correct the tests: ${task.title}` : task.whole ? `Add tests: ${task.title}` : task.title,
    },
    async judge({ work }) {
      if (work.commit === work.from) return task.whole || complaint ? { proved: false } : NO_TESTS;
      written = await testsIn(run, work, stubs);
      // Corrected tests may rightly pass by now, if part of the code is there.
      if (complaint && !builders.every(isOpen)) return { proved: false };
      if (written.text === "" && !complaint) return NO_TESTS;
      const files = [...task.tests, ...written.files];
      const others = runnable(state.tasks.flatMap(({ tests }) => tests)).filter((file) => !files.includes(file));
      return (
        (await whyNotRed(run, await withoutTests(run, work.commit, others), { ...written, files })) ?? { proved: true }
      );
    },
    accept(_result, changed) {
      task.changed = [...new Set([...task.changed, ...changed])];
      task.tests = [...new Set([...task.tests, ...(changed.length > 0 ? (written?.files ?? []) : [])])];
      task.status = task.changed.length > 0 ? "completed" : "skipped";
      task.corrected ||= complaint !== undefined;
      if (task.status === "completed") state.red = "seen";
    },
  };
}

async function testsIn({ repository }: Run, work: Work, stubs: readonly string[]): Promise<Written> {
  const edits = (await repository.edits(work)).filter(({ after }) => after !== "");
  const whole = edits.filter(({ path, before, after }) =>
    isWrittenTest(path, isWithin(path, stubs) ? "a stub" : before, after),
  );
  const inline = edits
    .map(({ path, before, after }) => [before, after].map((text) => inlineTests(path, text).join("\n")))
    .flatMap(([before, after = ""]) => (before === after ? [] : after));
  return { files: whole.map(({ path }) => path), text: [...whole.map(({ after }) => after), ...inline].join("\n") };
}

/** The harness itself must see the tests fail, twice, and for want of the behaviour. */
async function whyNotRed(run: Run, commit: string, { files, text }: Written): Promise<Failure | undefined> {
  const { state, config } = run;
  const alone = testFilesCommand(run, runnable(files));
  if (!alone && state.failingBefore?.includes("test")) {
    return {
      kind: "verification",
      error: "The suite was failing before, so put the new tests in test files of their own.",
    };
  }
  const outcome = await check(run, commit, alone ?? config.run.verify.test ?? "");
  if (outcome.setupFailed) return failureOf(outcome);
  if (outcome.exitCode === 0) {
    const error =
      "The new tests already pass, so they show nothing: either they miss the point, or the behaviour is there.";
    return { kind: "not-red", error };
  }
  const builders = state.tasks.filter(({ kind }) => kind !== "test");
  const planned = builders.every((task) => task.files.length > 0) ? builders.flatMap((task) => task.files) : [];
  const fault = ownError({ ...outcome, tests: text, planned });
  if (!fault) return undefined;
  return {
    kind: "verification",
    error: `The new tests fail because of ${fault}, not the missing behaviour.\n${failureOf(outcome).error}`,
  };
}

/** Where wave T wrote nothing, the real diff decides whether that was right. If not, tests are still owed. */
export async function settleRed(run: Run): Promise<void> {
  const { state, repository } = run;
  if (state.red !== undefined) return;
  state.red = whyNoRed(await changedFiles(run, state.start));
  if (state.red !== undefined) return;
  if (state.purpose === "fix") return remark(run, "No new test shows this fix; the existing checks pass.");

  const failure = await carryOut(run, {
    key: "late-tests",
    worker: workerFor("test", run.recipe, state),
    title: state.request.title,
    wave: "T",
    scope: { files: "any", tests: "write" },
    instruction: JOBS.lateTest,
    material: [requestMaterial(state), ...(await changeMaterial(run))],
    commands: [run.config.run.verify.test ?? ""],
    result: NO_RESULT,
    commit: { type: "test", title: `Add tests: ${state.request.title}` },
    async judge({ work }) {
      if (work.commit === work.from) return { proved: false };
      const written = await testsIn(run, work, []);
      if (written.files.length < (await repository.paths(work)).length)
        return { kind: "rejected", error: "Change test files only." };
      const before = await repository.apply(work, state.start, "Tests alone");
      return (await whyNotRed(run, before, written)) ?? (await verifyAll(run, work.commit)).failure ?? { proved: true };
    },
    accept(_result, changed) {
      if (changed.length === 0) return;
      state.red = "seen";
      remark(run, "The tests were written after the code, and then shown to fail without it.");
    },
  });
  if (state.red !== undefined) return;
  state.red = "asked";
  delete state.drafts["late-tests"];
  const why = failure ? `\n${failure.error}` : "";
  throw new Stop(
    "blocked",
    `The diff looks like a change of behaviour, but no test fails without it. Resume to accept it so.${why}`,
  );
}
