// Who gave an agent its work. If Alice has an agent write a change, she must not be the one to approve it, whichever
// branch or pull request that change has reached since.

import { isListed, isPerson } from "../../config/accounts.ts";
import { globMatcher } from "../../config/globs.ts";
import type { GateConfig } from "../../config/schema.ts";
import type { Login, Time } from "../../primitives.ts";
import type { Commit, Facts, OtherPull } from "../facts.ts";
import { type AgentPush, agentOf, originSearch, runsOf } from "./agent-commits.ts";
import { isCleanPush } from "./clean-push.ts";
import type { Delegation, OrderedPull } from "./delegation.ts";
import { withAncestors } from "./merged-work.ts";
import type { HeadPush, PushLog } from "./push-log.ts";
import { pullFixedOn, swarmDelegations } from "./swarm-delegations.ts";
import { hidesIssues, vendorDelegations } from "./vendor-delegations.ts";

export interface Delegations {
  /** `wasActedOn`: work of that agent followed. */
  readonly all: readonly (Delegation & { readonly wasActedOn: boolean })[];
  /** Bots whose work is in the pull request, with no writer's delegation to explain it. */
  readonly unexplainedBots: readonly Login[];
}

/** A bot pushing to a branch or, if there is no `push`, opening a pull request. */
interface BotAction {
  readonly by: Login;
  readonly at: Time;
  readonly push?: Pick<HeadPush, "before" | "after" | "forced">;
}

/** These take only fixed commands, such as "@dependabot rebase", so nobody can have them write a change of their own. */
const UPDATE_BOTS = ["dependabot[bot]", "renovate[bot]"];
/** Asking for a commit's pull requests costs a request. */
const MAX_ASSOCIATED_COMMITS = 10;

export function findDelegations(facts: Facts, gate: GateConfig, pushLog: PushLog): Delegations {
  const { pull, lookup } = facts;
  // A bot's own branch, with its own commits. Seeing that here saves the requests that `isCleanPush` would make.
  const startsOwnPull = ({ by, before, after }: HeadPush): boolean =>
    before === null && by === pull.author && pull.commits.some(({ oid }) => oid === after);
  // If Bob asks a bot only for a clean "Update branch", he has requested no change and stays independent.
  const work = botActions(gate, pull, pushLog.pushes)
    .filter((action) => mayBeOrdered(facts, gate, action))
    .filter(({ push }) => push === undefined || startsOwnPull(push) || !isCleanPush(facts, pushLog, push));

  // Alice may have given her order on another pull request from this branch, and closed that one since.
  const [firstPush, ...laterPushes] = work.filter(({ push }) => push !== undefined);
  const mayHaveOthers =
    firstPush && (laterPushes.length > 0 || firstPush.by !== pull.author || firstPush.at > pull.openedAt);
  const others = (mayHaveOthers ? lookup.pullsFromBranch(pull.branch) : []).filter(
    ({ number, closedAt }) => number !== pull.number && (closedAt === null || closedAt >= (firstPush?.at ?? 0)),
  );
  const here = delegationsOn(facts, gate, pull.branch, [pull, ...others], work, pushLog.complete);
  return combine([here, ...carriedWork(facts, gate, pushLog, here, work)]);
}

function combine(parts: readonly Delegations[]): Delegations {
  return {
    all: parts.flatMap(({ all }) => all),
    unexplainedBots: [...new Set(parts.flatMap(({ unexplainedBots }) => unexplainedBots))],
  };
}

function botActions(
  gate: GateConfig,
  pull: OrderedPull,
  pushes: readonly HeadPush[],
): (BotAction & { push?: HeadPush })[] {
  return [
    { by: pull.author, at: pull.openedAt },
    ...pushes.map((push) => ({ by: push.by, at: push.at, push })),
  ].flatMap(({ by, ...action }) => (by === null || isPerson(by, gate) ? [] : [{ ...action, by }]));
}

function mayBeOrdered(facts: Facts, gate: GateConfig, action: BotAction): boolean {
  return !UPDATE_BOTS.includes(action.by) || !isTrusted(facts, gate, action);
}

/**
 * Who ordered this work on a branch, from which `pulls` were opened.
 * @param isAllWork if not, work that cannot be seen may have followed a mention.
 */
function delegationsOn(
  facts: Facts,
  gate: GateConfig,
  branch: string,
  pulls: readonly OrderedPull[],
  work: readonly BotAction[],
  isAllWork = true,
): Delegations {
  const vendorAgents = [...new Set(work.map(({ by }) => by))].filter((bot) => bot !== facts.self);
  const all = [
    ...swarmDelegations(facts, gate, branch, pulls),
    ...vendorAgents.flatMap((agent) => pulls.flatMap((pull) => vendorDelegations(facts, gate, pull, agent))),
  ]
    .map((delegation) => {
      const { agent, at } = delegation;
      // The swarm's work may be published by another account than the gate's.
      const isByAgent = ({ by }: BotAction): boolean => by === agent || agent === facts.self;
      return { ...delegation, wasActedOn: !isAllWork || work.some((done) => isByAgent(done) && done.at >= at) };
    })
    .filter(({ isMention, wasActedOn }) => wasActedOn || !isMention);

  const unexplained = work.filter((action) => !isExplained(facts, all, action) && !isTrusted(facts, gate, action));
  const isHidden = vendorAgents.length > 0 && pulls.some((pull) => hidesIssues(facts, pull));
  return { all, unexplainedBots: [...unexplained.map(({ by }) => by), ...(isHidden ? vendorAgents : [])] };
}

function isExplained({ lookup }: Facts, delegations: readonly Delegation[], { by, at }: BotAction): boolean {
  return delegations.some(
    ({ agent, explains, requester }) =>
      agent === by && explains !== null && explains.after < at && at <= explains.until && lookup.canWrite(requester),
  );
}

