import type { AgentJob, AgentReply, CrewOptions } from "../crew.ts";
import type { Variables } from "../environment.ts";
import type { Ended, Launch } from "../launch.ts";
import type { Names } from "../variables.ts";

/** One kind of agent program: what it needs, how to start it, and how to read what it said. */
export interface Runner {
  /** The program and its first arguments. */
  command(options: CrewOptions): readonly string[];
  /** What to do if that program is not there. */
  readonly install: string;
  /** What else it lacks, each with the remedy. */
  missing(options: CrewOptions): string[];
  /** The variables that it gets besides the common ones. */
  variables(options: CrewOptions): Names;
  /** Whether a `limit` with this message may pass in seconds, and the program has not retried it. */
  isPassing?(message: string): boolean;
  start(turn: Turn): Promise<Start>;
  /** `ended` is redacted. */
  read(ended: Ended, turn: Turn): Promise<AgentReply>;
}

export interface Turn {
  readonly job: AgentJob;
  readonly model: string | null;
  readonly env: Variables;
  /** An empty folder that only this agent can read and write. It is deleted afterwards. */
  readonly desk: string;
  /** What confines the agent: our sandbox, the one in its CLI, or nothing. */
  readonly sandbox: "ours" | "own" | "none";
}

interface Start extends Pick<Launch, "hopeless"> {
  readonly args: readonly string[];
  readonly env: Variables;
}
