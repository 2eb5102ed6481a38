import { ancestry } from "../git/commits.ts";
import { pushJson } from "../json/push.ts";
import type { Account } from "./accounts.ts";
import { addToTimeline, emit, emitThreadEvent } from "./events.ts";
import { dequeue, isOpen, pullsOf } from "./pulls.ts";
import type { PullState, Remote, RepoState } from "./state.ts";

const NO_COMMIT = "0".repeat(40);

export function tipOf(remote: Remote, branch: string): string {
  const tip = remote.branches.get(branch);
  if (!tip) throw new Error(`${remote.fullName} has no branch ${branch}`);
  return tip;
}

/** The commit that a SHA, a branch, `owner:branch`, `HEAD` or a pull request's ref names. */
export function resolveCommit(repo: RepoState, remote: Remote, name: string): string | undefined {
  if (repo.git.find(name)?.type === "commit") return name;
  const [owner, branch] = name.split(":");
  if (branch) return [repo, ...repo.forks].find((it) => it.owner.login === owner)?.branches.get(branch);
  const pull = pullsOf(repo).find(({ number }) => name.replace(/^refs\//, "") === `pull/${number}/head`);
  return pull?.head ?? remote.branches.get(name === "HEAD" ? "main" : name.replace(/^(refs\/)?heads\//, ""));
}

type Move = { remote: Remote; branch: string; to: string | null; by: Account; type?: "pr_merge" | "merge_queue_merge" };

/** Creates, moves or deletes a branch. Also logs the activity, emits the events and updates its pull requests. */
export function moveBranch(repo: RepoState, { remote, branch, to, by, type }: Move): void {
  const from = remote.branches.get(branch);
  if (from === to) return;
  const forced = Boolean(from && to && !ancestry(repo.git, to).has(from));
  if (to) remote.branches.set(branch, to);
  else remote.branches.delete(branch);
  repo.git.setRef(remote === repo ? `refs/heads/${branch}` : `refs/forks/${remote.id}/${branch}`, to);

  const activity = {
    id: repo.world.nextId(),
    ref: `refs/heads/${branch}`,
    before: from ?? NO_COMMIT,
    after: to ?? NO_COMMIT,
    type: type ?? (!from ? "branch_creation" : !to ? "branch_deletion" : forced ? "force_push" : "push"),
    actor: by,
    at: repo.world.now,
  };
  remote.activity.push(activity);
  if (remote === repo) emit(repo, "push", by, pushJson(repo, activity));
  if (!from || !to) return;

  for (const pull of pullsOf(repo).filter(isOpen)) {
    const range = { before: from, after: to };
    if (pull.remote === remote && pull.branch === branch) {
      syncPull(pull);
      if (forced) addToTimeline(pull, by, { type: "HeadRefForcePushedEvent", ...range });
      emitThreadEvent(pull, "synchronize", by, range);
    } else if (forced && remote === repo && pull.base === branch) {
      syncPull(pull);
      addToTimeline(pull, by, { type: "BaseRefForcePushedEvent", ...range });
    }
  }
}

/** Updates a pull request to the current tips of its head and base branches. */
export function syncPull(pull: PullState): void {
  dequeue(pull);
  pull.head = tipOf(pull.remote, pull.branch);
  pull.baseSha = tipOf(pull.repo, pull.base);
  pull.repo.git.setRef(`refs/pull/${pull.number}/head`, pull.head);
}
