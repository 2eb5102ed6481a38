import { isPerson } from "../config/accounts.ts";
import { normalizeLabel } from "../config/labels.ts";
import type { GateConfig } from "../config/schema.ts";
import type { Login } from "../primitives.ts";
import type { Facts, TimelineEvent } from "./facts.ts";
import type { Order } from "./orders.ts";
import { handleOf } from "./vendor-agents.ts";

/** An order explains the agent's work for as long as a hosted job may run. */
const WORK_MS = 6 * 3600_000;
/** Copilot opens its pull request first, and GitHub records who started it just after. */
const START_LAG_MS = 5 * 60_000;

/** Who gave another vendor's agent its work, on the pull request or on an issue that it closes. */
export function vendorOrders({ pull, lookup }: Facts, gate: GateConfig, agent: Login): Order[] {
  const own = lookup.timeline(pull.number) ?? [];
  const ofIssues = pull.issues.map((issue) => lookup.timeline(issue) ?? []);
  const deletions = [own, ...ofIssues].flat().filter((event) => event.kind === "comment_deleted");
  const lagOf = ({ at }: TimelineEvent): number =>
    pull.author === agent && at - pull.openedAt <= START_LAG_MS ? START_LAG_MS + 1 : 0;

  const ordersIn = (events: readonly TimelineEvent[], linked: boolean): Order[] =>
    events.flatMap((event) => {
      const how = describe(event, agent);
      if (how === null || !isPerson(event.by, gate)) return [];
      return [{ by: event.by, how, agent, explains: linked ? periodOf(event, lagOf(event), deletions) : null }];
    });

  // Anyone can type "Closes #1" into the body, so an issue explains only a pull request that the agent linked to it.
  const linkedByAgent = (events: readonly TimelineEvent[]): boolean =>
    events.some((event) => event.kind === "referenced" && event.pull === pull.number && event.by === agent);
  return [...ordersIn(own, true), ...ofIssues.flatMap((events) => ordersIn(events, linkedByAgent(events)))];
}

function periodOf({ kind, at }: TimelineEvent, lag: number, deletions: readonly TimelineEvent[]): Order["explains"] {
  if (kind === "agent_started") return { after: at - lag, until: at + WORK_MS };
  // A comment can be edited or deleted, so it only excludes; and a deleted one may have been somebody else's order.
  if (kind === "commented" || deletions.some((deletion) => deletion.at >= at)) return null;
  return { after: at, until: at + WORK_MS };
}

function describe(event: TimelineEvent, agent: Login): string | null {
  const handle = handleOf(agent);
  if (event.kind === "agent_started" && event.agent === agent) return `started \`${agent}\``;
  if (event.kind === "assigned" && event.agent === agent) return `assigned the work to \`${agent}\``;
  if (event.kind === "labeled" && normalizeLabel(event.label) === handle) return `set the label \`${handle}\``;
  if (
    event.kind === "commented" &&
    event.body
      .toLowerCase()
      .split(/[^\w@-]+/)
      .includes(`@${handle}`)
  ) {
    return `called on \`${agent}\` in a comment`;
  }
  return null;
}
