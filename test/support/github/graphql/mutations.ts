import { nodeId } from "../json/user.ts";
import { reaches, requirePermission, type Token } from "../model/access.ts";
import { pullsOf } from "../model/pulls.ts";
import { Refusal } from "../model/refusal.ts";
import type { World } from "../model/world.ts";
import { setDraft } from "../story/threads.ts";
import { threadNode } from "./threads.ts";

export function mutations(world: World, token: Token): object {
  const toDraft =
    (draft: boolean) =>
    ({ input: { pullRequestId } }: { input: { pullRequestId: string } }) => {
      const pulls = world.repos.filter((repo) => reaches(token, repo)).flatMap(pullsOf);
      const pull = pulls.find(({ id }) => nodeId("PullRequest", id) === pullRequestId);
      if (!pull) throw new Refusal(404, `Could not resolve to a node with the global id of '${pullRequestId}'`);
      // GitHub documents no permissions for mutations. Users report that these two need both.
      for (const permission of ["pull_requests", "contents"]) requirePermission(token, pull.repo, permission, "write");
      world.now++;
      if (pull.draft !== draft) setDraft(pull, token.account, draft);
      return { clientMutationId: null, pullRequest: () => threadNode({ repo: pull.repo, token }, pull) };
    };
  return { markPullRequestReadyForReview: toDraft(false), convertPullRequestToDraft: toDraft(true) };
}
