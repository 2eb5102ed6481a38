// The merge groups of a queue that the token may not read. GitHub puts each group on a branch named
// `gh-readonly-queue/<base>/pr-<number>-<parent>`, where the parent is the group ahead or a commit of the base.

import * as z from "zod";
import type { Oid } from "../primitives.ts";
import { readActivity } from "./activity.ts";
import { type CheckMode, checkedCommitSchema, checkFields, type PostedCheck, postedCheck } from "./check.ts";
import { readMergeBase } from "./diffs.ts";
import type { MergeGroup } from "./merge-queue.ts";
import { readReply } from "./replies.ts";
import type { Repo } from "./repo.ts";

const QUEUE_BOT = "github-merge-queue[bot]";

interface QueueBranch {
  readonly number: number;
  readonly commit: Oid;
  readonly parent: Oid;
  /** The log shows that the queue itself put the branch at `commit`. */
  readonly verified: boolean;
}

export async function readGroupsFromBranches(repo: Repo, checkMode: CheckMode, base: string): Promise<MergeGroup[]> {
  const isInBase = async (commit: Oid): Promise<boolean> => (await readMergeBase(repo, base, commit)) === commit;
  const branches: QueueBranch[] = [];
  for (const branch of await readQueueBranches(repo, base)) if (!(await isInBase(branch.commit))) branches.push(branch);

  const pullsIn = async (branch: QueueBranch, behind: readonly number[]): Promise<number[] | null> => {
    if (!branch.verified || behind.includes(branch.number)) return null;
    const pulls = [branch.number, ...behind];
    const ahead = branches.find(({ commit }) => commit === branch.parent);
    if (ahead) return pullsIn(ahead, pulls);
    return (await isInBase(branch.parent)) ? pulls : null;
  };
  const groups: MergeGroup[] = [];
  for (const branch of branches) {
    const { commit } = branch;
    groups.push({ commit, pulls: await pullsIn(branch, []), check: await readCheck(repo, checkMode, commit) });
  }
  return groups;
}

async function readQueueBranches(repo: Repo, base: string): Promise<QueueBranch[]> {
  const prefix = `gh-readonly-queue/${base}/`;
  const refs = await readReply(
    repo.octokit.rest.git.listMatchingRefs,
    { ...repo.params, ref: `heads/${prefix}` },
    z.array(z.object({ ref: z.string(), object: z.object({ sha: z.string() }) })),
  );
  const branches: QueueBranch[] = [];
  for (const { ref, object } of refs) {
    const name = ref.replace("refs/heads/", "");
    const [, number, parent] = /^pr-(\d{1,9})-([0-9a-f]+)$/.exec(name.slice(prefix.length)) ?? [];
    if (parent === undefined) continue;
    // A name proves nothing: Alice could give it to a branch at her own commit, to borrow another pull request's green.
    const push = (await readActivity(repo, name))?.items[0];
    if (push && push.by !== QUEUE_BOT) continue;
    branches.push({ number: Number(number), commit: object.sha, parent, verified: push?.after === object.sha });
  }
  return branches;
}

export async function readCheck(repo: Repo, checkMode: CheckMode, commit: Oid): Promise<PostedCheck | null> {
  const query = `query GroupCheck($owner: String!, $name: String!, $commit: String!) { viewer { login }
    repository(owner: $owner, name: $name) { object(expression: $commit) { ... on Commit { ${checkFields(checkMode)} } } } }`;
  const schema = z.object({
    viewer: z.object({ login: z.string() }),
    repository: z.object({ object: checkedCommitSchema.nullable() }),
  });
  const { viewer, repository } = await repo.graphql(query, { commit }, schema);
  return repository.object && postedCheck(repository.object, viewer.login);
}
