import { isPerson } from "../config/accounts.ts";
import { isStartLabel, normalizeLabel } from "../config/labels.ts";
import type { GateConfig } from "../config/schema.ts";
import type { Facts, TimelineEvent } from "./facts.ts";
import type { Order } from "./orders.ts";

/** Who ordered work from Swarmgate. Label events outlive the label, and the branch names the issue for good. */
export function swarmOrders(facts: Facts, gate: GateConfig): Order[] {
  const { pull, lookup, self } = facts;
  const order = ({ by, at }: TimelineEvent, how: string): Order[] =>
    isPerson(by, gate) ? [{ by, how, agent: self, explains: { after: at, until: Number.POSITIVE_INFINITY } }] : [];

  const orders = pull.events.flatMap((event) => (isLabel(event, "swarm:fix") ? order(event, "set `swarm:fix`") : []));

  const issue = /^swarm\/issue-(\d{1,9})(?!\d)/.exec(pull.branch)?.[1];
  let comments: TimelineEvent[] = [];
  for (const event of issue === undefined ? [] : (lookup.timeline(Number(issue)) ?? [])) {
    if (event.kind === "commented" || event.kind === "comment_deleted") comments.push(event);
    if (event.kind !== "labeled") continue;
    const starts = isStartLabel(event.label);
    if (!starts && !isLabel(event, "swarm:continue")) continue;
    if (starts) orders.push(...order(event, `set \`${event.label}\` on issue ${issue}`));
    else if (comments.some((comment) => reachesAgents(facts, gate, comment))) {
      orders.push(...order(event, `set \`swarm:continue\` on issue ${issue} with new comments`));
    }
    // A label that was refused took no comments with it.
    if (isPerson(event.by, gate) && lookup.canWrite(event.by)) comments = [];
  }
  return orders;
}

function isLabel(event: TimelineEvent, label: string): boolean {
  return event.kind === "labeled" && normalizeLabel(event.label) === label;
}

/** A run reads writers' comments. A deleted one may have been a writer's. */
function reachesAgents({ lookup }: Facts, gate: GateConfig, { kind, by }: TimelineEvent): boolean {
  return kind === "comment_deleted" || (isPerson(by, gate) && lookup.canWrite(by));
}
