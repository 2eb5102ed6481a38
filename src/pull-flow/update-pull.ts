import type { Verdict } from "../gate/verdict.ts";
import { readHeadAndMerged } from "../github/open-pulls.ts";
import { readSnapshot, type Snapshot } from "../github/snapshot.ts";
import type { Plan } from "../plan/plan.ts";
import type { Oid } from "../primitives.ts";
import type { HandlerContext } from "./context.ts";
import type { Reported } from "./open-pull.ts";
import { reconcile, resetToPending, type Write } from "./reconcile.ts";

export interface PullResult {
  readonly number: number;
  readonly verdict: Verdict;
  readonly plan: Plan | undefined;
}

interface PullUpdate {
  readonly snapshot: Snapshot;
  /** Null for a pull request that is no longer open. */
  readonly result: PullResult | null;
  readonly commentError?: unknown;
}

/**
 * Brings a pull request's check and comment up to date. The Action starts afresh for each event, so it loads only the
 * code that the pull request's state calls for.
 * @param eventHead where to withdraw a green if GitHub does not even tell the head.
 */
export async function updatePull(context: HandlerContext, number: number, eventHead?: Oid): Promise<PullUpdate> {
  const { repo, checkMode: voice } = context;
  let latest: Snapshot | undefined;
  let reported: Reported | undefined;

  const round = async (write: Write): Promise<PullUpdate> => {
    const snapshot = await readSnapshot(repo, voice, number);
    latest = snapshot;
    if (snapshot.pullState.state !== "OPEN") {
      await (await import("./pull-ended.ts")).reportEnd(context, snapshot, write);
      return { snapshot, result: null };
    }
    reported = await (await import("./open-pull.ts")).reportOpen(context, snapshot, write, reported);
    const { verdict, plan, commentError } = reported;
    return { snapshot, result: { number, verdict, plan }, commentError };
  };

  try {
    return await reconcile(round);
  } catch (error) {
    const { head, merged } = await readHeadAndMerged(repo, number).catch(() => ({
      head: latest?.pullState.pull.head ?? eventHead,
      merged: latest?.pullState.state === "MERGED",
    }));
    // A merged pull request that lost its green would look as if it had bypassed the gate.
    if (head !== undefined && !merged) await resetToPending(context, head, error);
    throw error;
  } finally {
    if (latest?.pullState.queued)
      await (await import("./merge-group.ts")).updateQueue(context, latest.pullState.pull.base);
  }
}
