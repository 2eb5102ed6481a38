import { isBot, isPerson } from "../../config/accounts.ts";
import type { GateConfig } from "../../config/schema.ts";
import type { PullState } from "../../github/snapshot.ts";
import type { RunState } from "../../run/state.ts";
import type { Entry } from "./ledger.ts";

/** Whose outcome a run is. */
type Credit = Pick<Entry, "run" | "agent" | "task_type">;

const MARKER = /^<!-- swarmgate:run ([\w-]{1,60}) ([\w.-]{1,60}) ([\w-]{1,60}) -->/;

export function creditOf({ id, casting }: RunState): Credit {
  const word = (text: unknown): string =>
    String(text)
      .replace(/[^\w.]+/g, "-")
      .slice(0, 60);
  return {
    run: word(id),
    agent: word(casting.persona ?? "implementer"),
    task_type: word(casting.score_export.task_type_detected),
  };
}

/** The first line of the run's pull request. A writer could edit it, which is tolerable since outcomes only advise. */
export function creditMarker({ run, agent, task_type }: Credit): string {
  return `<!-- swarmgate:run ${run} ${agent} ${task_type} -->`;
}

export function creditIn({ pull, body }: PullState): Credit | undefined {
  const [, run, agent, task_type] = MARKER.exec(body) ?? [];
  const isOurs = pull.branch.startsWith("swarm/issue-") && pull.author !== null && isBot(pull.author);
  return isOurs && run && agent && task_type ? { run, agent, task_type } : undefined;
}

/** How an ended pull request went. Bringing it up to date with its base is no help from a person. */
export function outcomeOf({ state, pull }: PullState, gate: GateConfig): Entry["outcome"] {
  if (state !== "MERGED") return "failed";
  return pull.commits.some(({ author, parents }) => parents.length === 1 && isPerson(author, gate))
    ? "partial"
    : "success";
}
