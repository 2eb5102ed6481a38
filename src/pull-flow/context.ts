import type { CheckMode } from "../github/check.ts";
import type { Repo } from "../github/repo.ts";

/** What the App or the Action passes to `handleEvent`. */
export interface HandlerContext {
  readonly repo: Repo;
  readonly checkMode: CheckMode;
  /** Queues a job for a pull request. The App sets this, so that an event that affects many gets one job for each. */
  readonly defer?: (pull: number) => Promise<void>;
}
