import type { Account, AgentReply, Turn, Usage } from "../agents/executor.ts";
import { runnerFor } from "../agents/runners/index.ts";
import { Throttle } from "../agents/throttle.ts";
import { statusLine } from "../progress.ts";
import { addSpend, budgetLeft, exhaustedBudget, NO_SPEND } from "../rules/budget.ts";
import { ownValue } from "../rules/own-value.ts";
import type { ActiveRole } from "../rules/stages.ts";
import { type ActiveAgent, addRemark, type Run, Stop } from "../run.ts";
import type { Spend } from "../state.ts";
import { recordTurn } from "../transcript.ts";
import type { TurnSpec } from "./turn-spec.ts";

/** An agent that works longer than this is taken to hang. */
const MAX_AGENT_SECONDS = 45 * 60;
/** An agent chooses these names, so their number and length are limited. */
const MAX_UNPRICED_MODELS = 10;
const MAX_MODEL_NAME = 100;

type TurnInput = Omit<Turn, "signal" | "left" | "account">;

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
      const reply = await throttle.track(() => callOnce(run, agent, turnFor(busy !== undefined), left));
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

async function callOnce(run: Run, agent: ActiveRole, turn: TurnInput, left: Spend): Promise<AgentReply> {
  const { role } = agent;
  let booked = NO_SPEND;
  const account: Account = {
    charge({ unpricedModel, ...usage }) {
      booked = addSpend(booked, usage);
      if (unpricedModel !== undefined) noteUnpriced(run, unpricedModel);
      book(run, role, usage, 0);
      run.progress.spend?.(statusLine(run));
    },
    exhausted: () => exhaustedBudget(run.recipe.budget, agent, run.state),
    refused: (what) => addRemark(run, `The model proxy refused a request of the ${role}, which had ${what}.`),
  };
  const recordReply = recordTurn(run.folder, role, turn.prompt, run.executor.redact);
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), Math.min(left.seconds, MAX_AGENT_SECONDS) * 1000);
  const began = performance.now();
  const reply = await run.executor
    .agent({ ...turn, left, account, signal: AbortSignal.any([run.signal, deadline.signal]) })
    .finally(() => clearTimeout(timer));

  // What did not pass through the model proxy is known only now.
  const rest = (key: keyof Usage): number => Math.max(reply.usage[key] - booked[key], 0);
  book(run, role, { tokens: rest("tokens"), cost_usd: rest("cost_usd") }, (performance.now() - began) / 1000);
  recordReply(reply);
  return reply;
}

function book(run: Run, role: string, usage: Usage, seconds: number): void {
  const { spent } = run.state;
  spent.total = addSpend(spent.total, usage);
  spent.roles[role] = addSpend(ownValue(spent.roles, role) ?? NO_SPEND, { ...usage, seconds });
  run.save();
}

function noteUnpriced({ state, progress }: Run, model: string): void {
  const name = model.slice(0, MAX_MODEL_NAME);
  const { unpricedModels = [] } = state;
  if (unpricedModels.includes(name) || unpricedModels.length >= MAX_UNPRICED_MODELS) return;
  state.unpricedModels = [...unpricedModels, name];
  progress.note(`The model ${name} is unpriced, so the dollar budget may not stop it. The token budget does.`);
}

/** What the agent may spend. The run's own time is left to its deadline. @throws Stop if no agent may start. */
export function remainingBudget({ state, recipe, signal, stopping }: Run, agent: ActiveRole): Spend {
  signal.throwIfAborted();
  if (stopping) throw stopping;
  const exhausted = exhaustedBudget(recipe.budget, agent, state);
  if (exhausted) throw new Stop("budget_exhausted", exhausted);
  const all = budgetLeft(recipe.budget, state);
  const own = budgetLeft(agent.budget, state, agent.role);
  return {
    tokens: Math.min(all.tokens, own.tokens),
    cost_usd: Math.min(all.cost_usd, own.cost_usd),
    seconds: own.seconds,
  };
}
