import { PHASE_OF } from "../../waves/task.ts";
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

/** Whether nothing is left to build once `finishing` is done, so that the whole suite must pass. */
export function endsBuilding(tasks: readonly RunTask[], finishing: readonly RunTask[]): boolean {
  return tasks.every((task) => !isOpen(task) || finishing.includes(task) || PHASE_OF[task.kind] === "R");
}
