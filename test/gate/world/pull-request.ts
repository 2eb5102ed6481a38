import type { DiffRange, Review, TextVersion } from "../../../src/gate/facts.ts";
import { type Credits, creditsOf, type Edit, edited, type GitCommit } from "./git.ts";
import { Thread } from "./thread.ts";
import type { World } from "./world.ts";

export interface OpenOptions extends Partial<Credits> {
  base?: string;
  branch?: string;
  edit?: Edit;
  issue?: Thread;
  /** Who creates the branch, still empty. */
  createdBy?: string;
  pushedBy?: string | null;
  /** Starts with this pull request's commits, in place of a new one. On its own branch, nothing is pushed. */
  from?: PullRequest;
  how?: Taking;
  /** Who first resets the branch, which an earlier pull request used, to the base. */
  resetBy?: string;
}

export type Taking = "merge" | "cherry-pick" | "squash";

/** A push to the branch, with what really happened in it. The oracle sees this, and the gate does not. */
export interface BranchMove {
  by: string | null;
  how: "create" | "commit" | "suggestion" | "update" | "rebase" | "reset";
  at: number;
  step: number;
  forced: boolean;
  /** The diff on the page just before and just after. */
  from: DiffRange;
  to: DiffRange;
}

const WEB = { committer: null, signedByGitHub: true };

export class PullRequest extends Thread {
  readonly branch: string;
  readonly issue: Thread | undefined;
  readonly opened: { at: number; step: number };
  readonly moves: BranchMove[] = [];
  readonly reviews: (Review & { saw: DiffRange; stale: boolean; step: number })[] = [];
  readonly suggestions: { by: string; path: string }[] = [];
  /** The real suggester of each commit that applied a suggestion. */
  readonly suggesters = new Map<string, string>();
  readonly reviewTexts: TextVersion[] = [];
  /** What really came from other pull requests. */
  readonly taken: { by: string; source: PullRequest; how: Taking; commits: GitCommit[]; step: number }[] = [];
  closed: { at: number; head: string; mergeCommit: string | null } | undefined;
  base: string;
  draft = false;
  /** The diff on the page when `swarm:vouch` was last set. */
  vouchedDiff: DiffRange | undefined;

  constructor(
    world: World,
    readonly author: string | null,
    {
      base = "main",
      branch = "feature",
      edit,
      issue,
      createdBy,
      pushedBy = author,
      from,
      how,
      resetBy,
      ...credits
    }: OpenOptions,
  ) {
    super(world, world.threads.size + 1);
    this.base = base;
    this.branch = branch;
    this.issue = issue;
    if (createdBy) this.#move(createdBy, "create", this.head);
    if (resetBy) this.#move(resetBy, "create", this.baseTip);
    if (!from) this.push(pushedBy, edit, creditsOf(author, credits));
    else if (from.branch !== branch) this.take(pushedBy, from, how);
    this.opened = { at: world.tick(), step: world.step };
    this.descriptions.push({ by: author, at: this.opened.at, text: issue ? `Closes #${issue.number}` : "" });
  }

  get head() {
    return this.world.tip(this.branch) ?? this.baseTip;
  }

  get baseTip() {
    return this.world.tip(this.base);
  }

  get diff(): DiffRange {
    return { mergeBase: this.world.git.mergeBase(this.baseTip, this.head), head: this.head };
  }

  get commits() {
    return this.world.git.range(this.baseTip, this.head);
  }

  push(by, edit = this.world.uniqueEdit(), credits: Partial<Credits> = {}) {
    return this.#move(by, "commit", this.#commit([this.head], edit, creditsOf(by, credits)));
  }

