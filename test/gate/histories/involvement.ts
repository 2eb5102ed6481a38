// Who really had a hand in a pull request, by "Who is independent" in docs/gate.md. Part of the oracle.

import type { DiffRange } from "../../../src/gate/facts.ts";
import { differing } from "../world/git.ts";
import { claude, dependabot, machine, swarm } from "../world/people.ts";
import type { BranchMove, PullRequest } from "../world/pull-request.ts";
import { HOUR } from "../world/world.ts";
import type { Repository } from "./repository.ts";

export const isBot = (login) => login.endsWith("[bot]") || login === machine;

const isMention = ({ kind }) => kind === "commented" || kind === "mentioned";

export class Involvement {
  readonly world: Repository;
  /** The pushes that changed what is proposed, as far as GitHub keeps a trace of them. */
  readonly work: BranchMove[];
  /** The pull request that used this branch before. */
  readonly earlier: PullRequest | undefined;
  /** The pull requests whose agents' work was brought here. */
  readonly sources: Involvement[];
  readonly requesters: string[];
  /** Each piece of work, and who may not approve it. */
  readonly pieces: { why: string; contributors: (string | null)[] }[];

  constructor(
    readonly pr: PullRequest,
    readonly strict: boolean,
  ) {
    this.world = pr.world as Repository;
    const { hidden, pulls } = this.world;
    this.earlier = pulls.find((other) => other.branch === pr.branch && other.number < pr.number);
    // Emptying the branch before the opening leaves as little of its past as deleting it does.
    const wasEmptied = !strict && pr.moves[0].how === "create";
    this.work = [
      ...(this.earlier && !hidden.headLog && !wasEmptied && !this.wasMerged() ? this.earlier.moves : []),
      ...pr.moves.filter(
        (move) => !this.isClean(move) && (!hidden.headLog || (move.forced && move.step > pr.opened.step)),
      ),
    ];
    const allSources = pr.taken.map(({ source }) => new Involvement(source, strict));
    this.sources = allSources.filter((_, index) => strict || this.leftTrace(pr.taken[index]));
    this.requesters = this.findRequesters();
    // An order that the gate need not find was still given, so `requester_may_approve` covers it.
    const delegations = [this, ...allSources].flatMap((one) => [...one.swarmDelegations(), ...one.vendorDelegations()]);
    const exempt = this.world.settings.requester_may_approve.filter((login) =>
      delegations.some(({ by }) => by === login),
    );
    this.pieces = [
      { why: "author", contributors: [pr.author] },
      ...pr.commits
        .slice(hidden.commits)
        .filter((commit) => !this.isMergedCommit(commit))
        .map((c) => ({ why: "credited", contributors: this.credited(c, exempt) })),
      ...this.work.map(({ by }) => ({ why: "pusher", contributors: [by] })),
      ...this.requesters
        .filter((login) => !exempt.includes(login))
        .map((by) => ({ why: "requester", contributors: [by] })),
    ];
  }

  isWriter(login) {
    return login !== null && !isBot(login) && this.world.writers.has(login);
  }

  tookPart(login) {
    return this.requesters.includes(login) || this.pieces.some(({ contributors }) => contributors.includes(login));
  }

  isIndependentWriter(login) {
    return this.isWriter(login) && !this.tookPart(login);
  }

  baseHasEarlierWork() {
    return this.hasContentOf(this.pr.baseTip, this.earlier.closed.head);
  }

  hasContentOf(baseTip, head) {
    return this.same(
      { mergeBase: this.world.git.mergeBase(baseTip, head), head },
      { mergeBase: baseTip, head: baseTip },
    );
  }

  /** Whether the branch's earlier pull request was merged, and is not being proposed again. */
  wasMerged() {
    const { pr, strict } = this;
    const { head, mergeCommit } = this.earlier.closed;
    if (mergeCommit === null) return false;
    if (strict && !this.baseStillHas(mergeCommit)) return false;
    const isStillHere = pr.commits.some(({ oid }) => oid === head) || (strict && this.world.hidden.commits > 0);
    return !isStillHere || this.baseHasEarlierWork();
  }

  isMergedCommit({ oid, origin }) {
    if (!this.earlier?.moves.some(({ to }) => to.head === (this.strict ? oid : origin))) return false;
    return this.wasMerged() && this.baseHasEarlierWork();
  }

