import { isDeepStrictEqual } from "node:util";
import { renderCheck } from "../gate/render.ts";
import { verdict } from "../gate/verdict.ts";
import { type Check, type PostedCheck, postCheck } from "../github/check.ts";
import { HeadMoved } from "../github/diffs.ts";
import { GitHubError } from "../github/retry.ts";
import type { Oid } from "../primitives.ts";
import type { HandlerContext } from "./context.ts";

const MAX_ROUNDS = 6;
const WITHDRAWN = "Swarmgate could not read the facts; comment `/swarm recheck` to try again";

/** Makes a write, unless the last one for `slot` had the same `inputs`. `write` says whether it had anything to do. */
export type Write = (slot: string, inputs: unknown, write: () => Promise<boolean>) => Promise<void>;

/**
 * Repeats read, decide, write until a round has nothing to write. A write may rest on facts that changed meanwhile, or
 * land on top of a faster evaluation's, so whoever writes reads again. That makes the last word current with no lock.
 */
export async function reconcile<T>(round: (write: Write) => Promise<T>): Promise<T> {
  // GitHub's reads can lag behind a write. Seeing just what we saw before is no reason to write it twice.
  const lastInputs = new Map<string, unknown>();
  for (let count = 0; count < MAX_ROUNDS; count++) {
    let wrote = false;
    try {
      const result = await round(async (slot, inputs, write) => {
        if (isDeepStrictEqual(lastInputs.get(slot), inputs)) return;
        lastInputs.set(slot, inputs);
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
 * What a check's write rests on. Once the state is right, its details are corrected just once: if GitHub gave them back
 * in another form than they were sent, each write would call for the next, and no check could ever pass.
 */
export function checkInputs(check: Check, posted: PostedCheck | null): unknown[] {
  return [check, posted?.state === check.state ? posted.state : posted];
}

/** After an error nothing is known, so no earlier green may stand. If this write fails too, the sweep comes back to it. */
export async function resetToPending(
  { repo, checkMode: voice }: HandlerContext,
  commit: Oid,
  error: unknown,
  posted: PostedCheck | null = null,
): Promise<void> {
  const doubt = verdict("pending", WITHDRAWN, {
    notes: [
      error instanceof GitHubError ? error.message : "Swarmgate met an error of its own. Its log has the details.",
    ],
  });
  await Promise.allSettled([postCheck(repo, voice, commit, renderCheck(doubt), posted)]);
}

export function wasResetToPending({ title }: PostedCheck): boolean {
  return title === renderCheck(verdict("pending", WITHDRAWN)).title;
}
