import { planWaves } from "../../plan/waves/waves.ts";
import { isOpen } from "../rules/due-tests.ts";
import { ownValue } from "../rules/own-value.ts";
import { roleFor } from "../rules/stages.ts";
import { linkStories, wholeTasks } from "../rules/task-contract.ts";
import { kindKey } from "../rules/work-kind.ts";
import { type Run, Stop, withProgress } from "../run.ts";
import type { RunWave } from "../state.ts";
import { runTask } from "./build-task.ts";
import { fallBackToSingleAgent, repairWave } from "./repair.ts";
import { runConcurrently } from "./run-concurrently.ts";
import { headlineOf } from "./turn-spec.ts";
import { unverified, verifyAll, verifySoFar } from "./verify.ts";

/** Lays the tasks out in waves. Without a planner they are tests and then code, for the request or for each story. */
export function layOutWaves({ state, recipe }: Run): void {
  if (state.waves.length > 0) return;
  if (state.tasks.length === 0) {
    const byStory = state.stories.flatMap(({ id, title, acceptance }) => wholeTasks(title, acceptance, id));
    state.tasks = byStory.length > 0 ? byStory : wholeTasks(state.request.title, []);
  }
  for (const task of state.tasks.filter(({ whole }) => whole)) {
    // A planner that cannot split the work has still said what kind it is.
    const kind = ownValue(state.declaredKinds, kindKey(task.story));
    if (kind === (task.kind === "test" ? "chore" : "tests")) task.status = "skipped";
  }
  // Stories order the waves, but no task is held to another story's tests.
  const { waves } = planWaves(linkStories(state.tasks, state.stories), {
    maxAgents: Math.max(2, recipe.max_concurrency),
  });
  state.waves = waves.map(({ id, phase, tasks }) => ({
    id,
    phase,
    tasks: tasks.map((task) => task.id),
    status: "pending",
  }));
}

/** The builder's stage: every wave, with verification between. */
export async function build(run: Run): Promise<void> {
  const { state } = run;
  for (const wave of state.waves.filter(({ status }) => status === "pending" || status === "failed")) {
    const fallback =
      state.takeover === undefined
        ? await runWave(run, wave)
        : { reason: state.fallbackReason ?? "", error: state.takeover };
    run.save();
    if (!fallback) continue;
    await fallBackToSingleAgent(run, fallback.reason, fallback.error);
    const { verification } = await verifyAll(run, state.head);
    for (const rest of state.waves.slice(state.waves.indexOf(wave)))
      Object.assign(rest, { status: "completed", verification });
    break;
  }
}

async function runWave(run: Run, wave: RunWave): Promise<{ reason: string; error: string } | undefined> {
  const { state } = run;
  const tasks = state.tasks.filter(({ id }) => wave.tasks.includes(id));
  const { parallel } = roleFor(wave.phase === "T" ? "test" : "build", run.recipe, state);
  if (tasks.every(({ status, whole }) => whole && status === "skipped")) {
    wave.status = "skipped";
    return undefined;
  }
  run.progress.note(`Wave ${wave.id}: ${tasks.length === 1 ? "1 task" : `${tasks.length} tasks`}`);
  const failures = await runConcurrently(run, tasks.filter(isOpen), parallel, (task) => runTask(run, task, tasks));
  const failure = failures.find((one) => one !== undefined);
  wave.status = failure ? "failed" : "pending";

  if (wave.phase === "T") {
    if (failure) throw new Stop("failed", `Wave ${wave.id} gave no tests that can be used. ${failure.error}`);
    wave.status = tasks.some(({ status }) => status === "completed") ? "completed" : "skipped";
    wave.verification = { ...unverified(), tests: tasks.some(({ red }) => red) ? "red" : "skipped" };
    return undefined;
  }
  if (failure) {
    const what =
      failure.kind === "conflict"
        ? "has a conflict that could not be resolved"
        : "has a task that the fixer could not finish";
    return { reason: `Wave ${wave.id} ${what}.`, error: failure.error };
  }

  const verified = await withProgress(
    run,
    `Verifying wave ${wave.id}`,
    () => verifySoFar(run, state.head, []),
    (result) => headlineOf(result.failure),
  );
  wave.verification = verified.verification;
  const second = verified.failure && (await repairWave(run, wave.phase, verified.failure));
  wave.status = second ? "failed" : "completed";
  if (second)
    return {
      reason: `Wave ${wave.id} failed verification twice in a row.`,
      error: verified.failure?.error ?? second.error,
    };
  if (verified.failure) wave.verification = (await verifySoFar(run, state.head, [])).verification;
  return undefined;
}
