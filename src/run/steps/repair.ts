import type { Phase } from "../../plan/waves/task.ts";
import { workResult } from "../answers.ts";
import { INSTRUCTIONS } from "../prompts/instructions.ts";
import { changeMaterial, documentsFor, outlineMaterial, requestMaterial } from "../prompts/material.ts";
import { typeOfRequest } from "../rules/commit-subject.ts";
import { isOpen } from "../rules/due-tests.ts";
import { isWithin } from "../rules/edits.ts";
import { roleFor } from "../rules/stages.ts";
import { addRemark, type Run, Stop } from "../run.ts";
import { CHECKS } from "../state.ts";
import { complaintIn, correctTests, NO_DIFF, type WorkResult } from "./build-task.ts";
import { runWithRetries } from "./run-with-retries.ts";
import type { Failure, TurnSpec } from "./turn-spec.ts";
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

export function verifyCommands({ config }: Run): string[] {
  return CHECKS.flatMap((name) => config.run.verify[name] ?? []);
}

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
    commands: verifyCommands(run),
    result: workResult,
    commit: { type: "fix", title: spec.title },
    objection: (result, notes) => complaintIn(run, result, notes),
    judge: async ({ work }) =>
      work.commit === work.from ? NO_DIFF : ((await verify(work.commit)).failure ?? { proved: true }),
    ...spec,
    accept: (_result, changed) => spec.accept?.(changed),
  });
  if (failure?.kind !== "faulty-test") return failure;
  await correctTests(run, failure.error);
  return repair(run, spec, verify);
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
    scope: { files, tests: "frozen" },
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
      requestMaterial(state),
      ...documentsFor(agent, state),
      outlineMaterial(left, "Tasks that are not done"),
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
