import { mergeGroupVerdict, type PullVerdict } from "../gate/combine-verdicts.ts";
import { renderCheck } from "../gate/render.ts";
import { postCheck } from "../github/check.ts";
import { readMergeQueue } from "../github/merge-queue.ts";
import { readSnapshot } from "../github/snapshot.ts";
import type { Oid } from "../primitives.ts";
import type { HandlerContext } from "./context.ts";
import { judgePull } from "./judge-pull.ts";
import { checkInputs, reconcile, resetToPending } from "./reconcile.ts";

/**
 * Brings the check on every merge group of a branch's queue up to date. Returns their commits.
 * @param eventCommit the commit whose check is reset to pending if the queue itself cannot be read.
 */
export async function updateMergeQueue(context: HandlerContext, branch: string, eventCommit?: Oid): Promise<Oid[]> {
  const { repo, checkMode } = context;
  let commits = eventCommit === undefined ? [] : [eventCommit];
  try {
    return await reconcile(async (write) => {
      const entries = await readMergeQueue(repo, checkMode, branch);
      commits = entries.flatMap(({ commit }) => commit ?? []);
      const group: PullVerdict[] = [];
      // Entries at the back of the queue have no merge group yet, and so no check.
      const lastWithGroup = entries.findLastIndex((entry) => entry.commit);
      for (const { number, commit, check: posted } of entries.slice(0, lastWithGroup + 1)) {
        group.push(await judgePull(context, (await readSnapshot(repo, checkMode, number)).pullState));
        if (commit === null) continue;
        const check = renderCheck(mergeGroupVerdict(group));
        await write(commit, checkInputs(check, posted), () => postCheck(repo, checkMode, commit, check, posted));
      }
      return commits;
    });
  } catch (error) {
    for (const commit of commits) await resetToPending(context, commit, error);
    throw error;
  }
}
