import type { RunConfig } from "../../../config/schema.ts";
import type { AgentReply, ExecutorOptions, Turn } from "../executor.ts";
import type { ProcessResult, ProcessSpec } from "../run-process.ts";
import type { VariableNames, Variables } from "../variables.ts";

/** The adapter for one agent CLI: what it needs, how to start it, and how to read its output. */
export interface Runner {
  /** What the run workflow installs, at the version that the tests use. Null if the user supplies the program. */
  readonly npmPackage: NpmPackage | null;
  /** What the user is told to do if the program cannot be found. */
  readonly installHint: string;
  readonly credentials: Credentials;
  /** Those of `credentials.secrets` that serve this model, if not all do. */
  secretsFor?(model: string | null): readonly string[];
  /**
   * Whether it may review a fork's pull request. It is safe only if nothing in the fork, neither a file nor a prompt
   * injection, can make a read-only agent run the fork's code, since that code could read the model's key.
   */
  forkSafety(config: RunConfig): ForkSafety;
  /** The program and its first arguments. */
  command(options: ExecutorOptions): readonly string[];
  /** A message for each credential that it needs and the environment lacks, saying what to set. */
  credentialProblems(options: ExecutorOptions): string[];
  /**
   * The variables that its process gets besides the common ones.
   * @param allCredentials those of every runner, for a program that may use any model provider.
   */
  variables(options: ExecutorOptions, allCredentials: VariableNames): VariableNames;
  /**
   * The model APIs that it calls through Swarmgate's proxy. For each, `TurnContext.env` then has a placeholder in place of
   * the key, and the proxy's address as the base URL. Empty if it must hold its own credentials.
   */
  modelApis(options: Pick<ExecutorOptions, "config" | "env">): readonly ModelApiName[];
  /** Whether a crash with this message was caused by an attached image, such as one that is damaged or too large. */
  refusedImage?(message: string): boolean;
  /**
   * Writes any files that the turn needs, and returns the rest of the command line and environment.
   * @throws InputError if the agent must not start in this worktree.
   */
  prepareTurn(context: TurnContext): Promise<PreparedTurn>;
  /** Known secrets have already been redacted from `result`. */
  readReply(result: ProcessResult, context: TurnContext): Promise<AgentReply>;
}

export interface NpmPackage {
  readonly name: string;
  readonly version: string;
  /** Its program is put in place by an install script. */
  readonly needsInstallScript?: boolean;
}

export type ModelApiName = "anthropic" | "openai" | "gemini";

/** Names of environment variables. Setup and verify commands see none of `secrets`, `variables` and `files`. */
interface Credentials {
  /** Any one of these signs it in. `init` suggests the first, and workflows/swarm-run.yml must pass that one. */
  readonly secrets: readonly string[];
  /** Any one of these makes it sign in through a cloud provider instead, which `doctor` cannot check. */
  readonly cloudSwitches: readonly string[];
  /** The other variables that it may sign in with, such as a gateway's URL or a cloud's keys. */
  readonly variables: VariableNames;
  /** The variables that hold the path of a credential file. The sandbox lets the agent read that file. */
  readonly files: VariableNames;
}

/** `reason` is shown to the person who set the label. */
type ForkSafety = { readonly safe: true } | { readonly safe: false; readonly reason: string };

export interface TurnContext {
  readonly turn: Turn;
  /** The images to send to the model together with the prompt. */
  readonly attachments: readonly string[];
  readonly model: string | null;
  readonly env: Variables;
  /** An empty folder that only this agent can read and write. It is deleted afterwards. */
  readonly tempDir: string;
  /** What confines the agent: Swarmgate's bubblewrap sandbox, the agent CLI's own sandbox, or nothing. */
  readonly sandbox: "bubblewrap" | "cli" | "none";
}

interface PreparedTurn extends Pick<ProcessSpec, "shouldAbort" | "readLine"> {
  /** Its standard input, if that is not the bare prompt. */
  readonly input?: ProcessSpec["input"];
  readonly args: readonly string[];
  readonly env: Variables;
}
