import { InputError } from "../../text/input-error.ts";
import { PHASE_OF, PHASES, type Task } from "./task.ts";

/** @throws InputError if ids repeat, or a dependency is unknown or belongs to a later phase. */
export function checkTasks(tasks: readonly Task[]): void {
  const byId = new Map<string, Task>();
  for (const task of tasks) {
    if (byId.has(task.id)) throw new InputError(`Two tasks have the id ${quote(task.id)}. Give each its own.`);
    byId.set(task.id, task);
  }
  for (const task of tasks) {
    for (const id of task.depends_on) {
      const dependency = byId.get(id);
      const link = `Task ${quote(task.id)} depends on ${quote(id)}`;
      if (!dependency) throw new InputError(`${link}, which is no task's id. Add that task or drop the dependency.`);
      const [own, other] = [PHASE_OF[task.kind], PHASE_OF[dependency.kind]];
      if (PHASES.indexOf(other) > PHASES.indexOf(own)) {
        throw new InputError(`${link}, but wave ${own} comes before wave ${other}. Reverse the dependency or drop it.`);
      }
    }
  }
}

/** Names a cycle among tasks of which each waits for another. */
export function cycleError(stuck: readonly Task[]): InputError {
  const byId = new Map(stuck.map((task) => [task.id, task]));
  const walked = new Set<string>();
  let id = stuck[0]?.id ?? "";
  while (!walked.has(id)) {
    walked.add(id);
    id = byId.get(id)?.depends_on.find((next) => byId.has(next)) ?? id;
  }
  const ids = [...walked];
  const cycle = [...ids.slice(ids.indexOf(id)), id].map(quote).join(" → ");
  return new InputError(`Tasks depend on each other in a cycle: ${cycle}. Drop one of these dependencies.`);
}

function quote(id: string): string {
  return JSON.stringify(id.slice(0, 80));
}
