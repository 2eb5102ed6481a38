import { isChecking } from "../plan/roster/roles.ts";
import { isMergeOnly, isMerging, ownRequest, ownStart } from "./rules/own-work.ts";
import { protectedPathRequested } from "./rules/protected-request.ts";
import { isPreparing, nextStages, roleFor, type Stage, waitsForPlanner } from "./rules/stages.ts";
import { addRemark, type Run, Stop, withProgress } from "./run.ts";
import type { RunState } from "./state.ts";
import { reassess } from "./steps/assess.ts";
import { build, layOutWaves } from "./steps/build.ts";
import { findUntested } from "./steps/find-untested.ts";
import { mergeBase, repairMerge } from "./steps/merge-base.ts";
import { confirmNoChange, isDeclaredNoChange } from "./steps/no-change.ts";
import { prepare } from "./steps/prepare.ts";
import { proveKind } from "./steps/prove.ts";
import { fallBackToSingleAgent } from "./steps/repair.ts";
import { review, reviewPlan } from "./steps/review.ts";
import { runConcurrently } from "./steps/run-concurrently.ts";
import { verifyAll } from "./steps/verify.ts";
import { verifyStart } from "./steps/verify-start.ts";

/**
 * Takes a run from wherever its state stands to the end. It knows duties, and no recipe or role by name.
 * @throws Stop if it ends short of that.
 */
export async function advance(run: Run): Promise<Pick<RunState, "status" | "reason">> {
  const { state } = run;
  const writes = state.purpose !== "review";
  warnOfProtectedPath(run);
  if (state.merge && isMerging(state)) await mergeBase(run, state.merge);
  if (writes && state.failingBefore === undefined) {
    await withProgress(run, "Checking the project as it is", () => verifyStart(run));
  }
  if (isMergeOnly(state) && !isBuilt(run)) {
    await withProgress(run, "Verifying the merge", () => repairMerge(run));
    state.done.push(roleFor("build", run.recipe, state).role);
    // If git made the merge alone, checkers have no agent's work to read.
    const isClean = state.head === ownStart(state) && state.merge?.conflicts?.length === 0;
    if (isClean && (await verifyOrRepair(run))) return { status: "completed" };
  }
  for (;;) {
    const isPlanning = nextStages(run.recipe, state).some(({ agent }) => isPreparing(agent));
    if (!isPlanning && isDeclaredNoChange(state)) {
      state.kind = "none";
      const reason = await confirmNoChange(run);
      if (reason !== undefined) return { status: "no_change", reason };
    }
    if (writes && isBuilt(run) && !isIdleFix(state)) {
      await proveKind(run);
      await findUntested(run);
    }
    await reassess(run);
    const stages = nextStages(run.recipe, state);
    if (stages.length > 0) await runConcurrently(run, stages, true, (stage) => runStage(run, stage));
    else if (!writes || (await verifyOrRepair(run))) break;
    run.save();
  }
  state.drafts = {};
  if (isIdleFix(state) && !state.merge)
    return { status: "no_change", reason: "The agents changed nothing, and say why in the review threads." };
  if (isIdleFix(state) && !isMergeOnly(state)) addRemark(run, "Apart from the merge, the agents changed nothing.");
  return { status: "completed" };
}

/** A fix that has no work of its own, and so no kind: it has only merged the base branch, or answered questions. */
function isIdleFix(state: RunState): boolean {
  return state.purpose === "fix" && state.head === ownStart(state);
}

function isBuilt({ state, recipe }: Run): boolean {
  return state.done.includes(roleFor("build", recipe, state).role);
}

/** Stops once, before anything is spent, if the request plainly asks for what no agent may do. */
function warnOfProtectedPath({ state, config }: Run): void {
  if (state.purpose !== "build" || state.warnedOfProtectedPath || state.failingBefore !== undefined) return;
  const path = protectedPathRequested(ownRequest(state), config.run.protected_paths);
  if (path === undefined) return;
  state.warnedOfProtectedPath = true;
  const fromLabel = /^\.github\b/i.test(path)
    ? " A run from a label never publishes changes under .github/, whatever that key says."
    : "";
  throw new Stop(
    "blocked",
    `The request asks for a change to ${path}, which \`run.protected_paths\` keeps agents from making. Nothing was spent. Make that change yourself, or take the path out of that key in .github/swarm.yml; then resume for the rest.${fromLabel}`,
  );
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
  const { agent } = stage;
  if (isPreparing(agent)) return prepare(run, stage);
  if (state.purpose === "review" || isBuilt(run)) return review(run, stage);
  if (state.purpose === "build" && isChecking(agent.duty)) return reviewPlan(run, stage);

  // This role writes, and nothing is edited before a person has approved the plan.
  const isBuilder = agent.role === roleFor("build", recipe, state).role;
  if (!state.planApproved && recipe.require_plan_approval) {
    if (!isBuilder && waitsForPlanner(recipe, state)) return prepare(run, stage);
    layOutWaves(run);
    throw new Stop("awaiting_plan_approval", "The plan needs a person's approval.");
  }
  if (!isBuilder) return review(run, stage);
  layOutWaves(run);
  state.planApproved = true;
  await build(run);
  state.done.push(stage.key);
}
