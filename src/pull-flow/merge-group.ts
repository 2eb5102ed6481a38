import { mergeGroupVerdict, type PullVerdict } from "../gate/combine-verdicts.ts";
import { renderCheck } from "../gate/render.ts";
import { verdict } from "../gate/verdict.ts";
import { postCheck } from "../github/check.ts";
import { readMergeBase } from "../github/diffs.ts";
import { type MergeGroup, readMergeGroups } from "../github/merge-queue.ts";
import { readCheck } from "../github/queue-branches.ts";
import { readSnapshot } from "../github/snapshot.ts";
import type { Oid } from "../primitives.ts";
import type { HandlerContext } from "./context.ts";
import { judgePull } from "./judge-pull.ts";
import { checkInputs, reconcile, resetToPending } from "./reconcile.ts";

/** The title names the cause, since a merge group's commit status shows nothing else. */
const UNKNOWN_TITLE =
  "Swarmgate's token does not see this group in the merge queue, so it cannot tell which pull requests the group holds";
const UNKNOWN_GROUP = verdict("pending", UNKNOWN_TITLE, {
  next: [
    "Comment `/swarm recheck` on the pull request, or take it out of the queue and add it again.",
    "If every merge group ends so, post the check as an App with the permission `merge_queues: read`.",
  ],
  notes: [
    "`repository.mergeQueue` does not list it, and the `gh-readonly-queue` branches and their activity logs do not show that the queue made it.",
  ],
});

/**
 * Brings the check on every merge group of a branch's queue up to date. Returns their commits.
 * @param eventCommit the commit whose check is reset to pending if the queue itself cannot be read.
 * @param explainUnlisted whether that commit gets a check that says so, if GitHub does not list its group.
 */
export async function updateMergeQueue(
  context: HandlerContext,
  branch: string,
  eventCommit?: Oid,
  { explainUnlisted = false } = {},
): Promise<Oid[]> {
  const { repo, checkMode } = context;
  let commits = eventCommit === undefined ? [] : [eventCommit];
  try {
    return await reconcile(async (write) => {
      const groups = await readMergeGroups(repo, checkMode, branch);
      commits = groups.map(({ commit }) => commit);
      if (explainUnlisted && eventCommit !== undefined && !commits.includes(eventCommit)) {
        groups.push(...(await unlistedGroup(context, branch, eventCommit)));
      }
      const verdicts = new Map<number, PullVerdict>();
      for (const { commit, pulls, check: posted } of groups) {
        for (const number of pulls ?? []) {
          if (!verdicts.has(number)) verdicts.set(number, await judgeQueued(context, number, branch));
        }
        const check = renderCheck(
          pulls ? mergeGroupVerdict(pulls.flatMap((number) => verdicts.get(number) ?? [])) : UNKNOWN_GROUP,
        );
        await write(commit, checkInputs(check, posted), () => postCheck(repo, checkMode, commit, check, posted));
      }
      return commits;
    });
  } catch (error) {
    for (const commit of commits) await resetToPending(context, commit, error);
    throw error;
  }
}

/** With no check, the queue would wait until it times out, and nothing would say why. A late event changes nothing. */
async function unlistedGroup({ repo, checkMode }: HandlerContext, branch: string, commit: Oid): Promise<MergeGroup[]> {
  const isMerged = (await readMergeBase(repo, branch, commit)) === commit;
  return isMerged || (await readCheck(repo, checkMode, commit)) ? [] : [{ commit, pulls: null, check: null }];
}

async function judgeQueued(context: HandlerContext, number: number, branch: string): Promise<PullVerdict> {
  const { pullState } = await readSnapshot(context.repo, context.checkMode, number);
  // It was merged after the queue was read, so the groups behind it add nothing of it to the base.
  if (pullState.merge && pullState.pull.base === branch) return { number, verdict: verdict("success", "Merged") };
  // A push takes a pull request out of the queue, and its group then holds another head than the one judged here.
  if (!pullState.queued || pullState.pull.base !== branch) {
    return { number, verdict: verdict("failure", "It has left the merge queue") };
  }
  return judgePull(context, pullState);
}
