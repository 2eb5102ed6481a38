import type { DiffRange } from "../../../src/gate/facts.ts";
import { differing } from "../world/git.ts";
import { claude, dependabot, machine, swarm } from "../world/people.ts";
import type { BranchMove, PullRequest } from "../world/pull-request.ts";
import { HOUR } from "../world/world.ts";

// The rules, applied to what really happened. It shares no code with the gate and never sees its facts.
//
// Where the rules leave room, or two histories look alike from outside, there is a lenient and a strict reading.
// The gate may pass only what the lenient one passes, and must pass what the strict one does.

const RECIPES = ["pair", "team", "full"];
const RANK = { api: 1, security: 2 };

export interface ExpectedResult {
  mayPass: boolean;
  mustPass: boolean;
  /** Why approvals were refused, or more were needed, on the lenient reading. */
  refusals: Set<string>;
}

export function expectedResult(pr: PullRequest): ExpectedResult {
  const [lenient, strict] = [new Reading(pr, false), new Reading(pr, true)];
  const recipes = RECIPES.slice(lenient.rank(), strict.rank() + 1);
  return {
    mayPass: recipes.some((recipe) => lenient.passes(recipe)),
    mustPass: recipes.every((recipe) => strict.passes(recipe)),
    refusals: lenient.refusals,
  };
}

const isBot = (login) => login.endsWith("[bot]") || login === machine;

class Reading {
  readonly refusals = new Set<string>();
  readonly world;
  readonly gate;
  /** The pushes that changed what is proposed, as far as GitHub keeps a trace of them. */
  readonly work: BranchMove[];
  readonly pieces: { why: string; contributors: (string | null)[] }[];

  constructor(
    readonly pr: PullRequest,
    readonly strict: boolean,
  ) {
    this.world = pr.world;
    this.gate = pr.world.config.value.gate;
    this.work = pr.moves.filter((move) => !this.isClean(move) && (move.forced || !pr.world.hidden.headLog));
    const requesters = this.requesters();
    const delegations = [...this.swarmDelegations(), ...this.vendorDelegations()];
    const exempt = this.gate.requester_may_approve.filter((login) => delegations.some(({ by }) => by === login));
    this.pieces = [
      { why: "author", contributors: [pr.author] },
      ...pr.commits
        .slice(pr.world.hidden.commits)
        .map((c) => ({ why: "credited", contributors: this.credited(c, exempt) })),
      ...this.work.map(({ by }) => ({ why: "pusher", contributors: [by] })),
      ...requesters.filter((login) => !exempt.includes(login)).map((by) => ({ why: "requester", contributors: [by] })),
    ];
  }

  passes(recipe) {
    const { pr, gate } = this;
    const latest = [...new Map(pr.reviews.map((review) => [review.by, review])).values()];
    const attestations = latest.filter(
      ({ state }) => state === "approved" || (state === "dismissed" && this.refuse("dismissed")),
    );
    const voucher = pr.happened.findLast(({ kind, label }) => kind === "labeled" && label === "swarm:vouch")?.by;
    if (gate.mutual_review && pr.labels.has("swarm:vouch") && voucher === pr.author) {
      attestations.push({ by: voucher, saw: pr.vouchedDiff });
    }
    const approvedBy = attestations
      .filter(({ by }) => this.isEligible(by, recipe) || this.refuse("not eligible"))
      .filter(
        (attestation) =>
          (this.same(attestation.saw, pr.diff) && !this.isAmbiguous(attestation)) || this.refuse("other content"),
      )
      .map(({ by }) => by);

    const counts = RECIPES.slice(0, RECIPES.indexOf(recipe) + 1).map((name) => gate.approvals[name]);
    const needed = Math.max(...counts) + (this.needsExtraApproval() ? 1 : 0);
    const independentOf = (pieces) =>
      approvedBy.filter((by) =>
        pieces.every(({ why, contributors }) => !contributors.includes(by) || this.refuse(why)),
      );
    const groups = gate.mutual_review ? this.pieces.map((piece) => [piece]) : [this.pieces];
    if (!groups.every((pieces) => independentOf(pieces).length >= needed)) return this.refuse("too few");
    if (pr.draft) return this.refuse("draft");
    const requestsChanges = ({ by, state }) => state === "changes_requested" && this.isEligible(by, recipe);
    return !latest.some(requestsChanges) || this.refuse("changes requested");
  }

