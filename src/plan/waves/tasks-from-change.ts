import { posix } from "node:path";
import type { Change, ChangedFile } from "../../change/change.ts";
import { type FileKind, fileKind, isMigration, isUi } from "../../change/file-kind.ts";
import { moduleFinder } from "../../change/module.ts";
import { isMachineWritten } from "../review/order.ts";
import { BARREL, INTEGRATION, MIGRATION_LIST, PAGE, ROUTE, SHARED_HELPER } from "./path-patterns.ts";
import { PHASE_OF, type Task, type WaveTaskKind } from "./task.ts";

/** In a change of up to this many files, each file is its own task. */
const FEW_FILES = 10;
/** In a larger change, each kind gets at most this many tasks, so that a plan of any size stays readable. */
const MAX_MODULES = 4;

const TASK_KINDS: Readonly<Record<Exclude<FileKind, "source">, WaveTaskKind>> = {
  test: "test",
  docs: "docs",
  translation: "docs",
  asset: "component",
  config: "integration",
  data: "integration",
  lockfile: "integration",
  generated: "integration",
  vendored: "integration",
};

const ISSUE_TASKS: readonly Task[] = [
  { id: "test", title: "Write tests that fail", kind: "test", files: [], depends_on: [], acceptance: [] },
  { id: "logic", title: "Make the tests pass", kind: "logic", files: [], depends_on: ["test"], acceptance: [] },
];

const KIND_ORDER = Object.keys(PHASE_OF) as WaveTaskKind[];

type Group = Pick<Task, "title" | "files">;

/** A pull request's files as tasks. An issue has no files yet, so it gets tests and then logic. */
export function tasksFromChange(change: Change): Task[] {
  if (change.kind === "issue") return [...ISSUE_TASKS];
  const files = change.files.toSorted((a, b) => (a.path < b.path ? -1 : 1));
  const written = files.filter((file) => !isToolOutput(file));
  const byKind = groupBy(written, waveTaskKind);
  const tasks = KIND_ORDER.flatMap((kind) => {
    const ofKind = byKind.get(kind) ?? [];
    if (ofKind.length === 0) return [];
    const groups = written.length <= FEW_FILES ? ofKind.map((file) => group("", [file])) : groupFiles(kind, ofKind);
    return groups.map((task, index) => ({ id: `${kind}-${index + 1}`, kind, ...task, depends_on: [], acceptance: [] }));
  });
  const output = files.filter(isToolOutput);
  if (output.length === 0) return tasks;
  const depends_on = tasks.filter(({ kind }) => PHASE_OF[kind] === "D").map(({ id }) => id);
  return [
    ...tasks,
    { id: "generated", kind: "integration", ...group("Generated", output), depends_on, acceptance: [] },
  ];
}

/** A tool writes these from the other files, so they come after them. */
function isToolOutput({ path }: ChangedFile): boolean {
  return isMachineWritten(path) && !isMigration(path);
}

function waveTaskKind({ path, status, hunks }: ChangedFile): WaveTaskKind {
  if (isMigration(path) || MIGRATION_LIST.test(path)) return "migration";
  const kind = fileKind(path);
  if (kind === "asset" && /^docs?\//.test(path)) return "docs";
  if (kind !== "source") return TASK_KINDS[kind];
  if (status === "renamed" && hunks?.length === 0) return "refactor";
  if (isUi(path)) return PAGE.test(path) ? "page" : "component";
  if (INTEGRATION.test(path)) return "integration";
  return ROUTE.test(path) ? "route" : "logic";
}

function groupFiles(kind: WaveTaskKind, files: readonly ChangedFile[]): Group[] {
  if (kind === "migration") return [group("Migrations", files)];
  // Shared helpers and barrel files need a wave of their own. If they stayed in their modules' tasks, no two modules
  // could share a wave.
  const specialGroup = ({ path }: ChangedFile): string => {
    if (kind === "logic" && SHARED_HELPER.test(path)) return "Shared helpers";
    return kind !== "test" && BARREL.test(path) ? "Index files" : "";
  };
  return [...groupBy(files, specialGroup)].flatMap(([name, some]) => (name ? [group(name, some)] : byModule(some)));
}

function byModule(all: readonly ChangedFile[]): Group[] {
  const moduleOf = moduleFinder(all.map(({ path }) => path));
  const modules = [...groupBy(all, ({ path }) => moduleOf(path))].sort(([, a], [, b]) => b.length - a.length);
  const rest = modules.length > MAX_MODULES ? modules.splice(MAX_MODULES - 1) : [];
  const named = modules.map(([module, files]) => group(module || "Top level", files));
  return rest.length === 0
    ? named
    : [
        ...named,
        group(
          `${rest.length} other modules`,
          rest.flatMap(([, files]) => files),
        ),
      ];
}

/** One module can have a task of each kind, so the title also names the file that changed most. */
function group(name: string, members: readonly ChangedFile[]): Group {
  const files = members.map(({ path }) => path);
  const size = ({ additions, deletions }: ChangedFile): number => additions + deletions;
  const [first, second] = members.toSorted((a, b) => size(b) - size(a));
  if (!first || !second) return { title: first?.path ?? name, files };
  const largest = size(first) > size(second) ? `, largest: ${posix.basename(first.path)}` : "";
  return { title: `${name} (${files.length} files${largest})`, files };
}

// Map.groupBy needs Node 21.
function groupBy<T, K>(items: readonly T[], keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const members = groups.get(key) ?? [];
    members.push(item);
    groups.set(key, members);
  }
  return groups;
}
