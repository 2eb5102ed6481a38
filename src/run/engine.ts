import { nextStages, roleFor, type Stage } from "./rules/stages.ts";
import { addRemark, type Run, Stop, withProgress } from "./run.ts";
import { reassess } from "./steps/assess.ts";
import { build, layOutWaves } from "./steps/build.ts";
import { ensureFailingTest } from "./steps/ensure-failing-test.ts";
import { prepare } from "./steps/prepare.ts";
import { fallBackToSingleAgent } from "./steps/repair.ts";
import { review } from "./steps/review.ts";
import { runConcurrently } from "./steps/run-concurrently.ts";
import { verifyAll, verifyStart } from "./steps/verify.ts";

/**
 * Takes a run from wherever its state stands to the end. It knows duties, and no recipe or role by name.
 * @throws Stop if it ends short of that.
 */
export async function advance(run: Run): Promise<void> {
  const { state } = run;
  const writes = state.purpose !== "review";
  if (writes && state.failingBefore === undefined) {
    await withProgress(run, "Checking the project as it is", () => verifyStart(run));
  }
  for (;;) {
    if (state.done.includes(roleFor("build", run.recipe, state).role)) await ensureFailingTest(run);
    await reassess(run);
    const stages = nextStages(run.recipe, state);
    if (stages.length > 0) await runConcurrently(run, stages, true, (stage) => runStage(run, stage));
    else if (!writes || (await verifyOrRepair(run))) break;
    run.save();
  }
  state.drafts = {};
}

/** The last verification. If it fails, one agent repairs the work, which must then be assessed anew. */
async function verifyOrRepair(run: Run): Promise<boolean> {
  const { state } = run;
  const { verification, failure } = await verifyAll(run, state.head);
  if (!failure) {
    state.verification = verification;
    return true;
  }
  await fallBackToSingleAgent(run, "The final verification failed.", failure.error);
  addRemark(run, "The last repair was verified, but came after the checkers' turns.");
  return false;
}

async function runStage(run: Run, stage: Stage): Promise<void> {
  const { state, recipe } = run;
  const { duty, policy, role } = stage.agent;
  if (duty === "plan" || (duty === "document" && policy === "read-only")) return prepare(run, stage);
  if (role !== roleFor("build", recipe, state).role) return review(run, stage);

  layOutWaves(run);
  if (!state.planApproved && recipe.require_plan_approval) {
    throw new Stop("awaiting_plan_approval", "The plan needs a person's approval.");
  }
  state.planApproved = true;
  await build(run);
  state.done.push(stage.key);
}
