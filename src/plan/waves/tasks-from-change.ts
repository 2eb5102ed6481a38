import type { Change, ChangedFile } from "../../change/change.ts";
import { type FileKind, fileKind, isMigration, isUi } from "../../change/file-kind.ts";
import { moduleFinder } from "../../change/module.ts";
import { BARREL, INTEGRATION, PAGE, ROUTE, SHARED_HELPER } from "./path-patterns.ts";
import type { Task, WaveTaskKind } from "./task.ts";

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

type Group = Pick<Task, "title" | "files">;

/** A pull request's files as tasks. An issue has no files yet, so it gets tests and then logic. */
export function tasksFromChange(change: Change): Task[] {
  if (change.kind === "issue") return [...ISSUE_TASKS];
  const files = change.files.toSorted((a, b) => (a.path < b.path ? -1 : 1));
  return [...groupBy(files, waveTaskKind)].flatMap(([kind, ofKind]) => {
    const paths = ofKind.map(({ path }) => path);
    const groups = files.length <= FEW_FILES ? paths.map((path) => group(path, [path])) : groupFiles(kind, paths);
    return groups.map((task, index) => ({ id: `${kind}-${index + 1}`, kind, ...task, depends_on: [], acceptance: [] }));
  });
}

function waveTaskKind({ path, status, hunks }: ChangedFile): WaveTaskKind {
  if (isMigration(path)) return "migration";
  const kind = fileKind(path);
  if (kind === "asset" && /^docs?\//.test(path)) return "docs";
  if (kind !== "source") return TASK_KINDS[kind];
  if (status === "renamed" && hunks?.length === 0) return "refactor";
  if (isUi(path)) return PAGE.test(path) ? "page" : "component";
  if (INTEGRATION.test(path)) return "integration";
  return ROUTE.test(path) ? "route" : "logic";
}

function groupFiles(kind: WaveTaskKind, paths: readonly string[]): Group[] {
  if (kind === "migration") return [group("Migrations", paths)];
  // Shared helpers and barrel files need a wave of their own. If they stayed in their modules' tasks, no two modules
  // could share a wave.
  const specialGroup = (path: string): string => {
    if (kind === "logic" && SHARED_HELPER.test(path)) return "Shared helpers";
    return kind !== "test" && BARREL.test(path) ? "Barrel files" : "";
  };
  return [...groupBy(paths, specialGroup)].flatMap(([name, files]) => (name ? [group(name, files)] : byModule(files)));
}

function byModule(paths: readonly string[]): Group[] {
  const modules = [...groupBy(paths, moduleFinder(paths))].sort(([, a], [, b]) => b.length - a.length);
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

function group(name: string, files: readonly string[]): Group {
  return { title: files.length > 1 ? `${name} (${files.length} files)` : (files[0] ?? name), files };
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
