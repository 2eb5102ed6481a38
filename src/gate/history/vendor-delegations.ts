// Who gave another vendor's agent its work, on a pull request or on an issue that the pull request closes or once closed.

import { isPerson } from "../../config/accounts.ts";
import type { GateConfig } from "../../config/schema.ts";
import type { Login } from "../../primitives.ts";
import type { Facts, TextVersion, TimelineEvent } from "../facts.ts";
import { type Delegation, type OrderedPull, onOtherPull } from "./delegation.ts";
import { setsLabel } from "./swarm-delegations.ts";

/** How long a delegation explains the work of another vendor's agent: the time limit of a GitHub-hosted workflow job. */
const MAX_WORK_MS = 6 * 3600_000;
/** Copilot opens its pull request first, and GitHub records who started it up to this much later. */
const START_LAG_MS = 5 * 60_000;

/** Each issue costs two requests, and a description can name any number of them. */
const MAX_ISSUES = 20;
const CLOSES =
  /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)[\s:*_[]{1,20}(?:[\w./-]{0,140}#|GH-|https?:\S{1,200}\/issues\/)(\d{1,9})\b/gi;

export function vendorDelegations(facts: Facts, gate: GateConfig, pull: OrderedPull, agent: Login): Delegation[] {
  const { lookup } = facts;
  const descriptions = lookup.threadText(pull.number)?.descriptions ?? [];
  const issues = new Set([...issuesClosedBy(descriptions).slice(0, MAX_ISSUES), ...pull.issues]);
  const timelineOf = (number: number): readonly TimelineEvent[] => lookup.timeline(number) ?? [];
  const deletions = [pull.number, ...issues].flatMap(timelineOf).filter((event) => event.kind === "comment_deleted");
  const allowedLag = ({ kind, at }: TimelineEvent): number =>
    kind === "agent_started" && pull.author === agent && at - pull.openedAt <= START_LAG_MS ? START_LAG_MS + 1 : 0;

  const fromEvents = (number: number, mayExplain: boolean): Delegation[] =>
    timelineOf(number).flatMap((event) => {
      const description = describeDelegation(event, agent);
      if (description === null || !isPerson(event.by, gate)) return [];
      const at = event.at - allowedLag(event);
      // An assignment or label explains nothing once a later comment was deleted: Alice may have written "@claude add
      // this" after Bob's assignment, and then removed it.
      const isReliable = event.kind === "agent_started" || deletions.every((deletion) => deletion.at < event.at);
      const explains = mayExplain && isReliable ? { after: at, until: event.at + MAX_WORK_MS } : null;
      return [{ requester: event.by, description, agent, at, explains }];
    });

  // Text explains nothing, because it can be edited or deleted. A version that was deleted may have been an order.
  const fromTexts = (place: string, versions: readonly TextVersion[]): Delegation[] =>
    versions.flatMap(({ by, at, text }) => {
      if (!isPerson(by, gate) || (text !== null && !mentions(text, handleOf(agent)))) return [];
      const description = `${text === null ? "may have called" : "called"} on \`${agent}\` in ${place}`;
      return [{ requester: by, description, agent, at, isMention: true, explains: null }];
    });
  const fromThread = (number: number, mayExplain: boolean): Delegation[] => {
    const events = timelineOf(number);
    const thread = lookup.threadText(number);
    const comments = events.flatMap((event) => (event.kind === "commented" ? [{ ...event, text: event.body }] : []));
    const renames = events.flatMap((event) => (event.kind === "renamed" ? [{ ...event, text: event.to }] : []));
    const opening = thread?.descriptions[0];
    const firstTitle = opening ? [{ ...opening, text: renames[0]?.from ?? thread.title }] : [];
    return [
      ...fromEvents(number, mayExplain),
      ...fromTexts("a comment", comments),
      ...fromTexts("a description", thread?.descriptions ?? []),
      ...fromTexts("a title", [...firstTitle, ...renames]),
    ];
  };

  // Alice could type "Closes #1" into the body to pass her request off as Bob's, who assigned issue 1 to the agent. So
  // an issue explains the work only if the agent itself wrote that, and linked the pull request to it.
  const closedByAgent = issuesClosedBy(descriptions.filter(({ by }) => by === agent));
  const isLinkedByAgent = (issue: number): boolean =>
    closedByAgent.includes(issue) &&
    timelineOf(issue).some((event) => event.kind === "referenced" && event.pull === pull.number && event.by === agent);
  const closedFromStart = [...issuesClosedBy(descriptions.slice(0, 1)), ...closedByAgent];
  const fromIssue = (issue: number): Delegation[] =>
    fromThread(issue, isLinkedByAgent(issue)).map((found) => ({
      ...found,
      isLinkedByEdit: !closedFromStart.includes(issue),
    }));
  return [
    ...fromThread(pull.number, true),
    ...fromTexts("a review", lookup.reviewTexts(pull.number)),
    ...[...issues].flatMap(fromIssue),
  ].map((found) => ({ ...found, description: found.description + onOtherPull(facts.pull, pull.number) }));
}

/** Whether the pull request may have closed an issue that is not read, so that a requester could be missed. */
export function hidesIssues({ lookup }: Facts, pull: OrderedPull): boolean {
  const descriptions = lookup.threadText(pull.number)?.descriptions ?? [];
  return descriptions.some(({ text }) => text === null) || issuesClosedBy(descriptions).length > MAX_ISSUES;
}

/** Oldest first, so that a later edit cannot push an issue past the limit. */
function issuesClosedBy(descriptions: readonly TextVersion[]): number[] {
  const matches = descriptions.flatMap(({ text }) => [...(text ?? "").matchAll(CLOSES)]);
  return [...new Set(matches.map((match) => Number(match[1])))];
}

/** How the event gave the agent work, or null if it did not. */
function describeDelegation(event: TimelineEvent, agent: Login): string | null {
  const handle = handleOf(agent);
  if (event.kind === "agent_started" && event.agent === agent) return `started \`${agent}\``;
  if (event.kind === "assigned" && event.agent === agent) return `assigned the work to \`${agent}\``;
  return setsLabel(event, handle) ? `set the label \`${handle}\`` : null;
}

function mentions(text: string, handle: string): boolean {
  const words = text.toLowerCase().split(/[^\w@-]+/);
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
