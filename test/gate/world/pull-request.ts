import type { DiffRange, Review, TextVersion } from "../../../src/gate/facts.ts";
import { type Credits, creditsOf, type Edit, edited } from "./git.ts";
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
}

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
  readonly descriptions: TextVersion[];
  title = "Change the app";
  base: string;
  draft = false;
  /** The diff on the page when `swarm:vouch` was last set. */
  vouchedDiff: DiffRange | undefined;

  constructor(
    world: World,
    readonly author: string | null,
    { base = "main", branch = "feature", edit, issue, createdBy, pushedBy = author, ...credits }: OpenOptions,
  ) {
    super(world, world.threads.size + 1);
    this.base = base;
    this.branch = branch;
    this.issue = issue;
    if (createdBy) this.#move(createdBy, "create", this.head);
    this.push(pushedBy, edit, creditsOf(author, credits));
    this.opened = { at: world.tick(), step: world.step };
    this.descriptions = [{ by: author, at: this.opened.at, text: issue ? `Closes #${issue.number}` : "" }];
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
    const { parents, author, coAuthors } = this.world.git.at(this.head);
    return this.#move(by, "commit", this.#commit(parents, edit, creditsOf(by, { author, coAuthors })));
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

  rebase(by, commits = this.commits) {
    const { git } = this.world;
    let tip = this.baseTip;
    for (const commit of commits.filter(({ parents }) => parents.length === 1)) {
      const { files } = git.apply(commit.parents[0], commit.oid, tip);
      tip = git.commit([tip], files, { ...commit, committer: by, signedByGitHub: false });
    }
    return this.#move(by, "rebase", tip);
  }

  /** `git rebase --onto`: leaves behind whatever was base at the last push. */
  restack(by) {
    const { mergeBase, head } = (this.moves.at(-1) as BranchMove).to;
    return this.rebase(by, this.world.git.range(mergeBase, head));
  }

  retarget(by, base) {
    const from = this.base;
    this.base = base;
    return this.record(by, { kind: "retargeted", from });
  }

  rename(by, to) {
    const from = this.title;
    this.title = to;
    return this.record(by, { kind: "renamed", from, to });
  }

  describe(by, text) {
    this.descriptions.push({ by, at: this.world.tick(), text });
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
