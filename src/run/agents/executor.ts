import type { RunConfig } from "../../config/schema.ts";
import type { Policy } from "../../plan/roster/roles.ts";
import type { Phase } from "../../plan/waves/task.ts";

/** All that a run starts apart from git: agents, and the project's own commands. Both are confined. */
export interface Executor {
  /** Never rejects for an agent's failure. When it resolves, none of the agent's processes is left. */
  agent(job: Turn): Promise<AgentReply>;
  /** Runs a setup or verify command in a worktree. It sees no credentials. */
  shell(command: string, place: ProcessOptions): Promise<ShellResult>;
  /** The text without the credentials that this process holds. `agent` and `shell` have applied it to what they return. */
  redact(text: string): string;
}

export interface ExecutorOptions {
  readonly config: RunConfig;
  /** The model profiles that the run may use. */
  readonly profiles: readonly string[];
  /** The user's environment. */
  readonly env: NodeJS.ProcessEnv;
  /** The user's own checkout, which nothing may write to. */
  readonly checkout: string;
  /** The run's own git directory, which worktrees point to. Readable, never writable. */
  readonly gitDir: string;
  /** An empty folder for homes and caches. It is deleted when the process is done with the run. */
  readonly scratch: string;
}

export interface ProcessOptions {
  /** A worktree. */
  readonly folder: string;
  /** Kills the process and all its children. */
  readonly signal: AbortSignal;
}

/** `SWARM_TASK`. */
interface SwarmTask {
  readonly role: string;
  readonly persona: string;
  readonly policy: Policy;
  readonly wave: Phase | null;
  readonly title: string;
  readonly files: readonly string[];
  readonly attempt: number;
}

export interface Turn extends ProcessOptions {
  /** Chooses the runner, and the `model` that joins `task`. */
  readonly profile: string;
  readonly task: SwarmTask;
  readonly prompt: string;
  /** The JSON Schema of the answer. Every key is required and no other is allowed, as strict model APIs ask. */
  readonly answerSchema: object;
  /** What is left of the budget, for runners that can stop themselves. */
  readonly left: Usage;
}

export interface Usage {
  readonly tokens: number;
  readonly cost_usd: number;
}

/**
 * - `format`: it ended without a JSON answer
 * - `overflow`: the prompt or the conversation outgrew the model's context
 * - `killed`: the job's signal fired
 * - `budget`: it stopped itself at `left`
 * - `credentials`: the provider refused the key or the model; no retry can help
 * - `limit`: the provider's rate or usage limit; a later resume can help
 * - `crash`: anything else
 */
export type Fault = "format" | "overflow" | "killed" | "budget" | "credentials" | "limit" | "crash";

/** `answer` is parsed JSON that nobody has checked yet. `usage` is what was spent, whatever the outcome. */
export type AgentReply = { readonly usage: Usage } & (
  | { readonly answer: unknown }
  | { readonly fault: Fault; readonly message: string }
);

export interface ShellResult {
  /** Null if it was killed. */
  readonly exitCode: number | null;
  /** Standard output and error together, without colours. Of a long one, the start and the end. */
  readonly output: string;
}
