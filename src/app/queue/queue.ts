import type { Target } from "../../event-target.ts";

/**
 * Names something to look at, such as a pull request. The worker reads all facts from GitHub, so it is harmless to run
 * a job late or twice, or to merge two jobs with the same key.
 */
export type Job = RepositoryJob | InstallationJob;

export interface RepositoryJob {
  readonly installation: number;
  readonly repository: string;
  readonly target: Target;
  /** True for a sweep's job. Nobody is waiting for it, so jobs from events go first. */
  readonly background: boolean;
}

/** Lists an installation's repositories, and queues a sweep of each. */
interface InstallationJob {
  readonly installation: number;
  readonly repository?: undefined;
  readonly target: { readonly kind: "installation" };
  readonly background: true;
}

export function installationSweep(installation: number): Job {
  return { installation, target: { kind: "installation" }, background: true };
}

/**
 * The job has met a rate limit, and runs again after this time. That does not count as a retry. `pauseMs` holds back
 * all of its installation's jobs, and `delayMs` only this one.
 */
export type Wait = { readonly pauseMs: number } | { readonly delayMs: number };

export type JobResult = "done" | "failed" | "retry" | Wait;

export interface QueueOptions {
  /** Never rejects. */
  readonly work: (job: Job) => Promise<JobResult>;
  /** The wait before each retry. */
  readonly retryDelaysMs: readonly number[];
}

/** Jobs with the same key never run at once, and waiting ones are merged. Installations are served in rotation. */
export interface Queue {
  add(job: Job): Promise<void>;
  /** True for just one caller in each period, across replicas. */
  claim(name: string, periodMs: number): Promise<boolean>;
  /** Rejects if the queue cannot be reached. */
  size(): Promise<{ waiting: number; active: number }>;
  /** Finishes the running jobs, and any waiting ones that would be lost otherwise. */
  close(): Promise<void>;
}

/** How many jobs one process runs at once. Each makes a few requests at a time, well under GitHub's limit of 100. */
export const CONCURRENCY = 16;

/**
 * Whether a process may start one more job of an installation. It may while that installation holds fewer places than
 * are free. So one with slow jobs fills at most 8 of the 16, a second 4 more, and it takes five to fill them all.
 */
export function hasRoom(runningOfInstallation: number, runningInAll: number): boolean {
  return runningOfInstallation < CONCURRENCY - runningInAll;
}

export function jobKey({ installation, repository, target }: Job): string {
  switch (target.kind) {
    case "installation":
      return `installation ${installation}`;
    case "pull":
    case "issue":
    case "comment":
      return `${repository} ${target.kind} ${target.number}`;
    case "branch":
    case "commit":
      return `${repository} commit ${target.head}`;
    case "queue":
      return `${repository} queue ${target.branch}`;
    case "sweep":
      return `${repository} sweep`;
  }
}
