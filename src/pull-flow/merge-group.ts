import { type Judged, mergeGroupVerdict } from "../gate/joint.ts";
import { renderCheck } from "../gate/render.ts";
import { postCheck } from "../github/check.ts";
import { readQueue } from "../github/merge-queue.ts";
import { readSnapshot } from "../github/snapshot.ts";
import type { Oid } from "../primitives.ts";
import type { HandlerContext } from "./context.ts";
import { judgePull } from "./judge-pull.ts";
import { checkInputs, reconcile, resetToPending } from "./reconcile.ts";

/**
 * Brings the check on every merge group of a branch's queue up to date. Returns their commits.
 * @param eventCommit where to withdraw a green if GitHub does not even list the queue.
 */
export async function updateQueue(context: HandlerContext, branch: string, eventCommit?: Oid): Promise<Oid[]> {
  const { repo, checkMode: voice } = context;
  let commits = eventCommit === undefined ? [] : [eventCommit];
  try {
    return await reconcile(async (write) => {
      const entries = await readQueue(repo, voice, branch);
      commits = entries.flatMap(({ commit }) => commit ?? []);
      const group: Judged[] = [];
      for (const { number, commit, check: posted } of entries.slice(
        0,
        entries.findLastIndex((entry) => entry.commit) + 1,
      )) {
        group.push(await judgePull(context, (await readSnapshot(repo, voice, number)).pullState));
        if (commit === null) continue;
        const check = renderCheck(mergeGroupVerdict(group));
        await write(commit, checkInputs(check, posted), () => postCheck(repo, voice, commit, check, posted));
      }
      return commits;
    });
  } catch (error) {
    for (const commit of commits) await resetToPending(context, commit, error);
    throw error;
  }
}
