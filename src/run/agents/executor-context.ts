import type { Executor, ExecutorOptions } from "./executor.ts";
import type { Sandbox } from "./sandbox/bubblewrap.ts";

/** What `createExecutor` prepares once, for every agent and shell command of a run. */
export interface ExecutorContext {
  readonly options: ExecutorOptions;
  readonly confine: Sandbox;
  readonly redact: Executor["redact"];
}
