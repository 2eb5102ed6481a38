import type { Phase } from "../../plan/waves/task.ts";
import { workResult } from "../answers.ts";
import { INSTRUCTIONS } from "../prompts/instructions.ts";
import { changeMaterial, outlineMaterial, redMaterial } from "../prompts/material.ts";
import { typeOfRequest } from "../rules/commit-message.ts";
import { isOpen } from "../rules/due-tests.ts";
import { isWithin } from "../rules/edits.ts";
import { ownValue } from "../rules/own-value.ts";
import { roleFor } from "../rules/stages.ts";
import { addRemark, type Run, Stop } from "../run.ts";
import { complaintIn, type WorkResult } from "./complaints.ts";
import { correctTests } from "./correct-tests.ts";
import { runWithRetries } from "./run-with-retries.ts";
import { type Failure, noDiff, type TurnSpec } from "./turn-spec.ts";
import { type Verified, verifyAll, verifySoFar } from "./verify.ts";

// Turns on the work as a whole, for when it fails although no one task does.

type RepairSpec = Pick<
  TurnSpec<WorkResult>,
  "key" | "agent" | "title" | "wave" | "instruction" | "material" | "scope"
> &
  Partial<Pick<TurnSpec<WorkResult>, "tries" | "error" | "commit">> & {
    /** A change is owed even if verification passes. */
    readonly isOwed?: boolean;
    accept?(changed: string[]): void;
  };

/** Has an agent change the code until `verify` passes. Returns the last failure if it does not. */
export async function repair(
  run: Run,
  spec: RepairSpec,
  verify: (commit: string) => Promise<Verified>,
): Promise<Failure | undefined> {
  // A corrected test or config may have been all that was wrong.
  if (!spec.isOwed && !(await verify(run.state.head)).failure) {
    spec.accept?.([]);
    delete run.state.drafts[spec.key];
    return undefined;
  }
  const failure = await runWithRetries<WorkResult>(run, {
    result: workResult,
    commit: { type: "fix", title: spec.title },
    objection: (result, notes) => complaintIn(run, result, notes),
    validate: async ({ work, notes }) =>
      work.commit === work.from ? noDiff(notes) : (await verify(work.commit)).failure,
    ...spec,
    accept: (_result, changed) => spec.accept?.(changed),
  });
  if (failure?.kind !== "complaint") return failure;
  const { head } = run.state;
  const committed = await correctTests(run, failure, spec.key);
  // If the tester has made the change that was asked for and no draft is left, nothing more may be owed.
  const draft = ownValue(run.state.drafts, spec.key);
  const inDraft = draft ? await run.repository.paths(draft) : [];
  const isOwed = spec.isOwed && (run.state.head === head || inDraft.some((path) => !committed.includes(path)));
  return repair(run, { ...spec, isOwed, accept: (changed) => spec.accept?.([...committed, ...changed]) }, verify);
}

/** Each task of a wave passed alone, but not all together. */
export async function repairWave(run: Run, wave: Phase, { error }: Failure): Promise<Failure | undefined> {
  const built = run.state.tasks.filter((task) => task.kind !== "test" && !isOpen(task));
  const files = built.some((task) => task.files.length === 0)
    ? "any"
    : [...new Set(built.flatMap((task) => task.files))];
  const spec: RepairSpec = {
    key: "repair",
    agent: roleFor("fix", run.recipe, run.state),
    title: "Make the tasks work together",
    wave,
    instruction: INSTRUCTIONS.repair,
    material: [outlineMaterial(built, "The tasks so far"), ...(await changeMaterial(run))],
    scope: { files, heldByOthers: run.state.tasks.filter(isOpen).flatMap((task) => task.files), tests: "frozen" },
    tries: 1,
    error,
  };
  return repair(run, spec, (commit) => verifySoFar(run, commit, []));
}

/** The last resort: one agent with the full context does whatever is left. @throws Stop if that fails too. */
export async function fallBackToSingleAgent(run: Run, reason: string, error: string): Promise<void> {
  const { state } = run;
  state.fallbackReason = reason;
  state.takeover = error;
  run.progress.note(`One agent takes over: ${reason}`);
  run.save();
  const agent = roleFor("build", run.recipe, state);
  const left = state.tasks.filter(isOpen);
  const spec: RepairSpec = {
    key: "solo",
    agent,
    title: state.request.title,
    wave: "I",
    instruction: `${INSTRUCTIONS.solo} ${INSTRUCTIONS.build}`,
    material: [
      outlineMaterial(left, "Tasks that are not done"),
      ...left.flatMap((task) => redMaterial(state, task)),
      ...(await changeMaterial(run)),
    ],
    scope: { files: "any", tests: "frozen" },
    tries: 1,
    error,
    isOwed: left.length > 0,
    commit: { type: typeOfRequest(state.request), title: state.request.title },
    accept(changed) {
      for (const task of left) {
        task.changed = changed.filter((path) => task.files.length === 0 || isWithin(path, task.files));
        task.status = task.changed.length > 0 ? "completed" : "skipped";
        if (task.changed.length === 0) addRemark(run, `No file of the task "${task.title}" was changed.`);
        delete state.drafts[`task:${task.id}`];
      }
      delete state.takeover;
      delete state.drafts.repair;
    },
  };
  const failure = await repair(run, spec, (commit) => verifyAll(run, commit));
  if (failure) throw new Stop("failed", `One agent with the full context failed too. ${failure.error}`);
}
