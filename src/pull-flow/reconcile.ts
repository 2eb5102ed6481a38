import { isDeepStrictEqual } from "node:util";
import { renderCheck } from "../gate/render.ts";
import { verdict } from "../gate/verdict.ts";
import { type Check, type PostedCheck, postCheck } from "../github/check.ts";
import { HeadMoved } from "../github/diffs.ts";
import { explainRefusal } from "../github/refusals.ts";
import { GitHubError } from "../github/retry.ts";
import type { Oid } from "../primitives.ts";
import type { HandlerContext } from "./context.ts";

const MAX_ROUNDS = 6;
/** `wasResetToPending` recognises checks by this title, including those that an earlier release posted. */
const RESET_TITLE = "Swarmgate could not read the facts; comment `/swarm recheck` to try again";

/**
 * Calls `write`, unless the previous call for the same `key` (such as "check") had the same `inputs`. `write` returns
 * whether it changed anything on GitHub.
 */
export type WriteOnce = (key: string, inputs: unknown, write: () => Promise<boolean>) => Promise<void>;

/**
 * Repeats read, decide, write until a round has nothing to write. Say one handler reads Bob's approval, a second posts
 * pending for its dismissal, and only then the first posts green. Because every write is followed by another read, the
 * first handler sees the dismissal and corrects itself. So the check ends up right without a lock.
 */
export async function reconcile<T>(round: (write: WriteOnce) => Promise<T>): Promise<T> {
  // GitHub's reads can lag behind a write. If a round reads the same as the one before, its write is not repeated.
  const lastInputs = new Map<string, unknown>();
  for (let count = 0; count < MAX_ROUNDS; count++) {
    let wrote = false;
    try {
      const result = await round(async (key, inputs, write) => {
        if (isDeepStrictEqual(lastInputs.get(key), inputs)) return;
        lastInputs.set(key, inputs);
        wrote = (await write()) || wrote;
      });
      if (!wrote) return result;
    } catch (error) {
      if (!(error instanceof HeadMoved)) throw error;
    }
  }
  throw new GitHubError("The pull request kept changing while it was being judged.");
}

/**
 * The `inputs` for writing a check. Once the posted state is right, the posted text is left out, so that it is rewritten
 * at most once. Otherwise, if GitHub altered the text that it stores, every round would write again and end in an error.
 */
export function checkInputs(check: Check, posted: PostedCheck | null): unknown[] {
  return [check, posted?.state === check.state ? posted.state : posted];
}

/** The gate fails closed: after an error, an earlier green must not remain. If this write fails too, the sweep retries. */
export async function resetToPending(
  { repo, checkMode }: HandlerContext,
  commit: Oid,
  error: unknown,
  posted: PostedCheck | null = null,
): Promise<void> {
  const pending = verdict("pending", RESET_TITLE, {
    notes: [
      error instanceof GitHubError
        ? explainRefusal(error)
        : "Swarmgate met an error of its own. Its log has the details.",
    ],
  });
  await Promise.allSettled([postCheck(repo, checkMode, commit, renderCheck(pending), posted)]);
}

export function wasResetToPending({ title }: PostedCheck): boolean {
  return title === renderCheck(verdict("pending", RESET_TITLE)).title;
}
