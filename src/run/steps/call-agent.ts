import type { AgentReply, Turn } from "../agents/executor.ts";
import { runnerFor } from "../agents/runners/index.ts";
import { Throttle } from "../agents/throttle.ts";
import { statusLine } from "../progress.ts";
import { addSpend, budgetLeft, exhaustedLimit, NO_SPEND } from "../rules/budget.ts";
import { ownValue } from "../rules/own-value.ts";
import type { ActiveRole } from "../rules/stages.ts";
import { type ActiveAgent, type Run, Stop } from "../run.ts";
import type { Spend } from "../state.ts";
import { recordTurn } from "../transcript.ts";
import type { TurnSpec } from "./turn-spec.ts";

/** An agent that works longer than this is taken to hang. */
const MAX_AGENT_SECONDS = 45 * 60;

type TurnInput = Omit<Turn, "signal" | "left">;

export interface CallResult {
  readonly reply: AgentReply;
  /** Why the agent was not started again after a `busy` reply. The caller keeps its edits, and then throws this. */
  readonly stop?: unknown;
}

/**
 * Calls an agent and books what it spent. While its provider is busy, it waits and calls again in the same folder, until
 * the run is out of time. A wait counts towards the run's time only, and not the role's. @throws Stop
 */
export async function callAgent(
  run: Run,
  { agent, wave }: Pick<TurnSpec<unknown>, "agent" | "wave">,
  turnFor: (wasInterrupted: boolean) => TurnInput,
): Promise<CallResult> {
  const runner = runnerFor(agent.model_profile, run.config.run);
  const throttle = run.throttles.get(runner) ?? new Throttle();
  run.throttles.set(runner, throttle);
  const shown: ActiveAgent = { role: agent.role, isInWave: wave !== null, isWaiting: false };
  const show = (isWaiting: boolean): void => {
    shown.isWaiting = isWaiting;
    run.progress.status?.(statusLine(run));
  };
  let busy: AgentReply | undefined;
  run.agents.add(shown);
  try {
    for (;;) {
      // Nothing is awaited between the last look at `waitMs` and `track`, so no other agent can take the free place.
      while (throttle.waitMs > 0) {
        remainingBudget(run, agent);
        show(true);
        await throttle.sleep(run.signal);
      }
      const left = remainingBudget(run, agent);
      show(false);
      const reply = await throttle.track(() => callOnce(run, turnFor(busy !== undefined), left));
      if (!("fault" in reply) || reply.fault !== "busy") return { reply };
      busy = reply;
      const seconds = Math.ceil(throttle.waitMs / 1000);
      run.progress.note(`The model provider is busy, so the ${agent.role} waits ${seconds} s. ${reply.message}`.trim());
    }
  } catch (stop) {
    if (busy === undefined) throw stop;
    return { reply: busy, stop };
  } finally {
    run.agents.delete(shown);
    show(false);
  }
}

async function callOnce(run: Run, turn: TurnInput, left: Spend): Promise<AgentReply> {
  const { spent } = run.state;
  const { role } = turn.task;
  const recordReply = recordTurn(run.folder, role, turn.prompt, run.executor.redact);
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), Math.min(left.seconds, MAX_AGENT_SECONDS) * 1000);
  const began = performance.now();
  const reply = await run.executor
    .agent({ ...turn, left, signal: AbortSignal.any([run.signal, deadline.signal]) })
    .finally(() => clearTimeout(timer));

  const seconds = (performance.now() - began) / 1000;
  spent.total = addSpend(spent.total, reply.usage);
  spent.roles[role] = addSpend(ownValue(spent.roles, role) ?? NO_SPEND, { ...reply.usage, seconds });
  run.save();
  recordReply(reply);
  return reply;
}

/** What the agent may spend. The run's own time is left to its deadline. @throws Stop if no agent may start. */
export function remainingBudget({ state, recipe, signal, stopping }: Run, { role, budget }: ActiveRole): Spend {
  signal.throwIfAborted();
  if (stopping) throw stopping;
  const all = { ...budgetLeft(recipe.budget, state), seconds: Infinity };
  const own = budgetLeft(budget, state, role);
  const [runLimit, roleLimit] = [exhaustedLimit(recipe.budget, all), exhaustedLimit(budget, own)];
  if (runLimit) throw new Stop("budget_exhausted", `The run's budget of ${runLimit} is spent.`);
  if (roleLimit) throw new Stop("budget_exhausted", `The ${role}'s budget of ${roleLimit} is spent.`);
  return {
    tokens: Math.min(all.tokens, own.tokens),
    cost_usd: Math.min(all.cost_usd, own.cost_usd),
    seconds: own.seconds,
  };
}
