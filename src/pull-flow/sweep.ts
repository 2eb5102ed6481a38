import type { PullSummary } from "../github/open-pulls.ts";
import type { Time } from "../primitives.ts";

/** At about five requests each, a sweep stays within a quarter of `GITHUB_TOKEN`'s 1,000 an hour. */
const MAX_PULLS = 40;
/** If a pull request was updated after its check and within this time, the sweep assumes that the event may be lost. */
const RECENT_MS = 24 * 3600_000;

/**
 * The open pull requests whose check a lost event may have left wrong, most urgent first. Most are skipped: with no
 * review, a pending check is right whatever event was lost.
 * @param random gives numbers from 0 to 1. It breaks ties, so that no pull request starves when there are too many.
 */
export function pullsToSweep(pulls: readonly PullSummary[], now: Time, random: () => number): number[] {
  return pulls
    .flatMap((pull) => {
      const rank = sweepRank(pull, now);
      return rank === null ? [] : [{ number: pull.number, rank: rank + random() }];
    })
    .toSorted((a, b) => a.rank - b.rank)
    .slice(0, MAX_PULLS)
    .map(({ number }) => number);
}

/**
 * Lower ranks go first, and null is skipped. Rank -1 is for a queued pull request or a green that may be wrong. The other
 * ranks are close together, so that with `random` added each of them sometimes comes first.
 */
function sweepRank({ check, reviewed, queued, updatedAt }: PullSummary, now: Time): number | null {
  const updatedSinceCheck = check === null || (updatedAt >= check.at && now - updatedAt < RECENT_MS);
  if (queued || (check?.state === "success" && (updatedSinceCheck || !reviewed))) return -1;
  if (check === null || check.state === "stale" || (updatedSinceCheck && reviewed)) return 0;
  if (check.state === "success") return 0.05;
  return updatedSinceCheck || reviewed || check.state !== "pending" ? 0.1 : null;
}
