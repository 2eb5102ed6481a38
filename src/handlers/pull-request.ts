import type { Oid } from "../gate/facts.ts";
import type { Verdict } from "../gate/verdict.ts";
import { standingOf } from "../github/open-pulls.ts";
import { readSnapshot, type Snapshot } from "../github/snapshot.ts";
import type { Plan } from "../plan/plan.ts";
import type { Context } from "./context.ts";
import { untilCurrent, type Write, withdraw } from "./last-word.ts";
import type { Reported } from "./open-pull.ts";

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
export async function updatePull(context: Context, number: number, eventHead?: Oid): Promise<PullUpdate> {
  const { repo, voice } = context;
  let latest: Snapshot | undefined;
  let reported: Reported | undefined;

  const round = async (write: Write): Promise<PullUpdate> => {
    const snapshot = await readSnapshot(repo, voice, number);
    latest = snapshot;
    if (snapshot.subject.state !== "OPEN") {
      await (await import("./pull-ended.ts")).reportEnd(context, snapshot, write);
      return { snapshot, result: null };
    }
    reported = await (await import("./open-pull.ts")).reportOpen(context, snapshot, write, reported);
    const { verdict, plan, commentError } = reported;
    return { snapshot, result: { number, verdict, plan }, commentError };
  };

  try {
    return await untilCurrent(round);
  } catch (error) {
    const { head, merged } = await standingOf(repo, number).catch(() => ({
      head: latest?.subject.pull.head ?? eventHead,
      merged: latest?.subject.state === "MERGED",
    }));
    // A merged pull request that lost its green would look as if it had bypassed the gate.
    if (head !== undefined && !merged) await withdraw(context, head, error);
    throw error;
  } finally {
    if (latest?.subject.queued) await (await import("./merge-group.ts")).updateQueue(context, latest.subject.pull.base);
  }
}
