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

/** The recipe that a start label names outright. A sized one is only a floor, which risk applies. */
export function namedRecipe({ origin }: LabelCommand): string | undefined {
  const names = origin.map(({ label }) => label.slice("swarm:".length)).filter(Boolean);
  return names.findLast((name) => !SIZED_RECIPES.some((sized) => sized === name));
}

export function refusalReason(
  wish: LabelCommand,
  { pull }: Thread,
  config: Parsed<Config>,
  roster: Roster,
): string | undefined {
  if (!config.ok) return `the config is broken. ${config.problems.slice(0, 3).map(describeProblem).join(" ")}`;
  const { verify, runner, command } = config.value.run;
  if (pull?.fork && wish.kind === "fix") {
    return "Swarmgate cannot push to a fork, and does not run a fork's code. `swarm:review` works here.";
  }
  const runners = pull?.fork ? Object.values(runner) : [];
  if (runners.includes("codex")) {
    return "Codex reads through a shell, so it could be talked into running the fork's code beside the model's key.";
  }
  if (runners.includes("command") && !liesOutsideWorktree(command)) {
    return "`run.command` starts among the fork's files, and could run one of them beside the model's key. Name the program or its script by a full path, and pass nothing else but flags.";
  }
  if (wish.kind === "review") return undefined;
  if (verify.test === undefined) return "a run needs a test command. Set `run.verify.test` in `.github/swarm.yml`.";
  if (wish.kind === "fix") return undefined;
  if (wish.origin.length === 0) return "no run was started here. The label `swarm` starts one.";
  const recipe = namedRecipe(wish);
  if (recipe === undefined || roster.recipes.has(recipe)) return undefined;
  return `there is no recipe \`${recipe}\`. There are ${[...roster.recipes.keys()].join(", ")}.`;
}

/** `[node, agent.mjs]`, `[npx, agent]` and `[make]` all take their code from the folder that they start in. */
function liesOutsideWorktree([program = "", ...args]: readonly string[]): boolean {
  const paths = args.filter((word) => !/^--?[\w-]+$/.test(word));
  return paths.every((word) => word.startsWith("/")) && (paths.length > 0 || program.includes("/"));
}
