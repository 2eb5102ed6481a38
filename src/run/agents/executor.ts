import type { RunConfig } from "../../config/schema.ts";
import type { Policy } from "../../plan/roster/roles.ts";
import type { Phase } from "../../plan/waves/task.ts";
import type { Refusal } from "../rules/network.ts";

/**
 * Starts a run's processes, apart from git: agents, and the project's setup and verify commands. Both are sandboxed.
 */
export interface Executor {
  /**
   * Runs one turn. An agent's failure is a reply, not a rejection. Afterwards none of its processes is left running.
   */
  agent(turn: Turn): Promise<AgentReply>;
  /** Runs a setup or verify command in a worktree. It sees no credentials. */
  shell(command: string, options: ShellOptions): Promise<ShellResult>;
  /** Hides this process's credentials in a text. What `agent` and `shell` return is already redacted. */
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
  /** Told of each connection that a closed network refuses. */
  readonly onRefusal?: (refusal: Refusal) => void;
}

export interface ProcessOptions {
  /** The worktree in which the process starts. */
  readonly folder: string;
  /** Kills the process and all its children. */
  readonly signal: AbortSignal;
}

export interface ShellOptions extends ProcessOptions {
  /** Folders outside the worktree that this one command may write to. */
  readonly writable?: readonly string[] | undefined;
}

/** What a `command` runner's program reads from the variable `SWARM_TASK`. */
interface SwarmTask {
  readonly role: string;
  readonly persona: string;
  readonly policy: Policy;
  readonly wave: Phase | null;
  readonly title: string;
  readonly files: readonly string[];
  readonly attempt: number;
  /** The full paths of the request's images, outside the worktree. Absent if it has none. */
  readonly images?: readonly string[];
}

/** One call of an agent. */
export interface Turn extends ProcessOptions {
  /** The role's model profile. The config maps it to a runner and a model. */
  readonly profile: string;
  readonly task: SwarmTask;
  readonly prompt: string;
  /** The JSON Schema of the answer. */
  readonly answerSchema: object;
  /** What is left of the budget, for runners that can stop themselves. */
  readonly left: Usage;
  readonly account?: Account;
}

/** Where the model proxy books a turn's requests as they happen. Agents that work at once share its budget. */
export interface Account {
  charge(charge: Charge): void;
  /** The sentence that says which budget is spent, if one is. */
  exhausted(): string | undefined;
  /** The proxy refused a request that had this in it. */
  refused(what: string): void;
}

/** What one request to a model cost. */
export interface Charge extends Usage {
  /** The model's name, if it has no known price. The cost is then zero. */
  readonly unpricedModel?: string | undefined;
}

export interface Usage {
  readonly tokens: number;
  readonly cost_usd: number;
}

/**
 * Why a turn gave no answer:
 * - `format`: the agent ended without a JSON answer
 * - `overflow`: the prompt or the conversation outgrew the model's context
 * - `killed`: the turn's abort signal fired
 * - `budget`: the model proxy stopped it, or it stopped itself, because the budget was spent
 * - `credentials`: the provider refused the key or the model; no retry can help
 * - `busy`: the provider is overloaded, or a per-minute limit is reached; a short wait can help
 * - `limit`: a subscription's usage limit, or a daily or monthly one; a later resume can help
 * - `credit`: the account is empty; only a payment can help
 * - `crash`: anything else
 */
export type TurnErrorKind =
  "format" | "overflow" | "killed" | "budget" | "credentials" | "busy" | "limit" | "credit" | "crash";

/** `answer` is parsed JSON that has not been validated. `usage` is what was spent, even if the turn failed. */
export type AgentReply = { readonly usage: Usage } & (
  | { readonly answer: unknown }
  | { readonly fault: TurnErrorKind; readonly message: string; readonly retryAfterSeconds?: number }
);

export interface ShellResult {
  /** Null if it was killed. */
  readonly exitCode: number | null;
  /** Standard output and error together, without colours. Long output keeps only its start and its end. */
  readonly output: string;
}
