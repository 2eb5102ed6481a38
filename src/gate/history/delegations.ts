// Who gave an agent its work. If Alice has an agent write a change, she must not be the one to approve it.

import { isListed, isPerson } from "../../config/accounts.ts";
import { globMatcher } from "../../config/globs.ts";
import { isStartLabel, normalizeLabel } from "../../config/labels.ts";
import type { GateConfig } from "../../config/schema.ts";
import type { Login, Time } from "../../primitives.ts";
import type { Facts, TimelineEvent } from "../facts.ts";
import { isCleanPush } from "./clean-push.ts";
import type { HeadPush, PushLog } from "./push-log.ts";

/**
 * A record that a person gave an agent work. It always costs the requester their independence. If it can be relied on,
 * it also explains the agent's work: the gate then knows who was behind that work, and needs no extra approval.
 */
interface Delegation {
  readonly requester: Login;
  /** What they did, for the check, such as "set `swarm:fix`". */
  readonly description: string;
  readonly agent: Login;
  /**
   * The period in which it explains the agent's work. `after` is exclusive, because work in the same second may have
   * come first. Null if someone could have staged or altered the evidence, as with a comment.
   */
  readonly explains: { readonly after: Time; readonly until: Time } | null;
}

export interface Delegations {
  readonly all: readonly Delegation[];
  /** Bots that opened the pull request or pushed work to it, with no writer's delegation to explain that. */
  readonly unexplainedBots: readonly Login[];
}

/** A bot pushing to the branch or, if there is no `push`, opening the pull request. */
interface BotAction {
  readonly by: Login;
  readonly at: Time;
  readonly push?: HeadPush;
}

export function findDelegations(facts: Facts, gate: GateConfig, pushLog: PushLog): Delegations {
  const { pull, lookup, self } = facts;
  const actions = [{ by: pull.author, at: pull.openedAt }, ...pushLog.pushes.map((push) => ({ ...push, push }))]
    .flatMap(({ by, ...action }): BotAction[] => (by === null || isPerson(by, gate) ? [] : [{ ...action, by }]))
    .filter((action) => !isTrusted(facts, gate, action));
  const bots = [...new Set(actions.map((action) => action.by))];
  const isWork = ({ push }: BotAction): boolean => push === undefined || !isCleanPush(facts, pushLog, push);

  // If Bob asks a bot only for a clean "Update branch", he has requested no change and stays independent.
  const vendorAgents = bots.filter(
    (bot) => bot !== self && actions.some((action) => action.by === bot && isWork(action)),
  );
  const all = [
    ...swarmDelegations(facts, gate),
    ...vendorAgents.flatMap((agent) => vendorDelegations(facts, gate, agent)),
  ];

  const isExplained = ({ by, at }: BotAction): boolean =>
    all.some(
      ({ agent, explains, requester }) =>
        agent === by && explains !== null && explains.after < at && at <= explains.until && lookup.canWrite(requester),
    );
  const unexplainedBots = bots.filter((bot) =>
    actions.some((action) => action.by === bot && !isExplained(action) && isWork(action)),
  );
  return { all, unexplainedBots };
}

/** Whether `gate.trusted_bots` covers the action. Such bots, like Dependabot, act on their own and need no requester. */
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

/**
 * Who gave Swarmgate's own agents work. A requester cannot erase this evidence: a label's event remains when the label
 * is removed, and the issue's number comes from the branch's name, not from the pull request's editable body.
 */
function swarmDelegations(facts: Facts, gate: GateConfig): Delegation[] {
  const { pull, lookup, self } = facts;
  const fromEvent = ({ by, at }: TimelineEvent, description: string): Delegation[] =>
    isPerson(by, gate)
      ? [{ requester: by, description, agent: self, explains: { after: at, until: Number.POSITIVE_INFINITY } }]
      : [];

  const delegations = pull.events.flatMap((event) =>
    setsLabel(event, "swarm:fix") ? fromEvent(event, "set `swarm:fix`") : [],
  );

  const issue = /^swarm\/issue-(\d{1,9})(?!\d)/.exec(pull.branch)?.[1];
  let newComments: TimelineEvent[] = [];
  for (const event of issue === undefined ? [] : (lookup.timeline(Number(issue)) ?? [])) {
    if (event.kind === "commented" || event.kind === "comment_deleted") newComments.push(event);
    if (event.kind !== "labeled") continue;
    const startsRun = isStartLabel(event.label);
    if (!startsRun && !setsLabel(event, "swarm:continue")) continue;
    // `swarm:continue` alone only accepts the plan. With new comments, it passes instructions on to the agents.
    if (startsRun) delegations.push(...fromEvent(event, `set \`${event.label}\` on issue ${issue}`));
    else if (newComments.some((comment) => reachesAgents(facts, gate, comment))) {
      delegations.push(...fromEvent(event, `set \`swarm:continue\` on issue ${issue} with new comments`));
    }
    // Only a writer's label starts a run. After anyone else's, the comments are still new to the agents.
    if (isPerson(event.by, gate) && lookup.canWrite(event.by)) newComments = [];
  }
  return delegations;
}

