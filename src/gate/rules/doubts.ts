// Where the gate cannot tell who wrote or ordered part of the change. That unknown person could be one of the approvers,
// so one more approval is needed.

import type { EvalContext } from "../context.ts";
import { type LogFault, logFaultOf } from "../history/push-log.ts";
import { codeList } from "../wording.ts";

export interface Doubt {
  /** Who is unknown. A requester does not matter if the approvers may approve what they ordered. */
  readonly about: "requester" | "contributor";
  readonly reason: string;
}

const LOG_FAULTS: Readonly<Record<LogFault, string>> = {
  hidden: "it refuses Swarmgate the branch's activity log",
  empty: "the branch's activity log is empty",
  behind: "the branch's activity log does not have the latest push yet",
  partial: "the branch's activity log has a gap or an unnamed pusher, or is too long to read",
};

export function doubtsOf({ facts, pushLog, delegations }: EvalContext): Doubt[] {
  const doubts: Doubt[] = [];
  const logFault = logFaultOf(facts, pushLog);
  if (delegations.unexplainedBots.length > 0) {
    doubts.push({
      about: "requester",
      reason: `no event shows who ordered the work of ${codeList(delegations.unexplainedBots)} (a bot that acts on its own belongs in \`gate.trusted_bots\`)`,
    });
  }
  if (facts.pull.commitsHidden) {
    doubts.push({
      about: "contributor",
      reason: "GitHub does not list every commit and author (it stops at 250 commits)",
    });
  } else if (logFault) {
    doubts.push({
      about: "contributor",
      reason: `GitHub does not show who made every push to the branch (${LOG_FAULTS[logFault]})`,
    });
  }
  return doubts;
}
