import type { Variables } from "../environment.ts";
import type { AgentReply, ExecutorOptions, Turn } from "../executor.ts";
import type { Launch, ProcessResult } from "../launch.ts";
import type { Names } from "../variables.ts";

/** One kind of agent program: what it needs, how to start it, and how to read what it said. */
export interface Runner {
  /** The program and its first arguments. */
  command(options: ExecutorOptions): readonly string[];
  /** What to do if that program is not there. */
  readonly install: string;
  /** What else it lacks, each with the remedy. */
  missing(options: ExecutorOptions): string[];
  /** The variables that it gets besides the common ones. */
  variables(options: ExecutorOptions): Names;
  /** Whether a `limit` with this message may pass in seconds, and the program has not retried it. */
  isPassing?(message: string): boolean;
  start(context: TurnContext): Promise<StartOptions>;
  /** `ended` is redacted. */
  read(ended: ProcessResult, context: TurnContext): Promise<AgentReply>;
}

export interface TurnContext {
  readonly turn: Turn;
  readonly model: string | null;
  readonly env: Variables;
  /** An empty folder that only this agent can read and write. It is deleted afterwards. */
  readonly tempDir: string;
  /** What confines the agent: our sandbox, the one in its CLI, or nothing. */
  readonly sandbox: "ours" | "own" | "none";
}

interface StartOptions extends Pick<Launch, "shouldAbort"> {
  readonly args: readonly string[];
  readonly env: Variables;
}
