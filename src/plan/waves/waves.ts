import { posix } from "node:path";
import { InputError } from "../../text/input-error.ts";
import { BARREL, SHARED_HELPER } from "./path-patterns.ts";
import { PHASE_OF, PHASES, type Phase, type Task } from "./task.ts";

const MAX_AGENTS = 5;

export interface Wave {
  /** The phase, numbered where it was split: `T`, or `T1` and `T2`. */
  readonly id: string;
  readonly phase: Phase;
  readonly tasks: Task[];
}

export interface WavePlan {
  readonly waves: Wave[];
  /** Why a single agent does the work, with one task in each wave. Null if agents work in parallel. */
  readonly solo: string | null;
  /** `T:3 → I:3 → D:2` or `Solo: <reason>`. */
  readonly summary: string;
}

/**
 * Orders tasks into waves. `maxAgents` can narrow a wave, but never widens it past five.
 * @throws InputError if the tasks' ids or dependencies allow no order.
 */
export function planWaves(tasks: readonly Task[], { maxAgents = MAX_AGENTS }: { maxAgents?: number } = {}): WavePlan {
  if (!(maxAgents >= 1)) throw new InputError(`A wave cannot have ${maxAgents} agents. Allow 1 or more.`);
  checkTasks(tasks);
  const tooSmall = soloReason(tasks);
  const width = tooSmall ? 1 : Math.min(Math.floor(maxAgents), MAX_AGENTS);
  const waves = PHASES.flatMap((phase) => {
    const groups = schedule(
      tasks.filter(({ kind }) => PHASE_OF[kind] === phase),
      width,
    );
    return groups.map((group, index) => ({
      id: groups.length > 1 ? `${phase}${index + 1}` : phase,
      phase,
      tasks: group,
    }));
  });
  const sequential = width === 1 ? "one agent at a time is allowed" : "the work is purely sequential";
  const solo = tooSmall ?? (waves.length === tasks.length ? sequential : null);
  const summary = solo ? `Solo: ${solo}` : waves.map((wave) => `${wave.id}:${wave.tasks.length}`).join(" → ");
  return { waves, solo, summary };
}

function soloReason(tasks: readonly Task[]): string | undefined {
  if (tasks.length <= 2) return ["no tasks", "one task", "only two tasks"][tasks.length];
  if (tasks.some(({ files }) => files.length === 0)) return undefined;
  const { size } = new Set(tasks.flatMap(normalizedFiles));
  if (size === 1) return "all the work is in one file";
  return size === 2 ? "all the work is in two files" : undefined;
}

/** No file system allows a longer path. Paths are cut here, because listing all their parents takes quadratic time. */
const MAX_PATH = 4096;

/** Splits the tasks of one phase into groups that can work side by side, in the order in which they run. */
function schedule(tasks: readonly Task[], maxAgents: number): Task[][] {
  const waiting = new Map(tasks.map((task) => [task.id, task]));
  const urgent = migrationsAndDependencies(waiting);
  const files = new Map(tasks.map((task) => [task, normalizedFiles(task)]));
  const alone = new Set(tasks.filter(needsOwnWave));
  // Helpers come before the code that will call them, and barrels after the code that they export.
  const priority = (task: Task): number => {
    if (urgent.has(task)) return 0;
    if (isSharedHelper(task)) return 1;
    return alone.has(task) ? 3 : 2;
  };
  const queue = new Set(tasks.toSorted((a, b) => priority(a) - priority(b)));

  const groups: Task[][] = [];
  while (queue.size > 0) {
    const ready = [...queue].filter((task) => !task.depends_on.some((id) => waiting.has(id)));
    const [first] = ready;
    if (!first) throw cycleError([...queue]);
    const peers = ready.filter((task) => !alone.has(task) && urgent.has(task) === urgent.has(first));
    const group = alone.has(first) ? [first] : firstEvenGroup(withoutFileOverlap(peers, files), maxAgents);
    for (const task of group) {
      queue.delete(task);
      waiting.delete(task.id);
    }
    groups.push(group);
  }
  return groups;
}

/** A task's paths in a form that can be compared: `./A.ts` and `a.ts` are the same file on many file systems. */
function normalizedFiles(task: Task): string[] {
  return task.files.map((file) => posix.join("/", file.replaceAll("\\", "/"), ".").toLowerCase());
}

function migrationsAndDependencies(byId: ReadonlyMap<string, Task>): Set<Task> {
  const found = new Set([...byId.values()].filter(({ kind }) => kind === "migration"));
  for (const task of found)
    for (const dependency of task.depends_on.flatMap((id) => byId.get(id) ?? [])) found.add(dependency);
  return found;
}

function isSharedHelper({ kind, files }: Task): boolean {
  return kind === "logic" && files.some((file) => SHARED_HELPER.test(file));
}

function needsOwnWave(task: Task): boolean {
  const { kind, files } = task;
  const hasBarrel = kind !== "test" && files.some((file) => BARREL.test(file));
  return kind === "migration" || files.length === 0 || hasBarrel || isSharedHelper(task);
}

/** Picks tasks, in order, that share no file with one already picked. A folder stands for every file in it. */
function withoutFileOverlap(tasks: readonly Task[], filesByTask: ReadonlyMap<Task, readonly string[]>): Task[] {
  const takenFiles = new Set<string>();
  const takenFolders = new Set<string>();
  return tasks.filter((task) => {
    const files = filesByTask.get(task) ?? [];
    const withParents = files.flatMap(pathAndParents);
    if (files.some((file) => takenFolders.has(file)) || withParents.some((path) => takenFiles.has(path))) return false;
    for (const file of files) takenFiles.add(file);
    for (const path of withParents) takenFolders.add(path);
    return true;
  });
}

function pathAndParents(file: string): string[] {
  return [...[...file.slice(0, MAX_PATH).matchAll(/\//g)].map(({ index }) => file.slice(0, index || 1)), file];
}

/** The first of several equal groups: six tasks make two waves of three, not one of five and one of one. */
function firstEvenGroup(tasks: readonly Task[], maxAgents: number): Task[] {
  return tasks.slice(0, Math.ceil(tasks.length / Math.ceil(tasks.length / maxAgents)));
}

/** @throws InputError if ids repeat, or a dependency is unknown or belongs to a later phase. */
function checkTasks(tasks: readonly Task[]): void {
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

/** Builds the error for tasks that all wait for another, and names one cycle among them. */
function cycleError(blocked: readonly Task[]): InputError {
  const byId = new Map(blocked.map((task) => [task.id, task]));
  const walked = new Set<string>();
  let id = blocked[0]?.id ?? "";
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
