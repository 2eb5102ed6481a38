import type { Usage } from "./agents/executor.ts";
import type { RunState, RunTask, RunWave, Spend, Verification } from "./state.ts";

interface WaveJson {
  readonly status: RunWave["status"];
  readonly agents: readonly { task: string; files: readonly string[]; status: RunTask["status"] }[];
  readonly verification: Pick<Verification, "typeCheck" | "tests" | "timestamp"> | null;
}

/** The public form of a run. Its keys are kept for good, so each is listed by name. */
interface RunJson {
  readonly run_id: string;
  readonly status: RunState["status"];
  readonly reason?: string;
  readonly recipe: string;
  readonly branch: string | null;
  readonly usage: Usage & { readonly roles: Readonly<Record<string, Usage>> };
  readonly legion: {
    readonly enabled: boolean;
    readonly currentWave: string | null;
    readonly fallbackReason?: string;
    readonly waves: Readonly<Record<string, WaveJson>>;
  };
}

export function runJson(state: RunState): RunJson {
  const { waves, tasks, spent, fallbackReason } = state;
  const usage = ({ tokens, cost_usd }: Spend): Usage => ({ tokens, cost_usd: Number(cost_usd.toFixed(6)) });
  const waveJson = ({ status, tasks: ids, verification }: RunWave): WaveJson => ({
    status,
    agents: tasks
      .filter(({ id }) => ids.includes(id))
      .map((task) => ({
        task: task.title,
        files: task.status === "completed" ? task.changed : task.files,
        status: task.status,
      })),
    verification: verification
      ? { typeCheck: verification.typeCheck, tests: verification.tests, timestamp: verification.timestamp }
      : null,
  });
  return {
    run_id: state.id,
    status: state.status,
    ...(state.reason !== undefined && { reason: state.reason }),
    recipe: state.recipe,
    branch: state.head === state.start ? null : state.branch,
    usage: {
      ...usage(spent.total),
      roles: Object.fromEntries(Object.entries(spent.roles).map(([role, spend]) => [role, usage(spend)])),
    },
    legion: {
      enabled: fallbackReason === undefined && waves.some((wave) => wave.tasks.length > 1),
      currentWave:
        (waves.find(({ status }) => status === "pending" || status === "failed") ?? waves.at(-1))?.id ?? null,
      ...(fallbackReason !== undefined && { fallbackReason }),
      waves: Object.fromEntries(waves.map((wave) => [wave.id, waveJson(wave)])),
    },
  };
}
