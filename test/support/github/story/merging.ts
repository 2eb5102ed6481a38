import { mergeTree, rebase } from "../git/merge.ts";
import { eventCommitJson } from "../json/commit.ts";
import type { Account } from "../model/accounts.ts";
import { moveBranch, tipOf } from "../model/branches.ts";
import { addToTimeline, emit } from "../model/events.ts";
import { closedBy, isOpen, pullsOf } from "../model/pulls.ts";
import type { PullState, RepoState } from "../model/state.ts";
import { identOf, webCommit } from "./commit.ts";
import { changeBase, closeThread } from "./threads.ts";

export type MergeOptions = { method?: "merge" | "squash" | "rebase"; deleteBranch?: boolean };

export function mergePull(pull: PullState, by: Account, { method = "merge", deleteBranch }: MergeOptions): string {
  const { repo, remote, branch, base } = pull;
  const sha = mergeCommit(pull, by, tipOf(repo, base), method);
  pull.merge = { by, sha };
  moveBranch(repo, { remote: repo, branch: base, to: sha, by, type: "pr_merge" });
  addToTimeline(pull, by, { type: "MergedEvent" });
  for (const closed of [pull, ...closedBy(pull).filter(isOpen)]) closeThread(closed, by);
  if (deleteBranch) {
    const stacked = pullsOf(repo).filter((other) => isOpen(other) && remote === repo && other.base === branch);
    for (const other of stacked) changeBase(other, by, base, "AutomaticBaseChangeSucceededEvent");
    moveBranch(repo, { remote, branch, to: null, by });
  }
  return sha;
}

export function enqueuePull(pull: PullState, by: Account): string {
  const { repo } = pull;
  const queue = repo.queues.get(pull.base) ?? [];
  const base = queue.at(-1)?.head ?? tipOf(repo, pull.base);
  const head = mergeCommit(pull, by, base, "merge");
  const branch = `gh-readonly-queue/${pull.base}/pr-${pull.number}-${base}`;
  repo.queues.set(pull.base, [...queue, { pull, base, head, by, at: repo.world.now }]);
  moveBranch(repo, { remote: repo, branch, to: head, by: repo.world.accounts.named("github-merge-queue[bot]") });
  emit(repo, "merge_group", by, {
    action: "checks_requested",
    merge_group: {
      head_sha: head,
      head_ref: `refs/heads/${branch}`,
      base_sha: base,
      base_ref: `refs/heads/${pull.base}`,
      head_commit: eventCommitJson(repo, head),
    },
  });
  return head;
}

/** The base moves once, to the last group's commit, and the groups' branches are deleted. */
export function mergeQueued(repo: RepoState, base: string, count: number): void {
  const entries = (repo.queues.get(base) ?? []).slice(0, count);
  const bot = repo.world.accounts.named("github-merge-queue[bot]");
  for (const { pull, head, by } of entries) pull.merge = { by, sha: head };
  moveBranch(repo, {
    remote: repo,
    branch: base,
    to: entries.at(-1)?.head ?? tipOf(repo, base),
    by: bot,
    type: "merge_queue_merge",
  });
  for (const { pull, base: parent, by } of entries) {
    addToTimeline(pull, by, { type: "MergedEvent" });
    closeThread(pull, by);
    moveBranch(repo, {
      remote: repo,
      branch: `gh-readonly-queue/${base}/pr-${pull.number}-${parent}`,
      to: null,
      by: bot,
    });
  }
}

function mergeCommit(pull: PullState, by: Account, onto: string, method: MergeOptions["method"]): string {
  const { repo, number, head, title } = pull;
  if (method === "rebase") return rebase(repo.git, head, onto, identOf(repo, by.login));
  const tree = mergeTree(repo.git, onto, head);
  if (method === "squash")
    return webCommit(repo, pull.author, { tree, parents: [onto], message: `${title} (#${number})` });
  const message = `Merge pull request #${number} from ${pull.remote.owner.login}/${pull.branch}\n\n${title}`;
  return webCommit(repo, by, { tree, parents: [onto, head], message });
}
