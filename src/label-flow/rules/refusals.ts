import { isBot } from "../../config/accounts.ts";
import type { Config } from "../../config/schema.ts";
import { SIZED_RECIPES } from "../../config/sized-recipes.ts";
import type { LabelEvent, Thread } from "../../github/thread.ts";
import type { Roster } from "../../plan/roster/roster.ts";
import { describeProblem, type Parsed } from "../../text/input-error.ts";
import type { LabelCommand } from "./commands.ts";

// Why a label starts nothing, each as a clause that follows "started nothing:".

export function notWriterReason({ by }: LabelEvent): string {
  if (by === null) return "the account that set it is gone.";
  return `only a person with write access may start agents, and \`${by}\` ${isBot(by) ? "is a bot" : "is not one"}.`;
}

/**
 * The recipe that a start label selects, such as `swarm:epic`. A sized recipe such as `swarm:team` is only a minimum,
 * which the risk assessment applies, so it is not returned.
 */
export function namedRecipe({ origin }: LabelCommand): string | undefined {
  const names = origin.map(({ label }) => label.slice("swarm:".length)).filter(Boolean);
  return names.findLast((name) => !SIZED_RECIPES.some((sized) => sized === name));
}

interface RefusalFacts {
  readonly thread: Thread;
  readonly config: Parsed<Config>;
  readonly roster: Roster;
  /** Why the configured runners may not work on a fork's pull request. Undefined if they may. */
  readonly forkRefusalReason: string | undefined;
}

/** Why a writer's label command cannot be carried out. Undefined if it can. */
export function refusalReason(
  command: LabelCommand,
  { thread: { pull }, config, roster, forkRefusalReason }: RefusalFacts,
): string | undefined {
  if (!config.ok) return `the config is broken. ${config.problems.slice(0, 3).map(describeProblem).join(" ")}`;
  if (pull?.fork && command.kind === "fix") {
    return "Swarmgate cannot push to a fork, and does not run a fork's code. `swarm:review` works here.";
  }
  if (pull?.fork && forkRefusalReason !== undefined) return forkRefusalReason;
  if (command.kind === "review" || command.kind === "fix") return undefined;
  if (command.origin.length === 0) return "no run was started here. The label `swarm` starts one.";
  const recipe = namedRecipe(command);
  if (recipe === undefined || roster.recipes.has(recipe)) return undefined;
  return `there is no recipe \`${recipe}\`. There are ${[...roster.recipes.keys()].join(", ")}.`;
}
