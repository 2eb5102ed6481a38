import type { DiffRange } from "../../../src/gate/facts.ts";
import { differing } from "../world/git.ts";
import { claude, dependabot, machine, swarm } from "../world/people.ts";
import type { Deed, PullRequest } from "../world/pull-request.ts";
import { HOUR } from "../world/world.ts";

// The rules, applied to what really happened. It shares no code with the gate and never sees its facts.
//
// Where the rules leave room, or two histories look alike from outside, there is a lenient and a strict reading.
// The gate may pass only what the lenient one passes, and must pass what the strict one does.

const RECIPES = ["pair", "team", "full"];
const RANK = { api: 1, security: 2 };

export interface Ruling {
  mayPass: boolean;
  mustPass: boolean;
  /** Why approvals were refused, or more were needed, on the lenient reading. */
  refusals: Set<string>;
}

export function rule(pr: PullRequest): Ruling {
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
  readonly work: Deed[];
  readonly pieces: { why: string; hands: (string | null)[] }[];

  constructor(
    readonly pr: PullRequest,
    readonly strict: boolean,
  ) {
    this.world = pr.world;
    this.gate = pr.world.config.value.gate;
    this.work = pr.deeds.filter((deed) => !this.isClean(deed) && (deed.forced || !pr.world.hidden.headLog));
    const requesters = this.requesters();
    const orders = [...this.swarmOrders(), ...this.vendorOrders()];
    const excused = this.gate.requester_may_approve.filter((login) => orders.some(({ by }) => by === login));
    this.pieces = [
      { why: "author", hands: [pr.author] },
      ...pr.commits.slice(pr.world.hidden.commits).map((c) => ({ why: "credited", hands: this.credited(c, excused) })),
      ...this.work.map(({ by }) => ({ why: "pusher", hands: [by] })),
      ...requesters.filter((login) => !excused.includes(login)).map((by) => ({ why: "requester", hands: [by] })),
    ];
  }

  passes(recipe) {
    const { pr, gate } = this;
    const latest = [...new Map(pr.reviews.map((review) => [review.by, review])).values()];
    const words = latest.filter(({ state }) => state === "approved" || (state === "dismissed" && this.no("dismissed")));
    const voucher = pr.happened.findLast(({ kind, label }) => kind === "labeled" && label === "swarm:vouch")?.by;
    if (gate.mutual_review && pr.labels.has("swarm:vouch") && voucher === pr.author) {
      words.push({ by: voucher, saw: pr.vouchedFor });
    }
    const backers = words
      .filter(({ by }) => this.isEligible(by, recipe) || this.no("not eligible"))
      .filter((word) => (this.same(word.saw, pr.view) && !this.isAmbiguous(word)) || this.no("other content"))
      .map(({ by }) => by);

    const counts = RECIPES.slice(0, RECIPES.indexOf(recipe) + 1).map((name) => gate.approvals[name]);
    const needed = Math.max(...counts) + (this.isInDoubt() ? 1 : 0);
    const outside = (pieces) =>
      backers.filter((by) => pieces.every(({ why, hands }) => !hands.includes(by) || this.no(why)));
    const groups = gate.mutual_review ? this.pieces.map((piece) => [piece]) : [this.pieces];
    if (!groups.every((pieces) => outside(pieces).length >= needed)) return this.no("too few");
    if (pr.draft) return this.no("draft");
    const objects = ({ by, state }) => state === "changes_requested" && this.isEligible(by, recipe);
    return !latest.some(objects) || this.no("changes requested");
  }

  /** A label counts until an independent writer takes it off. */
  rank() {
    const stands = (name) => {
      const last = this.pr.happened.findLast(({ label }) => label === name);
      if (last?.kind !== "unlabeled") return last !== undefined;
      const hadHand = this.pieces.some(({ hands }) => hands.includes(last.by));
      const doubtful = this.requesters().includes(last.by) || !RECIPES.every((r) => this.isEligible(last.by, r));
      return !this.isWriter(last.by) || hadHand || (this.strict && doubtful) ? !this.no("label kept") : false;
    };
    return Math.max(0, ...Object.keys(RANK).map((name) => (stands(name) ? RANK[name] : 0)));
  }

  no(why) {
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
    const arrivals = this.pr.deeds.filter(({ to }) => to.head === commit);
    return this.strict && arrivals.some((deed) => deed.step < step) && arrivals.some((deed) => deed.step > step);
  }

  /** It left the change as it was, or as the last push had made it, and brought in nothing that is proposed now. */
  isClean(deed: Deed) {
    const { how, from, to } = deed;
    const earlier = this.pr.deeds[this.pr.deeds.indexOf(deed) - 1]?.to ?? from;
    if (this.strict && !["cut", "update", "rebase"].includes(how)) return false;
    return (this.same(from, to) || this.same(earlier, to)) && !this.smuggles(deed);
  }

  /** Commits that were base when they came to the branch, and are now part of the change. */
  smuggles({ how, from, to, step }: Deed) {
    const { pr, strict } = this;
    const { git } = this.world;
    const later = pr.deeds.filter((deed) => deed.step > step);
    if (strict) {
      const views = [...later.filter(({ forced }) => forced).map((deed) => deed.from), pr.view];
      const shows = ({ mergeBase, head }, oid) => git.at(head).history.has(oid) && !git.at(mergeBase).history.has(oid);
      const copies = (view) => view === pr.view || later.some((deed) => deed.from === view && this.same(view, deed.to));
      if (views.some((view) => copies(view) && [from, to].some(({ mergeBase }) => shows(view, mergeBase)))) return true;
    }
    // Whoever later reworked the branch, or landed the same content on the base, answers for it instead.
    const tip = { mergeBase: pr.baseTip, head: pr.baseTip };
    const landed = this.same({ mergeBase: git.mergeBase(pr.baseTip, to.mergeBase), head: to.mergeBase }, tip);
    if (!strict && landed) return false;
    const reworked = later.some((deed) => deed.forced && !this.same(deed.from, deed.to));
    const proposed = new Set(pr.commits.map(({ oid, origin }) => (reworked && !strict ? oid : origin)));
    const brought = how === "cut" ? [...git.at(to.head).history] : git.range(from.head, to.mergeBase).map((c) => c.oid);
    return brought.some((oid) => proposed.has(oid));
  }

  credited(commit, excused) {
    const { pr, strict } = this;
    const maker = pr.deeds.find(({ to }) => this.world.git.at(to.head).history.has(commit.oid));
    const tidier = maker && maker.how !== "cut" && this.isClean(maker) ? maker.by : undefined;
    const isCopy = commit.origin !== commit.oid;
    const isAgents = [swarm, claude].includes(commit.author) && !(strict && isCopy);
    const suggester = pr.suggesters.get(strict ? commit.oid : commit.origin);
    return [
      ...(commit.author === tidier && commit.parents.length > 1 ? [] : [commit.author]),
      ...(commit.committer === tidier ? [] : [commit.committer]),
      ...commit.coAuthors.filter((login) => login !== suggester && !(isAgents && excused.includes(login))),
    ];
  }

  /** The moments at which a bot opened the pull request or changed it. */
  botWork() {
    const all = [{ by: this.pr.author, ...this.pr.opened }, ...this.work];
    return all.filter(({ by }) => isBot(by) && by !== dependabot);
  }

  swarmOrders() {
    const { pr } = this;
    const onIssue = pr.author === swarm ? pr.issue.happened : [];
    const start = onIssue.find(({ label }) => label === "swarm");
    const steered = ({ step }) =>
      onIssue.some((e) => e.kind === "commented" && this.isWriter(e.by) && e.step > start?.step && e.step < step);
    return [
      ...onIssue.filter((e) => e.label === "swarm" || (e.label === "swarm:continue" && steered(e))),
      ...pr.happened.filter(({ label }) => label === "swarm:fix"),
    ].filter(({ kind }) => kind === "labeled");
  }

  vendorOrders() {
    const threads = [this.pr, ...(this.pr.author === claude ? [this.pr.issue] : [])];
    return threads.flatMap(({ happened, events }) =>
      happened
        .filter((e) => e.agent === claude || (e.kind === "labeled" && e.label === "claude") || /@claude/.test(e.body))
        .filter((e) => e.kind !== "commented" || events.some(({ body }) => body === e.body))
        .map((order) => {
          const deleted = (this.strict ? threads.flatMap((thread) => thread.happened) : happened).some(
            ({ kind, step }) => kind === "comment_deleted" && step > order.step,
          );
          return { ...order, explains: order.kind === "agent_started" || (order.kind !== "commented" && !deleted) };
        }),
    );
  }

  requesters() {
    const work = this.botWork().filter(({ by }) => by === claude);
    const heeded = (order) => work.some((done) => (this.strict ? true : follows(done, order, 6 * HOUR)));
    return [...this.swarmOrders(), ...this.vendorOrders().filter(heeded)].map(({ by }) => by);
  }

  /** GitHub records an agent's start just after the agent opens its pull request, so a start that soon may be the one. */
  isLateRecord({ kind, at }, done) {
    const { author, opened } = this.pr;
    const soon = at - Math.min(opened.at, done.at) <= HOUR / 12;
    return !this.strict && kind === "agent_started" && author === claude && soon && done.at <= at;
  }

  isInDoubt() {
    const { hidden } = this.world;
    if (hidden.headLog || hidden.commits > 0) return !this.no("hidden history");
    const explained = (done) => {
      const orders = { [swarm]: this.swarmOrders(), [claude]: this.vendorOrders().filter((o) => o.explains) };
      const span = done.by === claude || this.strict ? 6 * HOUR : Infinity;
      return orders[done.by]?.some(
        (order) => this.isWriter(order.by) && (follows(done, order, span) || this.isLateRecord(order, done)),
      );
    };
    return !this.botWork().every(explained) && !this.no("nobody ordered it");
  }
}

function follows(work, order, span) {
  return work.step > order.step && work.at - order.at <= span;
}
