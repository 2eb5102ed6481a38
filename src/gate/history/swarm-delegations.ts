// Who gave Swarmgate's own agents work. A requester cannot erase this evidence: a label's event remains when the label
// is removed, and the issue's number comes from the branch's name, not from the pull request's editable body.

import { isPerson } from "../../config/accounts.ts";
import { isStartLabel, normalizeLabel, VERIFY_LABEL } from "../../config/labels.ts";
import type { GateConfig } from "../../config/schema.ts";
import type { Facts, TimelineEvent } from "../facts.ts";
import { type Delegation, type OrderedPull, onOtherPull } from "./delegation.ts";

/** The pull request whose fix went to this branch, because it could not go onto that pull request's own. */
export function pullFixedOn(branch: string): number | null {
  const number = /^swarm\/fix-(\d{1,9})(?!\d)/.exec(branch)?.[1];
  return number === undefined ? null : Number(number);
}

/** Who ordered the swarm's work on a branch, from which `pulls` were opened. */
export function swarmDelegations(
  facts: Facts,
  gate: GateConfig,
  branch: string,
  pulls: readonly OrderedPull[],
): Delegation[] {
  const { pull, lookup, self } = facts;
  const fromEvent = ({ by, at }: TimelineEvent, description: string): Delegation[] =>
    isPerson(by, gate)
      ? [{ requester: by, description, agent: self, at, explains: { after: at, until: Number.POSITIVE_INFINITY } }]
      : [];

  const numbers = [...pulls.map(({ number }) => number), pullFixedOn(branch)].filter((number) => number !== null);
  const delegations = numbers.flatMap((number) =>
    (number === pull.number ? pull.events : (lookup.timeline(number) ?? [])).flatMap((event) =>
      setsLabel(event, "swarm:fix") ? fromEvent(event, `set \`swarm:fix\`${onOtherPull(pull, number)}`) : [],
    ),
  );

  const issue = /^swarm\/issue-(\d{1,9})(?!\d)/.exec(branch)?.[1];
  let newComments: TimelineEvent[] = [];
  const events = issue === undefined ? [] : (lookup.timeline(Number(issue)) ?? []);
  // `swarm:verify` starts agents only through a recipe of that name. If no other label can have started them, that
  // recipe must have existed.
  const verifyStartsNothing =
    facts.hasVerifyRecipe === false &&
    events.some((event) => event.kind === "labeled" && isStartLabel(event.label) && !setsLabel(event, VERIFY_LABEL));
  for (const event of events) {
    if (event.kind === "commented" || event.kind === "comment_deleted") newComments.push(event);
    if (event.kind !== "labeled" || (verifyStartsNothing && setsLabel(event, VERIFY_LABEL))) continue;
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

export function setsLabel(event: TimelineEvent, label: string): boolean {
  return event.kind === "labeled" && normalizeLabel(event.label) === label;
}

/** Agents are shown only writers' comments. A deleted comment counts, since it may have been a writer's. */
function reachesAgents({ lookup }: Facts, gate: GateConfig, { kind, by }: TimelineEvent): boolean {
  return kind === "comment_deleted" || (isPerson(by, gate) && lookup.canWrite(by));
}
