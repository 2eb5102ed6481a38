import { InputError } from "../../text/input-error.ts";
import { checkTasks } from "./check-tasks.ts";
import { filesOf, schedule } from "./schedule.ts";
import { PHASE_OF, PHASES, type Phase, type Task } from "./task.ts";

export type { Task } from "./task.ts";

const MAX_AGENTS = 5;

export interface Wave {
  /** The phase, numbered where it was split: `T`, or `T1` and `T2`. */
  readonly id: string;
  readonly phase: Phase;
  readonly tasks: Task[];
}

export interface WavePlan {
  readonly waves: Wave[];
  /** Why one agent does the work, a task to a wave; null if agents work side by side. */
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
  const tooSmall = whyTooSmall(tasks);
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

function whyTooSmall(tasks: readonly Task[]): string | undefined {
  if (tasks.length <= 2) return ["no tasks", "one task", "only two tasks"][tasks.length];
  if (tasks.some(({ files }) => files.length === 0)) return undefined;
  const { size } = new Set(tasks.flatMap(filesOf));
  if (size === 1) return "all the work is in one file";
  return size === 2 ? "all the work is in two files" : undefined;
}
