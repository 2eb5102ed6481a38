import type { PullSummary } from "../github/open-pulls.ts";
import type { Time } from "../primitives.ts";

/** At about five requests each, a sweep stays within a quarter of `GITHUB_TOKEN`'s 1,000 an hour. */
const MAX_PULLS = 40;
/** How long after an update a lost event may still show in the plan comment. */
const RECENT_MS = 24 * 3600_000;

/**
 * The open pull requests that a lost event may have left wrong, most urgent first. One that nobody has reviewed and
 * that shows as waiting is right whatever was lost, so most cost nothing. `lot` gives numbers from 0 to 1; it draws
 * among equals, so that each gets its turn when there are more than one sweep takes.
 */
export function pullsToSweep(glances: readonly PullSummary[], now: Time, lot: () => number): number[] {
  return glances
    .flatMap((glance) => {
      const rank = urgency(glance, now);
      return rank === null ? [] : [{ number: glance.number, rank: rank + lot() }];
    })
    .toSorted((a, b) => a.rank - b.rank)
    .slice(0, MAX_PULLS)
    .map(({ number }) => number);
}

/** Neighbouring ranks overlap after the draw, so no kind of pull request can crowd another out for good. */
function urgency({ check, reviewed, queued, updatedAt }: PullSummary, now: Time): number | null {
  const moved = check === null || (updatedAt >= check.at && now - updatedAt < RECENT_MS);
  if (queued || (check?.state === "success" && (moved || !reviewed))) return -1;
  if (check === null || check.state === "stale" || (moved && reviewed)) return 0;
  if (check.state === "success") return 0.05;
  return moved || reviewed || check.state !== "pending" ? 0.1 : null;
}
