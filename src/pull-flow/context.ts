import type { CheckMode } from "../github/check.ts";
import type { Repo } from "../github/repo.ts";

/** What a host gives the handlers. */
export interface HandlerContext {
  readonly repo: Repo;
  readonly checkMode: CheckMode;
  /** A host with a queue gives each further pull request that turns up a turn of its own. */
  readonly defer?: (pull: number) => Promise<void>;
}
