import { PHASE_OF } from "../../plan/waves/task.ts";
import type { RunTask } from "../state.ts";
import { runnable } from "./test-parts.ts";

export function isOpen({ status }: RunTask): boolean {
  return status === "pending" || status === "failed";
}

/**
 * Wave T's test files, split into those that must pass once `finishing` is done, and those that may still be red.
 * A test is due when every task that names it in `depends_on` is done; one that nobody names is due at the end.
 */
export function dueTests(tasks: readonly RunTask[], finishing: readonly RunTask[]): { due: string[]; later: string[] } {
  const isDue = (test: RunTask): boolean => {
    const builders = tasks.filter(({ kind, depends_on }) => kind !== "test" && depends_on.includes(test.id));
    return builders.length > 0 && builders.every((task) => !isOpen(task) || finishing.includes(task));
  };
  const tests = tasks.filter(({ kind }) => kind === "test");
  const later = runnable(tests.filter((test) => !isDue(test)).flatMap((test) => test.tests));
  return { due: runnable(tests.flatMap((test) => test.tests)).filter((file) => !later.includes(file)), later };
}

/**
 * The tests that one task of a wave answers for, and those to set aside meanwhile. A test that also needs a neighbour
 * is left to the wave's verification, so that nobody is blamed for a file that is not theirs.
 */
export function ownTests(
  tasks: readonly RunTask[],
  task: RunTask,
  wave: readonly RunTask[],
): { own: string[]; later: string[] } {
  const before = tasks.map((one) =>
    one !== task && wave.includes(one) ? { ...one, status: "pending" as const } : one,
  );
  const { due, later } = dueTests(before, [task]);
  const earlier = dueTests(before, []).due;
  return { own: due.filter((file) => !earlier.includes(file)), later };
}

/** Whether nothing is left to build once `finishing` is done, so that the whole suite must pass. */
export function endsBuilding(tasks: readonly RunTask[], finishing: readonly RunTask[]): boolean {
  const isCleanUp = ({ kind, depends_on }: RunTask): boolean =>
    PHASE_OF[kind] === "R" && !tasks.some(({ id, red }) => red && depends_on.includes(id));
  return tasks.every((task) => !isOpen(task) || finishing.includes(task) || isCleanUp(task));
}

/**
 * What a test task's tests must do when they are written. They pass where nothing is to be built, and may where they
 * only hold behaviour still during a refactor.
 */
export function expectation(tasks: readonly RunTask[], test: RunTask): "fail" | "pass" | "either" {
  const builders = tasks.filter(({ kind }) => kind !== "test");
  if (builders.length === 0) return "pass";
  const own = builders.filter(({ depends_on }) => depends_on.includes(test.id));
  return (own.length > 0 ? own : builders).every(({ kind }) => kind === "refactor" || kind === "docs")
    ? "either"
    : "fail";
}

/** The files that a task may not take, because the plan gives them to another. A tester may stub those of its builders. */
export function heldByOthers(tasks: readonly RunTask[], task: RunTask): string[] {
  return tasks.flatMap((other) => (other === task ? [] : other.files));
}
