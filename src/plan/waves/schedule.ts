import { posix } from "node:path";
import { cycleError } from "./check-tasks.ts";
import { BARREL, SHARED_HELPER } from "./path-patterns.ts";
import type { Task } from "./task.ts";

/** No disk holds a longer path, and listing all folders of one would take quadratic time. */
const MAX_PATH = 4096;

/** Splits the tasks of one phase into groups that can work side by side, in the order in which they run. */
export function schedule(tasks: readonly Task[], maxAgents: number): Task[][] {
  const waiting = new Map(tasks.map((task) => [task.id, task]));
  const urgent = migrationsAndTheirNeeds(waiting);
  const files = new Map(tasks.map((task) => [task, filesOf(task)]));
  const alone = new Set(tasks.filter(goesAlone));
  // Helpers come before the code that will call them, and barrels after the code that they export.
  const turnOf = (task: Task): number => {
    if (urgent.has(task)) return 0;
    if (isSharedHelper(task)) return 1;
    return alone.has(task) ? 3 : 2;
  };
  const queue = new Set(tasks.toSorted((a, b) => turnOf(a) - turnOf(b)));

  const groups: Task[][] = [];
  while (queue.size > 0) {
    const ready = [...queue].filter((task) => !task.depends_on.some((id) => waiting.has(id)));
    const [first] = ready;
    if (!first) throw cycleError([...queue]);
    const peers = ready.filter((task) => !alone.has(task) && urgent.has(task) === urgent.has(first));
    const group = alone.has(first) ? [first] : evenShare(disjoint(peers, files), maxAgents);
    for (const task of group) {
      queue.delete(task);
      waiting.delete(task.id);
    }
    groups.push(group);
  }
  return groups;
}

/** A task's files as they are compared: `./A.ts` and `a.ts` are one file on many disks. */
export function filesOf(task: Task): string[] {
  return task.files.map((file) => posix.join("/", file.replaceAll("\\", "/"), ".").toLowerCase());
}

function migrationsAndTheirNeeds(byId: ReadonlyMap<string, Task>): Set<Task> {
  const found = new Set([...byId.values()].filter(({ kind }) => kind === "migration"));
  for (const task of found) for (const need of task.depends_on.flatMap((id) => byId.get(id) ?? [])) found.add(need);
  return found;
}

function isSharedHelper({ kind, files }: Task): boolean {
  return kind === "logic" && files.some((file) => SHARED_HELPER.test(file));
}

function goesAlone(task: Task): boolean {
  const { kind, files } = task;
  const hasBarrel = kind !== "test" && files.some((file) => BARREL.test(file));
  return kind === "migration" || files.length === 0 || hasBarrel || isSharedHelper(task);
}

/** As many of the tasks as share no file. A task that names a folder holds every file in it. */
function disjoint(tasks: readonly Task[], filesByTask: ReadonlyMap<Task, readonly string[]>): Task[] {
  const held = new Set<string>();
  const entered = new Set<string>();
  return tasks.filter((task) => {
    const files = filesByTask.get(task) ?? [];
    const pathsDown = files.flatMap(withFolders);
    if (files.some((file) => entered.has(file)) || pathsDown.some((path) => held.has(path))) return false;
    for (const file of files) held.add(file);
    for (const path of pathsDown) entered.add(path);
    return true;
  });
}

function withFolders(file: string): string[] {
  return [...[...file.slice(0, MAX_PATH).matchAll(/\//g)].map(({ index }) => file.slice(0, index || 1)), file];
}

/** Six tasks make two waves of three, not one of five and a straggler. */
function evenShare(tasks: readonly Task[], maxAgents: number): Task[] {
  return tasks.slice(0, Math.ceil(tasks.length / Math.ceil(tasks.length / maxAgents)));
}