  /** A label counts until an independent writer takes it off. */
  rank() {
    const stands = (name) => {
      const last = this.pr.happened.findLast(({ label }) => label === name);
      if (last?.kind !== "unlabeled") return last !== undefined;
      const contributed = this.pieces.some(({ contributors }) => contributors.includes(last.by));
      const borderline = this.requesters().includes(last.by) || !RECIPES.every((r) => this.isEligible(last.by, r));
      return !this.isWriter(last.by) || contributed || (this.strict && borderline) ? !this.refuse("label kept") : false;
    };
    return Math.max(0, ...Object.keys(RANK).map((name) => (stands(name) ? RANK[name] : 0)));
  }

  /** Records a reason and returns false, so that it can end a condition. */
  refuse(why) {
    this.refusals.add(why);
    return false;
  }

  isWriter(login) {
    return login !== null && !isBot(login) && this.world.writers.has(login);
  }

  isEligible(login, recipe) {
    // Anyone can raise the recipe with a label, so an empty list cannot undo a lower recipe's.
    const lists = RECIPES.slice(0, RECIPES.indexOf(recipe) + 1).map((name) => this.gate.approvers[name]);
    const listed = (lists.findLast((list) => list.length > 0) ?? []).flatMap(
      (name) => this.world.teams[name] ?? [name],
    );
    return this.isWriter(login) && (listed.length === 0 || listed.includes(login));
  }

  same(from: DiffRange, to: DiffRange) {
    const { files, conflict } = this.world.git.apply(from.mergeBase, from.head, to.mergeBase);
    return !conflict && differing(files, this.world.git.at(to.head).files).length === 0;
  }

  /** A commit that was the head before a review and again after it: either the page was stale or the review moved. */
  isAmbiguous({ commit, step }) {
    const arrivals = this.pr.moves.filter(({ to }) => to.head === commit);
    return this.strict && arrivals.some((move) => move.step < step) && arrivals.some((move) => move.step > step);
  }

  /** The push kept the diff, or restored that of the previous push, and brought in no commit that is now in the change. */
  isClean(move: BranchMove) {
    const { how, from, to } = move;
    const earlier = this.pr.moves[this.pr.moves.indexOf(move) - 1]?.to ?? from;
    if (this.strict && !["create", "update", "rebase"].includes(how)) return false;
    return (this.same(from, to) || this.same(earlier, to)) && !this.bringsInBaseCommits(move);
  }

  /** Whether the push brought in commits that belonged to the base then, and are part of the change now. */
  bringsInBaseCommits({ how, from, to, step }: BranchMove) {
    const { pr, strict } = this;
    const { git } = this.world;
    const later = pr.moves.filter((move) => move.step > step);
    if (strict) {
      const diffs = [...later.filter(({ forced }) => forced).map((move) => move.from), pr.diff];
      const shows = ({ mergeBase, head }, oid) => git.at(head).history.has(oid) && !git.at(mergeBase).history.has(oid);
      const copies = (diff) => diff === pr.diff || later.some((move) => move.from === diff && this.same(diff, move.to));
      if (diffs.some((diff) => copies(diff) && [from, to].some(({ mergeBase }) => shows(diff, mergeBase)))) return true;
    }
    // Whoever later reworked the branch, or landed the same content on the base, is responsible for it instead.
    const tip = { mergeBase: pr.baseTip, head: pr.baseTip };
    const landed = this.same({ mergeBase: git.mergeBase(pr.baseTip, to.mergeBase), head: to.mergeBase }, tip);
    if (!strict && landed) return false;
    const reworked = later.some((move) => move.forced && !this.same(move.from, move.to));
    const proposed = new Set(pr.commits.map(({ oid, origin }) => (reworked && !strict ? oid : origin)));
    const brought =
      how === "create" ? [...git.at(to.head).history] : git.range(from.head, to.mergeBase).map((c) => c.oid);
    return brought.some((oid) => proposed.has(oid));
  }

