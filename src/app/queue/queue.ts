import type { Target } from "../../event-target.ts";

/** Something to look at. It holds no facts, so doing it late, twice or in place of an equal one is harmless. */
export interface Job {
  readonly installation: number;
  readonly repository: string;
  readonly target: Target;
  /** From a sweep, so that nobody is waiting for it. */
  readonly background: boolean;
}

/** `pauseMs`: the installation has met a rate limit, and none of its jobs should start for that long. */
export type Ending = "done" | "failed" | "retry" | { readonly pauseMs: number };

export interface QueueOptions {
  /** Never rejects. */
  readonly work: (job: Job) => Promise<Ending>;
  /** The wait before each retry. */
  readonly retryDelaysMs: readonly number[];
}

/** Jobs with one key never run at once, and those that wait are merged. Installations take turns. */
export interface Queue {
  add(job: Job): Promise<void>;
  /** True for just one caller in each period, across replicas. */
  claim(name: string, periodMs: number): Promise<boolean>;
  /** Rejects if the queue cannot be reached. */
  size(): Promise<{ waiting: number; active: number }>;
  /** Finishes what would be lost otherwise, and starts nothing more. */
  close(): Promise<void>;
}

/** Jobs at once, in one process. Each makes a few requests at a time, well under GitHub's limit of 100. */
export const CONCURRENCY = 16;

export function keyOf({ repository, target }: Job): string {
  switch (target.kind) {
    case "pull":
    case "issue":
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
