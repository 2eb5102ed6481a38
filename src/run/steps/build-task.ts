import type * as z from "zod";
import { PHASE_OF } from "../../plan/waves/task.ts";
import { workResult } from "../answers.ts";
import { INSTRUCTIONS } from "../prompts/instructions.ts";
import { taskMaterial } from "../prompts/material.ts";
import { type CommitType, typeOfRequest } from "../rules/commit-subject.ts";
import { ownTests } from "../rules/due-tests.ts";
import { type ActiveRole, roleFor } from "../rules/stages.ts";
import type { Run } from "../run.ts";
import type { RunTask } from "../state.ts";
import { runWithRetries } from "./run-with-retries.ts";
import type { Failure, TurnSpec } from "./turn-spec.ts";
import { check, failureOf, testFilesCommand, verifySoFar, withoutTests } from "./verify.ts";
import { remarkOnCorrection, testSpec } from "./write-tests.ts";

export type WorkResult = z.output<typeof workResult>;

export const NO_DIFF: Failure = { kind: "agent", error: "Nothing was changed." };

/**
 * Sees one task through: its own agent, with retries, and then the fixer. Returns the last failure if both fail.
 * @param wave all the tasks of its wave.
 */
export async function runTask(run: Run, task: RunTask, wave: readonly RunTask[]): Promise<Failure | undefined> {
  const { state, recipe } = run;
  const isTest = task.kind === "test";
  const specFor = (agent: ActiveRole): Promise<TurnSpec<unknown> | TurnSpec<WorkResult>> =>
    isTest ? testSpec(run, task, agent) : buildSpec(run, task, agent, wave);
  const perform = async (agent: ActiveRole, error?: string): Promise<Failure | undefined> => {
    const spec = (await specFor(agent)) as TurnSpec<unknown>;
    const takeOver =
      error === undefined ? {} : { error, tries: 1, instruction: `${INSTRUCTIONS.takeOver} ${spec.instruction}` };
    const failure = await runWithRetries(run, { ...spec, ...takeOver });
    if (failure?.kind !== "faulty-test") return failure;
    await correctTests(run, failure.error);
    return perform(agent, error);
  };

  let failure = await perform(roleFor(isTest ? "test" : "build", recipe, state));
  // No fixer can make a test fail for behaviour that is already there.
  if (failure && failure.kind !== "not-red") failure = await perform(roleFor("fix", recipe, state), failure.error);
  if (failure) task.status = "failed";
  return failure;
}

async function buildSpec(
  run: Run,
  task: RunTask,
  agent: ActiveRole,
  wave: readonly RunTask[],
): Promise<TurnSpec<WorkResult>> {
  const { state, config } = run;
  const { own, later } = ownTests(state.tasks, task, wave);
  const { test, typecheck } = config.run.verify;
  return {
    key: `task:${task.id}`,
    agent,
    title: task.title,
    wave: PHASE_OF[task.kind],
    scope: { files: task.files.length === 0 ? "any" : task.files, tests: "frozen" },
    instruction: INSTRUCTIONS.build,
    material: await taskMaterial(run, task),
    commands: [testFilesCommand(run, own) ?? test, typecheck].filter((command) => command !== undefined),
    result: workResult,
    commit: { type: commitType(run, task), title: task.title },
    objection: (result, notes) => complaintIn(run, result, notes),
    async judge({ work }) {
      // What a fix asks for may all be in the tests.
      const mayIdle = state.purpose === "fix" && state.head !== state.start;
      if (work.commit === work.from && !mayIdle) return NO_DIFF;
      if (wave.length === 1) {
        const { failure, verification } = await verifySoFar(run, work.commit, [task]);
        return failure ?? { proved: verification.tests === "passed" };
      }
      const command = testFilesCommand(run, own);
      if (!command) return { proved: false };
      // Where tests compile together, as in Go, those of later tasks get in the way. Elsewhere nothing need be set aside.
      const plain = await check(run, work.commit, command);
      const outcome = plain.exitCode ? await check(run, await withoutTests(run, work.commit, later), command) : plain;
      return outcome.exitCode === 0 ? { proved: true } : failureOf(outcome);
    },
    accept(_result, changed) {
      task.status = changed.length > 0 ? "completed" : "skipped";
      task.changed = changed;
    },
  };
}

function commitType({ state }: Run, { kind }: RunTask): CommitType {
  return kind === "docs" || kind === "refactor" ? kind : typeOfRequest(state.request);
}

function authorOf({ state }: Run, complaint: string): RunTask | undefined {
  const [file = ""] = complaint.split("\n");
  return state.tasks.find(
    ({ kind, changed, corrected }) => kind === "test" && !corrected && changed.some((path) => file.includes(path)),
  );
}

/** A faulty test goes back to its author once. After that, the complaint is just the agent's failure or question. */
export function complaintIn(run: Run, { faulty_test }: WorkResult, notes: string): Failure | undefined {
  const error = `The test ${faulty_test.replace(/\s+/g, " ").slice(0, 500)} is said to be faulty.\n${notes}`;
  return faulty_test !== "" && authorOf(run, error) ? { kind: "faulty-test", error } : undefined;
}

/** Agents that complain of the same tests at the same time wait for one correction. */
const corrections = new WeakMap<RunTask, Promise<void>>();

export async function correctTests(run: Run, complaint: string): Promise<void> {
  const task = authorOf(run, complaint);
  if (!task) return;
  if (!corrections.has(task)) {
    corrections.set(
      task,
      correct(run, task, complaint).finally(() => corrections.delete(task)),
    );
  }
  await corrections.get(task);
}

async function correct(run: Run, task: RunTask, complaint: string): Promise<void> {
  const spec = await testSpec(run, task, roleFor("test", run.recipe, run.state), complaint);
  if (!(await runWithRetries(run, spec))) return;
  task.corrected = true;
  delete run.state.drafts[spec.key];
  remarkOnCorrection(run, task, false);
}