  /** The people whom a commit's author, committer and co-author fields make contributors. */
  credited(commit, exempt) {
    const { pr, strict } = this;
    const introducedBy = pr.moves.find(({ to }) => this.world.git.at(to.head).history.has(commit.oid));
    const cleanPusher =
      introducedBy && introducedBy.how !== "create" && this.isClean(introducedBy) ? introducedBy.by : undefined;
    const isCopy = commit.origin !== commit.oid;
    const isAgents = [swarm, claude].includes(commit.author) && !(strict && isCopy);
    const suggester = pr.suggesters.get(strict ? commit.oid : commit.origin);
    return [
      ...(commit.author === cleanPusher && commit.parents.length > 1 ? [] : [commit.author]),
      ...(commit.committer === cleanPusher ? [] : [commit.committer]),
      ...commit.coAuthors.filter((login) => login !== suggester && !(isAgents && exempt.includes(login))),
    ];
  }

  /** The times at which a bot opened the pull request or changed it. */
  botWork() {
    const all = [{ by: this.pr.author, ...this.pr.opened }, ...this.work];
    return all.filter(({ by }) => isBot(by) && by !== dependabot);
  }

  swarmDelegations() {
    const { pr } = this;
    const onIssue = pr.author === swarm ? pr.issue.happened : [];
    const start = onIssue.find(({ label }) => label === "swarm");
    const followsNewComments = ({ step }) =>
      onIssue.some((e) => e.kind === "commented" && this.isWriter(e.by) && e.step > start?.step && e.step < step);
    return [
      ...onIssue.filter((e) => e.label === "swarm" || (e.label === "swarm:continue" && followsNewComments(e))),
      ...pr.happened.filter(({ label }) => label === "swarm:fix"),
    ].filter(({ kind }) => kind === "labeled");
  }

  vendorDelegations() {
    const threads = [this.pr, ...(this.pr.author === claude ? [this.pr.issue] : [])];
    return threads.flatMap(({ happened, events }) =>
      happened
        .filter((e) => e.agent === claude || (e.kind === "labeled" && e.label === "claude") || /@claude/.test(e.body))
        .filter((e) => e.kind !== "commented" || events.some(({ body }) => body === e.body))
        .map((delegation) => {
          const deleted = (this.strict ? threads.flatMap((thread) => thread.happened) : happened).some(
            ({ kind, step }) => kind === "comment_deleted" && step > delegation.step,
          );
          return {
            ...delegation,
            explains: delegation.kind === "agent_started" || (delegation.kind !== "commented" && !deleted),
          };
        }),
    );
  }

  requesters() {
    const work = this.botWork().filter(({ by }) => by === claude);
    const wasActedOn = (delegation) => work.some((done) => (this.strict ? true : follows(done, delegation, 6 * HOUR)));
    return [...this.swarmDelegations(), ...this.vendorDelegations().filter(wasActedOn)].map(({ by }) => by);
  }

  /** GitHub records an agent's start just after the agent opens its pull request, so such a start may explain it. */
  isLateRecord({ kind, at }, done) {
    const { author, opened } = this.pr;
    const soon = at - Math.min(opened.at, done.at) <= HOUR / 12;
    return !this.strict && kind === "agent_started" && author === claude && soon && done.at <= at;
  }

  needsExtraApproval() {
    const { hidden } = this.world;
    if (hidden.headLog || hidden.commits > 0) return !this.refuse("hidden history");
    const explained = (done) => {
      const delegations = {
        [swarm]: this.swarmDelegations(),
        [claude]: this.vendorDelegations().filter((o) => o.explains),
      };
      const span = done.by === claude || this.strict ? 6 * HOUR : Infinity;
      return delegations[done.by]?.some(
        (delegation) =>
          this.isWriter(delegation.by) && (follows(done, delegation, span) || this.isLateRecord(delegation, done)),
      );
    };
    return !this.botWork().every(explained) && !this.refuse("nobody ordered it");
  }
}

function follows(work, delegation, span) {
  return work.step > delegation.step && work.at - delegation.at <= span;
}
