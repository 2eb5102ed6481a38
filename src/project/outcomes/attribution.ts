import { isBot, isPerson } from "../../config/accounts.ts";
import type { GateConfig } from "../../config/schema.ts";
import type { PullState } from "../../github/snapshot.ts";
import type { RunState } from "../../run/state.ts";
import type { OutcomeEntry } from "./outcomes-file.ts";

/** The run, the persona and the type of task that an outcome is recorded for. */
type Attribution = Pick<OutcomeEntry, "run" | "agent" | "task_type">;

const MARKER = /^<!-- swarmgate:run ([\w-]{1,60}) ([\w.-]{1,60}) ([\w-]{1,60}) -->/;

export function runAttribution({ id, routing }: RunState): Attribution {
  const markerField = (text: unknown): string =>
    String(text)
      .replace(/[^\w.]+/g, "-")
      .slice(0, 60);
  return {
    run: markerField(id),
    agent: markerField(routing.persona ?? "implementer"),
    task_type: markerField(routing.score_export.task_type_detected),
  };
}

/**
 * The first line of the run's pull request, which is read back when it ends. A writer could edit it; that is
 * acceptable, because outcomes only adjust persona scores.
 */
export function attributionMarker({ run, agent, task_type }: Attribution): string {
  return `<!-- swarmgate:run ${run} ${agent} ${task_type} -->`;
}

export function parseAttribution({ pull }: PullState): Attribution | undefined {
  const [, run, agent, task_type] = MARKER.exec(pull.description) ?? [];
  const isSwarmPull = pull.branch.startsWith("swarm/issue-") && pull.author !== null && isBot(pull.author);
  return isSwarmPull && run && agent && task_type ? { run, agent, task_type } : undefined;
}

/**
 * The outcome of a closed or merged pull request. A person's merge commit only updates the branch, so it is not help.
 */
export function outcomeOf({ state, pull }: PullState, gate: GateConfig): OutcomeEntry["outcome"] {
  if (state !== "MERGED") return "failed";
  return pull.commits.some(({ author, parents }) => parents.length === 1 && isPerson(author, gate))
    ? "partial"
    : "success";
}
