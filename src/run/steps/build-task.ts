import { PHASE_OF } from "../../plan/waves/task.ts";
import { workResult } from "../answers.ts";
import { INSTRUCTIONS } from "../prompts/instructions.ts";
import { oldFailuresMaterial, redMaterial, taskMaterial } from "../prompts/material.ts";
import { type CommitType, typeOfRequest } from "../rules/commit-message.ts";
import { heldByOthers, ownTests } from "../rules/due-tests.ts";
import { isWithin } from "../rules/edits.ts";
import { type ActiveRole, roleFor } from "../rules/stages.ts";
import { declaredKind } from "../rules/work-kind.ts";
import { addRemark, type Run } from "../run.ts";
import type { RunTask } from "../state.ts";
import { testFilesCommand } from "./commands.ts";
import { complaintIn, type WorkResult } from "./complaints.ts";
import { correctTests } from "./correct-tests.ts";
import { runWithRetries } from "./run-with-retries.ts";
import { answersEveryThread } from "./thread-replies.ts";
import { type Failure, noDiff, type TurnSpec } from "./turn-spec.ts";
import { checkFiles, verifySoFar, withoutTests } from "./verify.ts";
import { testSpec } from "./write-tests.ts";

/**
 * Sees one task through: its own agent, with retries, and then the fixer. Returns the last failure if both fail.
 * @param wave all the tasks of its wave.
 */
export async function runTask(run: Run, task: RunTask, wave: readonly RunTask[]): Promise<Failure | undefined> {
  const { state, recipe } = run;
  const isTest = task.kind === "test";
  let wasCorrected = false;

  const perform = async (agent: ActiveRole, error?: string): Promise<Failure | undefined> => {
    const start = <R>(spec: TurnSpec<R>): Promise<Failure | undefined> =>
      runWithRetries(
        run,
        error === undefined
          ? spec
          : { ...spec, error, tries: 1, instruction: `${INSTRUCTIONS.takeOver} ${spec.instruction}` },
      );
    const failure = await (isTest
      ? start(await testSpec(run, task, agent))
      : start(await buildSpec(run, task, agent, wave, wasCorrected)));
    if (failure?.kind !== "complaint") return failure;
    const { head } = state;
    task.changed.push(...(await correctTests(run, failure, `task:${task.id}`)));
    wasCorrected ||= state.head !== head;
    return perform(agent, error);
  };

  let failure = await perform(roleFor(isTest ? "test" : "build", recipe, state));
  // No fixer can make a test fail for behaviour that is already there.
  if (failure && failure.kind !== "not-red") failure = await perform(roleFor("fix", recipe, state), failure.error);
  if (failure) task.status = "failed";
  return failure;
}

/** @param wasCorrected the tester has made edits that this task asked for. They may have been all that it needed. */
async function buildSpec(
  run: Run,
  task: RunTask,
  agent: ActiveRole,
  wave: readonly RunTask[],
  wasCorrected: boolean,
): Promise<TurnSpec<WorkResult>> {
  const { state } = run;
  const { own, later } = ownTests(state.tasks, task, wave);
  const kind = declaredKind(state);
  return {
    key: `task:${task.id}`,
    agent,
    title: task.title,
    wave: PHASE_OF[task.kind],
    files: task.files,
    scope: {
      files: task.files.length === 0 || task.widened ? "any" : task.files,
      heldByOthers: heldByOthers(state.tasks, task),
      tests: "frozen",
    },
    instruction: [INSTRUCTIONS.build, kind && INSTRUCTIONS.buildAs[kind]].filter(Boolean).join(" "),
    material: [...(await taskMaterial(run, task)), ...redMaterial(state, task), await oldFailuresMaterial(run)],
    nearestTests: testFilesCommand(run, own),
    result: workResult,
    commit: { type: commitType(run, task), title: task.title },
    objection: (result, notes) => complaintIn(run, result, notes),

    async validate({ result, work, notes }) {
      // All that a fix, a refactor or a chore asks for may lie in the tests or their settings, or in the merge.
      const isTestersWork = state.purpose === "fix" || kind === "refactor" || kind === "chore";
      const mayIdle =
        wasCorrected || task.changed.length > 0 || (isTestersWork && task.whole && state.head !== state.start);
      // A reviewer may only have asked a question, or may be mistaken.
      if (work.commit === work.from && !mayIdle && !answersEveryThread(state, result)) return noDiff(notes);
      if (wave.length === 1) return (await verifySoFar(run, work.commit, [task])).failure;
      const plain = await checkFiles(run, work.commit, own);
      if (!plain) return undefined;
      // Where tests compile together, as in Go, those of later tasks get in the way. Elsewhere nothing need be set aside.
      const checked = plain.failure ? await checkFiles(run, await withoutTests(run, work.commit, later), own) : plain;
      return checked?.failure;
    },
    accept(_result, changed) {
      task.changed = [...new Set([...task.changed, ...changed])];
      task.status = task.changed.length > 0 ? "completed" : "skipped";
      const taken = task.files.length === 0 ? [] : changed.filter((path) => !isWithin(path, task.files));
      if (taken.length > 0) addRemark(run, `The task "${task.title}" also changed ${taken.slice(0, 10).join(", ")}.`);
    },
  };
}

function commitType({ state }: Run, { kind }: RunTask): CommitType {
  const declared = declaredKind(state);
  if (kind === "docs" || kind === "refactor") return kind;
  return declared === "refactor" || declared === "chore" ? declared : typeOfRequest(state.request);
}