  /** Whether GitHub still shows that all the agents' commits of another pull request are here. */
  leftTrace({ how, source, commits, step }) {
    const { hidden } = this.world;
    if (hidden.headLog) return false;
    const shown = this.pr.commits.slice(hidden.commits);
    const isHere = (origin) => shown.some((commit) => commit.origin === origin);
    if (how !== "squash") return commits.every(({ origin }) => isHere(origin));
    // A squash keeps only the messages, and only the swarm's name their run.
    return source.author !== claude && isHere(this.pr.moves.find((move) => move.step === step).to.head);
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
    // Emptying a used branch is like creating it empty. After a squash merge, that may not change a byte of it.
    if (!this.strict && how === "create") {
      const [before, after] = [from, to].map(({ head }) => this.world.git.at(head).files);
      return (from.head !== to.head && differing(before, after).length === 0) || !this.bringsInBaseCommits(move);
    }
    if (this.strict && move.beforeRetarget) {
      // The new base must still have what the parent had changed.
      if (!this.baseStillHas(to.mergeBase) || !this.hasContentOf(to.mergeBase, from.mergeBase)) return false;
    }
    if (this.strict && !["create", "update", "rebase"].includes(how)) return false;
    return (this.same(from, to) || this.same(earlier, to)) && !this.bringsInBaseCommits(move);
  }

  baseStillHas(commit) {
    return this.world.git.at(this.pr.baseTip).history.has(commit);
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
    return all.filter(({ by }) => isBot(by));
  }

  swarmDelegations() {
    const { pr } = this;
    const onIssue = pr.author === swarm ? pr.issue.happened : [];
    // GitHub shows only today's access. A label by somebody who has lost it looks like one that started no run.
    const start = onIssue.find(({ label, by }) => label === "swarm" && (!this.strict || this.isWriter(by)));
    const followsNewComments = ({ step }) =>
      onIssue.some(
        (e) => e.kind === "commented" && this.isWriter(e.by) && e.step > (start?.step ?? 0) && e.step < step,
      );
    return [
      ...onIssue.filter((e) => e.label === "swarm" || (e.label === "swarm:continue" && followsNewComments(e))),
      ...pr.happened.filter(({ label }) => label === "swarm:fix"),
    ].filter(({ kind }) => kind === "labeled");
  }

  showsIssue() {
    return this.pr.descriptions.some(({ text }) => text?.includes(`Closes #${this.pr.issue.number}`));
  }

  vendorDelegations() {
    const threads = [
      this.pr,
      ...(this.pr.author === claude && (this.strict || this.showsIssue()) ? [this.pr.issue] : []),
    ];
    return threads.flatMap(({ happened, events }) =>
      happened
        .filter((e) => e.agent === claude || (e.kind === "labeled" && e.label === "claude") || /@claude/.test(e.body))
        .filter((e) => e.kind !== "commented" || events.some(({ body }) => body === e.body))
        .filter((e) => e.version?.text !== null)
        .map((delegation) => {
          const deleted = (this.strict ? threads.flatMap((thread) => thread.happened) : happened).some(
            ({ kind, step }) => kind === "comment_deleted" && step > delegation.step,
          );
          return {
            ...delegation,
            explains: delegation.kind === "agent_started" || (!isMention(delegation) && !deleted),
          };
        }),
    );
  }

  findRequesters() {
    const work = this.botWork().filter(({ by }) => by === claude);
    const wasActedOn = (delegation) =>
      work.some((done) =>
        this.strict ? !isMention(delegation) || done.step > delegation.step : follows(done, delegation, 6 * HOUR),
      );
    const own = [...this.swarmDelegations(), ...this.vendorDelegations().filter(wasActedOn)].map(({ by }) => by);
    return [...own, ...this.sources.flatMap(({ requesters }) => requesters)];
  }

  /** GitHub records an agent's start just after the agent opens its pull request, so such a start may explain it. */
  isLateRecord({ kind, at }, done) {
    const { author, opened } = this.pr;
    const soon = at - Math.min(opened.at, done.at) <= HOUR / 12;
    return !this.strict && kind === "agent_started" && author === claude && soon && done.at <= at;
  }

  hasHiddenHistory() {
    return this.world.hidden.headLog || this.world.hidden.commits > 0;
  }

  hasUnorderedWork() {
    const wasWriter = (login) => (this.strict ? this.isWriter(login) : this.world.people.includes(login));
    const explained = (done) => {
      const delegations = {
        [swarm]: this.swarmDelegations(),
        [claude]: this.vendorDelegations().filter((o) => o.explains),
      };
      const span = done.by === claude || this.strict ? 6 * HOUR : Infinity;
      return delegations[done.by]?.some(
        (delegation) =>
          wasWriter(delegation.by) && (follows(done, delegation, span) || this.isLateRecord(delegation, done)),
      );
    };
    const isTrusted = ({ by }) => this.world.settings.trusted_bots.includes(by);
    // A deleted version of the description may have linked an issue, or held an order.
    const hidesOrders = this.pr.descriptions.some(({ text }) => text === null);
    if (this.strict && hidesOrders && this.botWork().some(({ by }) => by !== swarm && by !== dependabot)) return true;
    return (
      !this.botWork().every((done) => isTrusted(done) || explained(done)) ||
      this.sources.some((source) => source.hasUnorderedWork())
    );
  }
}

function follows(work, delegation, span) {
  return work.step > delegation.step && work.at - delegation.at <= span;
}
