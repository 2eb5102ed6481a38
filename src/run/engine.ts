import { nextTurns, type Turn, workerFor } from "./rules/turns.ts";
import { type Run, remark, Stop, shown } from "./run.ts";
import { reassess } from "./steps/assess.ts";
import { build, layOutWaves } from "./steps/build.ts";
import { goSolo } from "./steps/mend.ts";
import { prepare } from "./steps/prepare.ts";
import { review } from "./steps/review.ts";
import { settleRed } from "./steps/settle-red.ts";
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
    await shown(run, "Checking the project as it is", () => verifyStart(run));
  }
  for (;;) {
    if (state.done.includes(workerFor("build", run.recipe, state).role)) await settleRed(run);
    await reassess(run);
    const turns = nextTurns(run.recipe, state);
    if (turns.length > 0) await together(run, turns, true, (turn) => take(run, turn));
    else if (!writes || (await passes(run))) break;
    run.save();
  }
  state.drafts = {};
}

/** The last verification. If it fails, one agent mends the work, which must then be assessed anew. */
async function passes(run: Run): Promise<boolean> {
  const { state } = run;
  const { verification, failure } = await verifyAll(run, state.head);
  if (!failure) {
    state.verification = verification;
    return true;
  }
  await goSolo(run, "The final verification failed.", failure.error);
  remark(run, "The last repair was verified, but came after the checkers' turns.");
  return false;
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
