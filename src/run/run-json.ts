import type { Usage } from "./agents/executor.ts";
import type { Refusal } from "./rules/network.ts";
import { declaredKind } from "./rules/work-kind.ts";
import type { RunState, RunTask, RunWave, Spend, Verification, WorkKind } from "./state.ts";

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
  readonly task_kind: WorkKind | null;
  /** An agent said that it did only part of its job. Its entry in `notes` says what is missing. */
  readonly partial: boolean;
  readonly notes: readonly { role: string; task: string; text: string; partial: boolean }[];
  /** Null until the run is complete, and if only exit codes were seen. */
  readonly tests: {
    readonly passed: number;
    readonly fail_to_pass: readonly string[];
    readonly removed: readonly string[];
    readonly failed_before: readonly string[];
    readonly flaky: readonly string[];
  } | null;
  readonly left_out: readonly { path: string; reason: string }[];
  readonly refused_hosts: readonly Refusal[];
  readonly usage: Usage & { readonly roles: Readonly<Record<string, Usage>> };
  /** The models that have no known price, so that `usage.cost_usd` may be too low. Absent if there are none. */
  readonly unpriced_models?: readonly string[];
  readonly legion: {
    readonly enabled: boolean;
    readonly currentWave: string | null;
    readonly fallbackReason?: string;
    readonly waves: Readonly<Record<string, WaveJson>>;
  };
}

export function runJson(state: RunState): RunJson {
  const { waves, tasks, spent, fallbackReason } = state;
  const report = state.verification?.report;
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
    task_kind: state.kind ?? declaredKind(state) ?? null,
    partial: state.notes.some(({ partial }) => partial),
    notes: state.notes.map(({ role, title, text, partial }) => ({ role, task: title, text, partial })),
    tests: report
      ? {
          passed: report.passed,
          fail_to_pass: report.failToPass,
          removed: report.removed,
          failed_before: report.oldFailures,
          flaky: report.flaky,
        }
      : null,
    left_out: state.leftOut.map(({ path, reason }) => ({ path, reason })),
    refused_hosts: (state.refusedHosts ?? []).map(({ host, port, reason }) => ({ host, port, reason })),
    usage: {
      ...usage(spent.total),
      roles: Object.fromEntries(Object.entries(spent.roles).map(([role, spend]) => [role, usage(spend)])),
    },
    ...(state.unpricedModels && { unpriced_models: state.unpricedModels }),
    legion: {
      enabled: fallbackReason === undefined && waves.some((wave) => wave.tasks.length > 1),
      currentWave:
        (waves.find(({ status }) => status === "pending" || status === "failed") ?? waves.at(-1))?.id ?? null,
      ...(fallbackReason !== undefined && { fallbackReason }),
      waves: Object.fromEntries(waves.map((wave) => [wave.id, waveJson(wave)])),
    },
  };
}
