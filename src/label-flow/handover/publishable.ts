import type { Config } from "../../config/schema.ts";
import type { Repo } from "../../github/repo.ts";
import type { Thread } from "../../github/thread.ts";
import type { RunRequest } from "../rules/run-request.ts";

export async function unpublishableReason(
  _repo: Repo,
  _request: Pick<RunRequest, "kind" | "number" | "branch" | "baseBranch" | "start">,
  _thread: Thread,
  _config: Config,
): Promise<string | undefined> {
  return undefined;
}