function setsLabel(event: TimelineEvent, label: string): boolean {
  return event.kind === "labeled" && normalizeLabel(event.label) === label;
}

/** Agents are shown only writers' comments. A deleted comment counts, since it may have been a writer's. */
function reachesAgents({ lookup }: Facts, gate: GateConfig, { kind, by }: TimelineEvent): boolean {
  return kind === "comment_deleted" || (isPerson(by, gate) && lookup.canWrite(by));
}

/** How long a delegation explains the work of another vendor's agent: the time limit of a GitHub-hosted workflow job. */
const MAX_WORK_MS = 6 * 3600_000;
/** Copilot opens its pull request first, and GitHub records who started it up to this much later. */
const START_LAG_MS = 5 * 60_000;

/** Who gave another vendor's agent its work, on the pull request or on an issue that it closes. */
function vendorDelegations({ pull, lookup }: Facts, gate: GateConfig, agent: Login): Delegation[] {
  const pullTimeline = lookup.timeline(pull.number) ?? [];
  const issueTimelines = pull.issues.map((issue) => lookup.timeline(issue) ?? []);
  const deletions = [pullTimeline, ...issueTimelines].flat().filter((event) => event.kind === "comment_deleted");
  const allowedLag = ({ at }: TimelineEvent): number =>
    pull.author === agent && at - pull.openedAt <= START_LAG_MS ? START_LAG_MS + 1 : 0;

  const delegationsIn = (events: readonly TimelineEvent[], mayExplain: boolean): Delegation[] =>
    events.flatMap((event) => {
      const description = describeDelegation(event, agent);
      if (description === null || !isPerson(event.by, gate)) return [];
      const explains = mayExplain ? explainedPeriod(event, allowedLag(event), deletions) : null;
      return [{ requester: event.by, description, agent, explains }];
    });

  // Alice could type "Closes #1" into the body to pass her request off as Bob's, who assigned issue 1 to the agent. So
  // an issue explains the work only if the agent itself linked the pull request to it.
  const isLinkedByAgent = (events: readonly TimelineEvent[]): boolean =>
    events.some((event) => event.kind === "referenced" && event.pull === pull.number && event.by === agent);
  return [
    ...delegationsIn(pullTimeline, true),
    ...issueTimelines.flatMap((events) => delegationsIn(events, isLinkedByAgent(events))),
  ];
}

function explainedPeriod(
  { kind, at }: TimelineEvent,
  lag: number,
  deletions: readonly TimelineEvent[],
): Delegation["explains"] {
  if (kind === "agent_started") return { after: at - lag, until: at + MAX_WORK_MS };
  // A comment explains nothing, because it can be edited or deleted. Nor does an assignment or label once a later
  // comment was deleted: Alice may have written "@claude add this" after Bob's assignment, and then removed it.
  if (kind === "commented" || deletions.some((deletion) => deletion.at >= at)) return null;
  return { after: at, until: at + MAX_WORK_MS };
}

/** How the event gave the agent work, or null if it did not. */
function describeDelegation(event: TimelineEvent, agent: Login): string | null {
  const handle = handleOf(agent);
  if (event.kind === "agent_started" && event.agent === agent) return `started \`${agent}\``;
  if (event.kind === "assigned" && event.agent === agent) return `assigned the work to \`${agent}\``;
  if (setsLabel(event, handle)) return `set the label \`${handle}\``;
  if (event.kind === "commented" && mentions(event.body, handle)) return `called on \`${agent}\` in a comment`;
  return null;
}

function mentions(comment: string, handle: string): boolean {
  const words = comment.toLowerCase().split(/[^\w@-]+/);
  return words.includes(`@${handle}`);
}

/** The agents whose handle differs from their bot account's name. */
const HANDLES: Readonly<Record<Login, string>> = {
  "chatgpt-codex-connector[bot]": "codex",
  "copilot-swe-agent[bot]": "copilot",
  "devin-ai-integration[bot]": "devin",
  "google-labs-jules[bot]": "jules",
  "openhands-ai[bot]": "openhands",
};

/** What people type after `@`, or set as a label, to give a bot work. */
function handleOf(bot: Login): string {
  return Object.hasOwn(HANDLES, bot) ? `${HANDLES[bot]}` : bot.replace("[bot]", "").toLowerCase();
}
