import type { Target } from "../../event-target.ts";

/**
 * Names something to look at, such as a pull request. The worker reads all facts from GitHub, so it is harmless to run
 * a job late or twice, or to merge two jobs with the same key.
 */
export interface Job {
  readonly installation: number;
  readonly repository: string;
  readonly target: Target;
  /** True for a sweep's job. Nobody is waiting for it, so jobs from events go first. */
  readonly background: boolean;
}

/** `pauseMs`: the installation has met a rate limit, and none of its jobs should start for that long. */
export type JobResult = "done" | "failed" | "retry" | { readonly pauseMs: number };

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

export function jobKey({ repository, target }: Job): string {
  switch (target.kind) {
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
