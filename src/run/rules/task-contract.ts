import { posix } from "node:path";
import { globMatcher } from "../../config/globs.ts";
import { PHASE_OF, PHASES, type Task } from "../../plan/waves/task.ts";
import { planWaves } from "../../plan/waves/waves.ts";
import { catchInputError } from "../../text/input-error.ts";
import type { RunTask, Story } from "../state.ts";

export const MAX_TASKS = 30;
export const MAX_STORIES = 12;
const MAX_FILES = 50;
const MAX_PLAN_CHARACTERS = 60_000;

type PlannedTask = Task & Pick<RunTask, "interfaces" | "pattern">;

/** Why a planner's tasks are refused, in words for the planner. */
export function planRefusal(
  tasks: readonly PlannedTask[],
  protectedPaths: readonly string[],
  isTest: (path: string) => boolean,
): string | undefined {
  if (tasks.length > MAX_TASKS) return `The plan has ${tasks.length} tasks and the limit is ${MAX_TASKS}. Merge some.`;
  if (JSON.stringify(tasks).length > MAX_PLAN_CHARACTERS) return `The plan is past ${MAX_PLAN_CHARACTERS} characters.`;
  if (tasks.every(({ kind }) => kind === "test") && !tasks.some(({ files }) => files.length > 0)) {
    return "The plan has no task that builds anything.";
  }
  const isProtected = globMatcher(protectedPaths);
  for (const { id, kind, files } of tasks) {
    if (files.length > MAX_FILES) return `Task ${id} names more than ${MAX_FILES} files. Name their folder.`;
    for (const file of files.map(cleanPath)) {
      const names = `Task ${id} names ${file}`;
      if (/^(?:\/|~|[a-z]:|\.\.(?:\/|$))|(?:^|\/)\.git(?:\/|$)|\p{Cc}/iu.test(file)) {
        return `${names}, which is outside the repository. Give paths from its root.`;
      }
      if (file.includes("*") || file === ".") return `${names}. Name files or folders, not patterns.`;
      if (isProtected(file))
        return `${names}, a protected path (\`run.protected_paths\`) that no agent may change. Plan without it.`;
      if (kind !== "test" && files.every((path) => isTest(path))) {
        return `${names}, a test. Only tasks of kind "test" may change tests.`;
      }
    }
  }
  return orderProblem(tasks);
}

export function storiesRefusal(stories: readonly Story[]): string | undefined {
  if (stories.length === 0 || stories.length > MAX_STORIES) return `Write between 1 and ${MAX_STORIES} stories.`;
  const odd = stories.find(({ id }) => !/^[\w.-]{1,20}$/.test(id));
  if (odd) return "A story's id is up to 20 letters, digits, dots and hyphens, such as S1.";
  return orderProblem(stories.map((story) => ({ ...story, kind: "logic", files: [] })));
}

function orderProblem(tasks: readonly Task[]): string | undefined {
  const order = catchInputError(() => planWaves(tasks));
  return order.ok ? undefined : order.problems[0]?.message;
}

export function cleanPath(file: string): string {
  return posix.normalize(file.trim().replaceAll("\\", "/")).replace(/(?<=.)\/$/, "");
}

/** A story's ids are made unique among all stories. */
export function toRunTask(task: PlannedTask, whole: boolean, story?: string): RunTask {
  const unique = (id: string): string => (story === undefined ? id : `${story}/${id}`);
  return {
    ...task,
    id: unique(task.id),
    files: task.files.map(cleanPath),
    depends_on: task.depends_on.map(unique),
    acceptance: [...task.acceptance],
    ...(story !== undefined && { story }),
    whole,
    status: "pending",
    changed: [],
    tests: [],
  };
}

/** Tests and then the code, by one agent each, over any file. */
export function wholeTasks(title: string, acceptance: readonly string[], story?: string): RunTask[] {
  const common = { title, files: [], acceptance, interfaces: "", pattern: "" };
  return [
    toRunTask({ ...common, id: "tests", kind: "test", depends_on: [] }, true, story),
    toRunTask({ ...common, id: "code", kind: "logic", depends_on: ["tests"] }, true, story),
  ];
}

/** Makes each story's tasks wait for the stories that it builds on, as far as the order of waves allows. */
export function linkStories(tasks: readonly RunTask[], stories: readonly Story[]): RunTask[] {
  const rank = ({ kind }: RunTask): number => PHASES.indexOf(PHASE_OF[kind]);
  return tasks.map((task) => {
    const earlier = stories.find(({ id }) => id === task.story)?.depends_on ?? [];
    const needs = tasks.filter((other) => earlier.includes(other.story ?? "") && other.kind !== "test");
    const ids = needs.filter((other) => rank(other) <= rank(task)).map(({ id }) => id);
    return { ...task, depends_on: [...task.depends_on, ...ids] };
  });
}