/** Whether `gate.trusted_bots` covers the action. It then needs no requester, though a known one still counts. */
function isTrusted({ pull, lookup }: Facts, gate: GateConfig, { by, push }: BotAction): boolean {
  return gate.trusted_bots.some(({ login, paths }) => {
    if (!isListed(by, [login, `${login}[bot]`])) return false;
    // Opening a pull request changes no path. Each of the bot's pushes is checked against `paths` by itself.
    if (paths === undefined || push === undefined) return true;
    const from = push.forced || push.before === null ? pull.baseTip : push.before;
    const matches = globMatcher(paths);
    return lookup.changedPaths(from, push.after)?.every((path) => matches(path)) ?? false;
  });
}

/** Who ordered the agents' commits that no agent pushed here itself. */
function carriedWork(
  facts: Facts,
  gate: GateConfig,
  pushLog: PushLog,
  here: Delegations,
  work: readonly BotAction[],
): Delegations[] {
  const { pull, lookup, self } = facts;
  const agentCommits = pushLog.newCommits.flatMap((commit) => {
    const agent = agentOf(facts, gate, commit);
    return agent === null ? [] : [{ commit, agent }];
  });
  if (agentCommits.length === 0) return [];
  const arrivals = pushLog.pushes.map((push) => ({ push, commits: withAncestors(pull, [push.after]) }));
  const findOrigins = originSearch(facts, gate, pushLog);
  let associated = 0;

  const isAgentsOwnPush = (commit: Commit, { by, at, after }: HeadPush): boolean => {
    // A fix's branch also holds the commits of the pull request that it fixes.
    if (by === self && pullFixedOn(pull.branch) === null && isExplained(facts, here.all, { by, at })) return true;
    // An agent can also bring along its work for somebody else, by merging that branch or by starting from it.
    const mayBeOlder = commit.oid !== after || pull.events.some(({ kind }) => kind === "retargeted");
    return by === commit.author && runsOf(commit).length === 0 && !mayBeOlder;
  };

  return agentCommits.flatMap(({ commit, agent }): Delegations[] => {
    const arrival = arrivals.find(({ commits }) => commits.has(commit.oid))?.push;
    const push = { before: commit.parents[0] ?? null, after: commit.oid, forced: false };
    const action = { by: agent, at: arrival?.at ?? Number.POSITIVE_INFINITY, push };
    if ((arrival && isAgentsOwnPush(commit, arrival)) || !mayBeOrdered(facts, gate, action)) return [];

    const origins = findOrigins(commit);
    const isCountedHere = ({ by, branch, after }: AgentPush): boolean =>
      by === agent && branch === pull.branch && work.some((done) => done.push?.after === after);
    const fromPushes = origins.flatMap((origin) =>
      origin && !isCountedHere(origin) ? [delegationsBehind(facts, gate, origin, agent)] : [],
    );
    const isFound = !origins.includes(undefined);
    const isSquash = /\(#\d+\)$/.test(commit.headline);
    if (isFound && !isSquash) return fromPushes;

    const pulls = associated++ < MAX_ASSOCIATED_COMMITS ? lookup.pullsWithCommit(commit.oid) : [];
    const sources = pulls.filter(({ number }) => number !== pull.number);
    const fromPulls = sources.map((source) => delegationsOfPull(facts, gate, source));
    if (isFound || sources.some(({ author }) => author === agent)) return [...fromPushes, ...fromPulls];

    // A run on somebody's own machine commits under their name, which already makes them a contributor. And a bot
    // answers for what it pushed here, whichever bot that names as its author, and for the commits it opened this with.
    const answersForIt = ({ by, at, push: pushed }: BotAction): boolean =>
      arrival !== undefined && (pushed ? pushed === arrival : by === agent && arrival.at <= at);
    const isAccountedFor = runsOf(commit).length > 0 ? isPerson(commit.author, gate) : work.some(answersForIt);
    const { all } = delegationsOn(facts, gate, pull.branch, [pull], [action]);
    const unexplainedBots = isAccountedFor || isTrusted(facts, gate, action) ? [] : [agent];
    return [...fromPushes, ...fromPulls, { all, unexplainedBots }];
  });
}

/** Who ordered one push to some branch. Later orders there led to other commits, which are followed by themselves. */
function delegationsBehind(facts: Facts, gate: GateConfig, push: AgentPush, agent: Login): Delegations {
  const { by, at, branch } = push;
  // The pull requests that were open then or, if none was, the next one to be opened.
  const pulls = facts.lookup
    .pullsFromBranch(branch)
    .filter(({ closedAt }) => closedAt === null || closedAt >= at)
    .filter(({ openedAt }, index) => index === 0 || openedAt <= at);
  const { all, unexplainedBots } = delegationsOn(facts, gate, branch, pulls, [
    { by, at, push },
    { by: agent, at, push },
  ]);
  return {
    all: all.filter(({ wasActedOn }) => wasActedOn),
    unexplainedBots: unexplainedBots.filter((bot) => bot === by),
  };
}

/** Who ordered any of the agents' work in another pull request. */
function delegationsOfPull(facts: Facts, gate: GateConfig, source: OtherPull): Delegations {
  const log = facts.lookup.baseLog(source.branch, 0);
  const pushes = (log?.pushes ?? []).flatMap(({ after, ...push }) => (after === null ? [] : [{ ...push, after }]));
  const isAllWork = log?.last === true && pushes.some(({ after }) => after === source.head);
  const work = botActions(gate, source, pushes);
  const { all, unexplainedBots } = delegationsOn(facts, gate, source.branch, [source], work, isAllWork);
  return { all, unexplainedBots: isAllWork ? unexplainedBots : work.map(({ by }) => by) };
}
