import { configOrDefaults } from "../config/config.ts";
import { renderCheck } from "../gate/render.ts";
import { verdict } from "../gate/verdict.ts";
import { postCheck } from "../github/check.ts";
import { upsertComment } from "../github/comments.ts";
import { pullsWithHead } from "../github/open-pulls.ts";
import type { Snapshot } from "../github/snapshot.ts";
import { projectAt } from "../project/from-github.ts";
import { outcomeOf, parseAttribution } from "../project/outcomes/attribution.ts";
import { recordOutcome } from "../project/outcomes/store.ts";
import type { HandlerContext } from "./context.ts";
import { judgeMerge } from "./merged/judge-merge.ts";
import { renderBypassComment } from "./merged/render.ts";
import { type WriteOnce, wasResetToPending } from "./reconcile.ts";

/**
 * Only a merge this recent can get the bypass comment; GitHub redelivers events for as long. An older merge may lack a
 * green check only because Swarmgate was not installed yet, or because the check has expired.
 */
const RECENT_MS = 3 * 86_400_000;

/** Comments on a pull request that was merged past the gate, and resets the green check of one closed unmerged. */
export async function updateClosedPull(context: HandlerContext, snapshot: Snapshot, write: WriteOnce): Promise<void> {
  const { repo, checkMode } = context;
  const { pullState, check: posted, comments, openHeads } = snapshot;
  const {
    merge,
    pull: { number, head },
  } = pullState;
  const green = posted?.state === "success";

  if (merge) {
    if (green || Date.now() - merge.at >= RECENT_MS) return;
    // The check alone does not tell. The pull request that installs Swarmgate has none, and an approval may have come
    // just before the merge. Only an App's gate reads the organisation's config.
    const judged = await judgeMerge(context, snapshot, merge, { inheritsOrganisation: checkMode.kind === "check_run" });
    // If an error reset the check after the merge, it may well have been green at the merge.
    const wasResetSince = posted !== null && wasResetToPending(posted) && posted.at >= merge.at;
    const wanted = judged.outcome === "bypassed" || (judged.outcome === "unknown" && posted !== null && !wasResetSince);
    const comment = { topic: "bypass", body: renderBypassComment(judged), wanted };
    await write("comment", [comment, comments], () => upsertComment(repo, number, comments, comment));
  } else if (green && (await pullsWithHead(repo, head, openHeads)).length === 0) {
    // Otherwise a new pull request with this head would be green until its first event is handled.
    const check = renderCheck(verdict("pending", "The pull request was closed"));
    await write("check", [head, check, posted], () => postCheck(repo, checkMode, head, check, posted));
  }
}

/** If a swarm opened this pull request, records how it ended, for persona routing to learn from. */
export async function recordSwarmOutcome({ repo }: HandlerContext, { pullState }: Snapshot): Promise<void> {
  const credit = parseAttribution(pullState);
  if (!credit || pullState.headRepository?.toLowerCase() !== repo.fullName.toLowerCase()) return;
  const { memory, gate } = configOrDefaults((await projectAt(repo, pullState.defaultTip)).config);
  if (memory) await recordOutcome(repo, { ...credit, outcome: outcomeOf(pullState, gate) }, new Date());
}
