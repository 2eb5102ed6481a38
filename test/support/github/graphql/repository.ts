import { readCommit } from "../git/commits.ts";
import { entryAt } from "../git/trees.ts";
import { webUrl } from "../json/repo.ts";
import { nodeId } from "../json/user.ts";
import { type Token, visibleRepo } from "../model/access.ts";
import { resolveCommit } from "../model/branches.ts";
import { isPull, pullNumbered, pullsOf } from "../model/pulls.ts";
import { Refusal } from "../model/refusal.ts";
import { settingsOf } from "../model/settings.ts";
import type { IssueState, QueueEntry, Remote } from "../model/state.ts";
import { iso, type World } from "../model/world.ts";
import { actorNode, userNode } from "./actor.ts";
import { connection, type Paging } from "./connection.ts";
import { commitNode, objectNode } from "./git-objects.ts";
import { mutations } from "./mutations.ts";
import { stateOf, threadNode } from "./threads.ts";
import { mustRead, type View } from "./view.ts";

type PullsArgs = Paging & {
  states?: string[];
  headRefName?: string;
  baseRefName?: string;
  orderBy?: { field: string; direction: string };
};

export function queryRoot(world: World, token: Token): object {
  return {
    ...mutations(world, token),
    viewer: userNode(token.account),
    repository({ owner, name }: { owner: string; name: string }) {
      const { repo, remote } = visibleRepo(world, token, `${owner}/${name}`);
      return repositoryNode({ repo, token }, remote);
    },
  };
}

export function repositoryNode(view: View, remote: Remote): object {
  const { repo } = view;
  return {
    id: nodeId("Repository", remote.id),
    databaseId: remote.id,
    name: remote.name,
    nameWithOwner: remote.fullName,
    owner: actorNode(remote.owner),
    url: webUrl(remote),
    isPrivate: !repo.isPublic,
    isFork: remote !== repo,
    defaultBranchRef: () => refNode(view, remote, "main"),
    ref: ({ qualifiedName }: { qualifiedName: string }) =>
      refNode(view, remote, qualifiedName.replace("refs/heads/", "")),
    object: ({ expression, oid }: { expression?: string; oid?: string }) =>
      lookUp(view, remote, oid ?? expression ?? ""),
    ...(remote === repo && threadFields(view)),
  };
}

export function refNode(view: View, remote: Remote, name: string): object | null {
  mustRead(view, "contents");
  const tip = remote.branches.get(name);
  if (!tip) return null;
  return {
    name,
    prefix: "refs/heads/",
    target: () => commitNode(view, tip),
    refUpdateRule: () => ruleNode(view, name),
  };
}

function ruleNode({ repo }: View, branch: string): object | null {
  const rule = settingsOf(repo).protection[branch];
  if (!rule) return null;
  return {
    requiresSignatures: rule.signatures ?? false,
    requiresLinearHistory: false,
    requiredApprovingReviewCount: rule.pullRequest ? 1 : null,
    requiredStatusCheckContexts: (rule.checks ?? []).map(({ context }) => context),
  };
}

function lookUp(view: View, remote: Remote, expression: string): object | null {
  mustRead(view, "contents");
  const { git } = view.repo;
  const [revision = "", ...rest] = expression.split(":");
  if (/[~^]|@\{/.test(revision)) throw new Error(`the revision ${revision} is not implemented`);
  const oid = resolveCommit(view.repo, remote, revision) ?? revision;
  const object = git.find(oid);
  if (rest.length === 0 || !object) return objectNode(view, oid);
  const path = rest.join(":").replace(/\/$/, "");
  const entry = entryAt(git, object.type === "commit" ? readCommit(git, oid).tree : oid, path);
  return entry ? objectNode(view, entry.oid, path) : null;
}

function threadFields(view: View): object {
  const { repo } = view;
  const node = (kind: string, number: number, thread: IssueState | undefined) => {
    if (!thread) throw new Refusal(404, `Could not resolve to ${kind} with the number of ${number}.`);
    return threadNode(view, thread);
  };
  return {
    pullRequest: ({ number }: { number: number }) => node("a PullRequest", number, pullNumbered(repo, number)),
    issue({ number }: { number: number }) {
      const issue = repo.issues.get(number);
      return node("an Issue", number, issue && !isPull(issue) ? issue : undefined);
    },
    issueOrPullRequest: ({ number }: { number: number }) =>
      node("an issue or pull request", number, repo.issues.get(number)),
    pullRequests: (args: PullsArgs) => pullRequests(view, args),
    mergeQueue({ branch }: { branch?: string }) {
      if (repo.queueHidden) throw new Refusal(403, "Resource not accessible by integration");
      const queue = repo.queues.get(branch ?? "main");
      if (!queue) return null;
      return {
        entries: (paging: Paging) => connection(paging, queue, (it) => entryNode(view, it, queue.indexOf(it) + 1)),
      };
    },
  };
}

function pullRequests(view: View, args: PullsArgs): object {
  mustRead(view, "pull_requests");
  const { states, headRefName, baseRefName, orderBy } = args;
  if (orderBy?.field === "COMMENTS") throw new Error("ordering by COMMENTS is not implemented");
  const time = orderBy?.field === "UPDATED_AT" ? "updatedAt" : "createdAt";
  const pulls = pullsOf(view.repo)
    .filter((pull) => states?.includes(stateOf(pull)) ?? true)
    .filter((pull) => (!headRefName || pull.branch === headRefName) && (!baseRefName || pull.base === baseRefName))
    .sort((a, b) => a[time] - b[time]);
  return connection(args, orderBy?.direction === "DESC" ? pulls.reverse() : pulls, (pull) => threadNode(view, pull));
}

function entryNode(view: View, { pull, base, head, by, at }: QueueEntry, position: number): object {
  return {
    position,
    state: "AWAITING_CHECKS",
    enqueuer: actorNode(by),
    enqueuedAt: iso(at),
    baseCommit: () => commitNode(view, base),
    headCommit: () => commitNode(view, head),
    pullRequest: () => threadNode(view, pull),
  };
}