  amend(by, edit = this.world.uniqueEdit()) {
    const { parents, author, coAuthors, authoredAt, body } = this.world.git.at(this.head);
    return this.#move(
      by,
      "commit",
      this.#commit(parents, edit, { ...creditsOf(by, { author, coAuthors, body }), authoredAt }),
    );
  }

  /** Amends the last commit's message alone. */
  reword(by) {
    const tip = this.world.git.at(this.head);
    return this.#move(by, "rebase", this.world.git.commit(tip.parents, tip.files, { ...tip, committer: by }));
  }

  /** A new commit that brings back the diff of an earlier page. */
  revertTo(by, { mergeBase, head }: DiffRange) {
    const { git } = this.world;
    const { files } = git.apply(mergeBase, head, this.diff.mergeBase);
    return this.#move(by, "commit", git.commit([this.head], files, creditsOf(by)));
  }

  resetTo(by, oid) {
    return this.#move(by, "reset", oid);
  }

  applySuggestion(by, suggester, edit = this.world.uniqueEdit(), credits: Partial<Credits> = {}) {
    const [path] = Object.keys(edit);
    this.suggestions.push({ by: suggester, path });
    const made = { ...WEB, coAuthors: by === suggester ? [] : [suggester], headline: `Update ${path}`, ...credits };
    const oid = this.#commit([this.head], edit, creditsOf(by, made));
    this.suggesters.set(oid, suggester);
    return this.#move(by, "suggestion", oid);
  }

  /** "Update branch", or with an edit, the conflict editor. */
  updateBranch(by, edit: Edit = {}, credits: Partial<Credits> = WEB) {
    const { git } = this.world;
    const files = edited(git.apply(this.diff.mergeBase, this.head, this.baseTip).files, edit);
    const made = creditsOf(by, { headline: `Merge branch '${this.base}' into ${this.branch}`, ...credits });
    return this.#move(by, "update", git.commit([this.head, this.baseTip], files, made));
  }

  rebase(by, commits = this.commits, onto = this.baseTip) {
    const { git } = this.world;
    let tip = onto;
    for (const commit of commits.filter(({ parents }) => parents.length === 1)) {
      const { files } = git.apply(commit.parents[0], commit.oid, tip);
      tip = git.commit([tip], files, { ...commit, committer: by, signedByGitHub: false });
    }
    return this.#move(by, "rebase", tip);
  }

  /** `git rebase --onto`: leaves behind whatever was base at the last push. */
  restack(by, onto = this.base) {
    const { mergeBase, head } = (this.moves.at(-1) as BranchMove).to;
    return this.rebase(by, this.world.git.range(mergeBase, head), this.world.tip(onto));
  }

  retarget(by, base) {
    const from = this.base;
    this.base = base;
    return this.record(by, { kind: "retargeted", from });
  }

  /** An inline comment, or the body of a review. */
  reviewComment(by, text) {
    this.reviewTexts.push({ by, at: this.world.tick(), text });
    return this;
  }

  /** Brings in another pull request's commits. A squash names their authors and runs only if the message is kept. */
  take(by, source: PullRequest, how: Taking = "cherry-pick") {
    const { git } = this.world;
    const { mergeBase, head } = source.diff;
    let tip = this.head;
    if (how === "cherry-pick") {
      for (const commit of source.commits.filter(({ parents }) => parents.length === 1)) {
        const { files } = git.apply(commit.parents[0], commit.oid, tip);
        tip = git.commit([tip], files, { ...commit, committer: by, signedByGitHub: false });
      }
    } else if (how === "merge" && git.at(head).history.has(tip)) tip = head;
    else {
      const body = how === "squash" ? source.commits.map((commit) => commit.body ?? "").join("\n") : "";
      tip = git.commit(
        how === "merge" ? [tip, head] : [tip],
        git.apply(mergeBase, head, tip).files,
        creditsOf(by, { body }),
      );
    }
    this.taken.push({ by, source, how, commits: source.commits, step: this.world.step + 1 });
    return this.#move(by, "commit", tip);
  }

  close() {
    this.closed = { at: this.world.tick(), head: this.head, mergeCommit: null };
    return this;
  }

  /** Merges it into its base. The branch stays, so `world.open` can use it again. */
  merge(by, { squash = false } = {}) {
    const { git } = this.world;
    const { files } = git.apply(this.diff.mergeBase, this.head, this.baseTip);
    const mergeCommit = git.commit(
      squash ? [this.baseTip] : [this.baseTip, this.head],
      files,
      creditsOf(this.author, WEB),
    );
    const { at } = this.world.move(by, this.base, mergeCommit);
    this.closed = { at, head: this.head, mergeCommit };
    return this;
  }

  /** `saw` is the diff on the reviewer's page, which may have been loaded before the last push. */
  approve(by, saw = this.diff) {
    return this.#review(by, "approved", saw);
  }

  requestChanges(by) {
    return this.#review(by, "changes_requested", this.diff);
  }

  dismiss(whose) {
    const review = this.reviews.findLast(({ by }) => by === whose);
    return this.#rewrite(review, { state: "dismissed" });
  }

  /** GitHub changes a review's commit to the current head. */
  moveReview(whose) {
    const review = this.reviews.findLast(({ by }) => by === whose);
    return this.#rewrite(review, { commit: this.head });
  }

  vouch(by, label = "swarm:vouch") {
    if (this.labels.has(label)) this.unlabel(by, label);
    this.vouchedDiff = this.diff;
    return this.label(by, label);
  }

  #rewrite(review, change) {
    Object.assign(review, change);
    return this;
  }

  #review(by, state, saw: DiffRange) {
    const at = this.world.tick();
    this.reviews.push({ by, state, at, commit: saw.head, saw, stale: saw.head !== this.head, step: this.world.step });
    return this;
  }

  #commit(parents, edit, credits) {
    const { git } = this.world;
    return git.commit(parents, edited(git.at(this.head).files, edit), credits);
  }

  #move(by, how: BranchMove["how"], oid) {
    const from = this.diff;
    const { at, forced } = this.world.move(by, this.branch, oid);
    this.moves.push({ by, how, at, step: this.world.step, forced, from, to: this.diff });
    if (forced) this.events.push({ kind: "force_pushed", by, at });
    return this;
  }
}
