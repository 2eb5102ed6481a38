import { nextTurns, type Turn, workerFor } from "./rules/turns.ts";
import { type Run, Stop } from "./run.ts";
import { reassess } from "./steps/assess.ts";
import { build, layOutWaves } from "./steps/build.ts";
import { goSolo } from "./steps/mend.ts";
import { prepare } from "./steps/prepare.ts";
import { review } from "./steps/review.ts";
import { together } from "./steps/together.ts";
import { verifyAll, verifyStart } from "./steps/verify.ts";

/**
 * Takes a run from wherever its state stands to the end. It knows duties, and no recipe or role by name.
 * @throws Stop if it ends short of that.
 */
export async function advance(run: Run): Promise<void> {
  const { state } = run;
  const writes = state.purpose !== "review";
  if (writes && state.failingBefore === undefined) {
    const end = run.progress.begin("Checking the project as it is");
    await verifyStart(run).finally(() => end("done"));
  }
  for (;;) {
    await reassess(run);
    const turns = nextTurns(run.recipe, state);
    if (turns.length === 0) break;
    await together(run, turns, true, (turn) => take(run, turn));
    run.save();
  }
  if (!writes) return;
  const { failure } = await verifyAll(run, state.head);
  if (failure) await goSolo(run, "The final verification failed.", failure.error);
  state.verification = (await verifyAll(run, state.head)).verification;
}

async function take(run: Run, turn: Turn): Promise<void> {
  const { state, recipe } = run;
  const { duty, policy, role } = turn.worker;
  if (duty === "plan" || (duty === "document" && policy === "read-only")) return prepare(run, turn);
  if (role !== workerFor("build", recipe, state).role) return review(run, turn);

  layOutWaves(run);
  if (!state.planApproved && recipe.require_plan_approval) {
    throw new Stop("awaiting_plan_approval", "The plan needs a person's approval.");
  }
  state.planApproved = true;
  await build(run);
  state.done.push(turn.key);
}
