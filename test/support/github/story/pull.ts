import { readCommit } from "../git/commits.ts";
import { mergeTree, rebase } from "../git/merge.ts";
import { editTree, entryAt, type Files } from "../git/trees.ts";
import { checkRunJson } from "../json/check.ts";
import type { Account } from "../model/accounts.ts";
import { moveBranch, tipOf } from "../model/branches.ts";
import { type CheckResult, decidingResult } from "../model/checks.ts";
import { addToTimeline, emit } from "../model/events.ts";
import { found } from "../model/refusal.ts";
import type { PullState, Review } from "../model/state.ts";
import { type CommitOptions, identOf, localCommit, webCommit } from "./commit.ts";
import { Issue } from "./issue.ts";
import { enqueuePull, type MergeOptions, mergePull } from "./merging.ts";
import { dismissReview, type ReviewText, requestedReviewers, setReviewRequest, submitReview } from "./reviews.ts";
import { changeBase, setDraft } from "./threads.ts";

export const CHECK_NAME = "swarm/integrator";

/** What people do to a pull request. A method that makes a commit returns its SHA. */
export class Pull extends Issue<PullState> {
  get head(): string {
    return this.state.head;
  }

  get branch(): string {
    return this.state.branch;
  }

  get draft(): boolean {
    return this.state.draft;
  }

  push(pusher: string, files: Files, options: CommitOptions = {}): string {
    const { repo, remote, branch } = this.state;
    return this.#moveTo(this.act(pusher), localCommit(repo, tipOf(remote, branch), pusher, files, options));
  }

  approve(who: string, { commit }: { commit?: string } = {}): number {
    return submitReview(this.state, this.act(who), "APPROVED", { commit }).id;
  }

  requestChanges(who: string, text: ReviewText = {}): number {
    return submitReview(this.state, this.act(who), "CHANGES_REQUESTED", text).id;
  }

  reviewComment(who: string, text: ReviewText = {}): number {
    return submitReview(this.state, this.act(who), "COMMENTED", text).id;
  }

  /** Rewrites the review's body and each of its inline comments. */
  editReview(who: string, reviewId: number, body: string): void {
    const editor = this.act(who);
    const comments = this.#threadsOf(reviewId).flatMap((thread) => thread.comments);
    for (const it of [this.#review(reviewId), ...comments]) {
      Object.assign(it, { body, editor, editedAt: this.state.repo.world.now });
    }
  }

  resolveThreads(reviewId: number): void {
    for (const thread of this.#threadsOf(reviewId)) thread.resolved = true;
  }

  /** Each review thread, with the comments that follow its first. */
  threads() {
    return this.state.threads.map(({ resolved, comments }) => ({
      resolved,
      replies: comments.slice(1).map(({ body }) => body),
    }));
  }

  reviews() {
    return this.state.reviews.map(({ id, author, state, body, commit }) => {
      const comments = this.#threadsOf(id).map(({ path, line, comments }) => ({ path, line, body: comments[0]?.body }));
      return { author: author.login, state, body, commit, comments };
    });
  }

  requestReview(who: string, reviewer: string): void {
    setReviewRequest(this.state, this.act(who), this.state.repo.world.accounts.named(reviewer), true);
  }

  removeReviewRequest(who: string, reviewer: string): void {
    setReviewRequest(this.state, this.act(who), this.state.repo.world.accounts.named(reviewer), false);
  }

  requestedReviewers(): string[] {
    return requestedReviewers(this.state).map(({ login }) => login);
  }

  dismiss(who: string, reviewId: number): void {
    dismissReview(this.state, this.#review(reviewId), this.act(who));
  }

  /** GitHub sometimes points an old review at the new head, and sends no event. */
  moveReview(reviewId: number): void {
    this.#review(reviewId).commit = this.head;
  }

  /** Suggests `content` in place of the whole file. */
  suggest(who: string, path: string, content: string): number {
    const { git, world } = this.state.repo;
    const old = git.read(found(entryAt(git, readCommit(git, this.head).tree, path)).oid).toString();
    const review = submitReview(this.state, this.act(who), "COMMENTED");
    const id = world.nextId();
    this.state.suggestions.push({ id, review, commit: this.head, path, old, content });
    return id;
  }

  applySuggestion(who: string, id: number): string {
    const { repo, head, suggestions } = this.state;
    const actor = this.act(who);
    const { path, content, review } = found(suggestions.find((suggestion) => suggestion.id === id));
    const tree = editTree(repo.git, readCommit(repo.git, head).tree, { [path]: content });
    const commit = { tree, parents: [head], message: `Update ${path}`, coAuthors: [review.author.login] };
    return this.#moveTo(actor, webCommit(repo, actor, commit));
  }

  updateBranch(who: string, options: { rebase?: boolean; edit?: Files } = {}): string {
    const { repo, head, base, branch } = this.state;
    const actor = this.act(who);
    const onto = tipOf(repo, base);
    if (options.rebase) return this.#moveTo(actor, rebase(repo.git, head, onto, identOf(repo, who), options.edit));
    const tree = mergeTree(repo.git, head, onto, options.edit);
    const message = `Merge branch '${base}' into ${branch}`;
    return this.#moveTo(actor, webCommit(repo, actor, { tree, parents: [head, onto], message }));
  }

  retarget(who: string, base: string): void {
    changeBase(this.state, this.act(who), base, "BaseRefChangedEvent");
  }

  markReady(who: string): void {
    setDraft(this.state, this.act(who), false);
  }

  toDraft(who: string): void {
    setDraft(this.state, this.act(who), true);
  }

  merge(who: string, options: MergeOptions = {}): string {
    return mergePull(this.state, this.act(who), options);
  }

  enqueue(who: string): string {
    return enqueuePull(this.state, this.act(who));
  }

  copilotStarted(who: string): void {
    addToTimeline(this.state, this.act(who), { type: "CopilotWorkStarted" });
  }

  hideActivity(): void {
    this.state.remote.activityHidden = true;
  }

  rerunCheck(who: string): void {
    const { repo, head } = this.state;
    const run = repo.checkRuns.findLast(({ sha, name }) => sha === head && name === CHECK_NAME);
    if (!run) throw new Error(`${head} has no check run to run again`);
    emit(repo, "check_run", this.act(who), { action: "rerequested", check_run: checkRunJson(repo, run) });
  }

  check(): CheckResult | undefined {
    return decidingResult(this.state.repo, this.head, CHECK_NAME);
  }

  #moveTo(by: Account, to: string): string {
    const { repo, remote, branch } = this.state;
    moveBranch(repo, { remote, branch, to, by });
    return to;
  }

  #threadsOf(reviewId: number) {
    return this.state.threads.filter(({ review }) => review.id === reviewId);
  }

  #review(id: number): Review {
    return found(this.state.reviews.find((review) => review.id === id));
  }
}
