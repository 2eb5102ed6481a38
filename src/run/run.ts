import type { Commands } from "../config/detect-commands.ts";
import type { Config } from "../config/schema.ts";
import type { Recipe } from "../plan/roster/recipe.ts";
import type { Roster } from "../plan/roster/roster.ts";
import type { Executor } from "./agents/executor.ts";
import type { Runner } from "./agents/runners/runner.ts";
import type { Throttle } from "./agents/throttle.ts";
import type { RunState, STOPS } from "./state.ts";
import type { CommandResult, Verifier } from "./verifier.ts";
import type { RunRepository } from "./workspace/run-repository.ts";
import type { Worktrees } from "./workspace/worktrees.ts";

/** A run at work: its state, which the steps change in place, and what they work with. */
export interface Run {
  readonly state: RunState;
  readonly config: Config;
  readonly roster: Roster;
  /** The user's environment. Agents and commands get only parts of it. */
  readonly env: NodeJS.ProcessEnv;
  /** The current one, with the config's overrides. */
  readonly recipe: Recipe;
  readonly executor: Executor;
  /** One for each runner that has been used, since one provider may be busy while another is not. */
  readonly throttles: Map<Runner, Throttle>;
  /** The agents that are at work, or wait for their provider. */
  readonly agents: Set<ActiveAgent>;
  /** The full paths of the request's images. */
  readonly images: readonly string[];
  readonly repository: RunRepository;
  readonly worktrees: Worktrees;
  readonly verifier: Verifier;
  /** Where the run is saved. */
  readonly folder: string;
  /** Whether a path is a test, its data or its helper. Product code may lie in a folder with a test's name. */
  readonly isTest: (path: string) => boolean;
  /** The commands that a commit's manifests and lockfiles call for. */
  readonly detectCommands: (commit: string) => Promise<Commands>;
  /** The suite on the run's first commit. Undefined if there is no test command. */
  readonly startResults: () => Promise<CommandResult | undefined>;
  /** The files of each tester's draft, by its commit, so that verification knows them before they are accepted. */
  readonly testerAtWork: Map<string, readonly string[]>;
  readonly progress: Progress;
  /** Fires, with a Stop as its reason, when all work must end at once. */
  readonly signal: AbortSignal;
  /** Once set, no agent starts; those at work may finish. */
  stopping?: Stop;
  /** Runs work that moves the head, one piece at a time. */
  readonly exclusively: <T>(work: () => Promise<T>) => Promise<T>;
  /** Synchronous, so that what is saved is always a state that the steps left whole. */
  save(): void;
}

export interface ActiveAgent {
  readonly role: string;
  readonly isInWave: boolean;
  isWaiting: boolean;
}

/** Texts may quote agents and tasks, so they are untrusted. */
export interface Progress {
  note(text: string): void;
  /** Returns the function that reports its end. */
  begin(activity: string): (outcome: string) => void;
  /** Replaces the line that says where the run stands. */
  status?(text: string): void;
  /** The same, where only the spend has changed. A log need not print each of these. */
  spend?(text: string): void;
}

/** Ends a run short of completion. The work is kept, and the run can be resumed. */
export class Stop extends Error {
  readonly status: (typeof STOPS)[number];

  constructor(status: Stop["status"], reason: string) {
    super(reason);
    this.name = "Stop";
    this.status = status;
  }
}

/** Shows the work as an activity, and ends that however the work ends. */
export async function withProgress<T>(
  { progress }: Pick<Run, "progress">,
  activity: string,
  work: () => Promise<T>,
  faultOf: (result: T) => string | undefined = () => undefined,
): Promise<T> {
  const end = progress.begin(activity);
  let outcome = "stopped";
  try {
    const result = await work();
    outcome = faultOf(result) ?? "done";
    return result;
  } finally {
    end(outcome);
  }
}

export function addRemark(run: Run, text: string): void {
  if (run.state.remarks.includes(text)) return;
  run.state.remarks.push(text);
  run.progress.note(text);
}
