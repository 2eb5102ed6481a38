import type * as z from "zod";
import type { Phase } from "../../plan/waves/task.ts";
import type { AgentReply } from "../agents/executor.ts";
import { answerSchema } from "../answers.ts";
import { buildPrompt, type PromptSpec } from "../prompts/prompt.ts";
import { addSpend, budgetLeft, exhaustedLimit, NO_SPEND } from "../rules/budget.ts";
import { type Run, Stop } from "../run.ts";
import { ownValue, type Spend } from "../state.ts";
import type { CommitRange } from "../workspace/run-repository.ts";

/** An agent that works longer than this is taken to hang. */
const MAX_AGENT_SECONDS = 45 * 60;

export interface AgentSpec<R> extends PromptSpec {
  readonly title: string;
  readonly wave: Phase | null;
  /** The files that are its own, where the scope allows more. */
  readonly files?: readonly string[];
  readonly result: z.ZodType<R>;
}

export interface Attempt {
  readonly number: number;
  readonly error: string | undefined;
  readonly lean: boolean;
  /** An earlier attempt's edits, to go on from. */
  readonly draft: CommitRange | undefined;
}

export interface TurnResult {
  readonly reply: AgentReply;
  /** What git shows, whatever the agent says. */
  readonly work: CommitRange;
}

/** Starts one agent on the current head, in a worktree of its own, and books what it spent. */
export function runTurn<R>(run: Run, spec: AgentSpec<R>, { number, error, lean, draft }: Attempt): Promise<TurnResult> {
  const { state, repository, worktrees } = run;
  const { role, persona, policy, model_profile } = spec.agent;
  const isReadOnly = spec.scope.files.length === 0;
  remainingBudget(run, spec);
  const from = state.head;

  return worktrees.lend(from, async (worktree) => {
    const clashes = draft ? await repository.conflicts(draft, from) : [];
    const start = draft ? await repository.apply(draft, from, "Draft", (path) => !clashes.includes(path)) : from;
    // If setup fails here, the agent may be the one to repair it; verification will tell.
    await worktree.checkOut(start, isReadOnly ? undefined : worktrees.setup);

    const left = remainingBudget(run, spec);
    const schema = answerSchema(spec.result);
    const setting = { roster: run.roster, config: run.config.run, state, error, lean };
    const deadline = new AbortController();
    const timer = setTimeout(() => deadline.abort(), Math.min(left.seconds, MAX_AGENT_SECONDS) * 1000);
    const began = performance.now();
    const reply = await run.executor
      .agent({
        folder: worktree.folder,
        signal: AbortSignal.any([run.signal, deadline.signal]),
        profile: model_profile,
        task: {
          role,
          persona,
          policy: isReadOnly ? "read-only" : policy,
          wave: spec.wave,
          title: spec.title,
          files: spec.files ?? (spec.scope.files === "any" ? [] : spec.scope.files),
          attempt: number,
        },
        prompt: buildPrompt(spec, { ...setting, answerSchema: schema, hasDraft: start !== from }),
        answerSchema: schema,
        left,
      })
      .finally(() => clearTimeout(timer));

    state.spent.total = addSpend(state.spent.total, reply.usage);
    const seconds = (performance.now() - began) / 1000;
    state.spent.roles[role] = addSpend(ownValue(state.spent.roles, role) ?? NO_SPEND, { ...reply.usage, seconds });
    run.save();

    return { reply: withRelativePaths(reply, worktree.folder), work: await worktree.snapshot(from) };
  });
}

/** Agents often name files by their full paths, which mean nothing outside their own worktree. */
function withRelativePaths(reply: AgentReply, folder: string): AgentReply {
  return JSON.parse(JSON.stringify(reply).replaceAll(JSON.stringify(`${folder}/`).slice(1, -1), ""));
}

/** What the agent may spend. The run's own time is left to its deadline. @throws Stop if no agent may start. */
function remainingBudget({ state, recipe, signal, stopping }: Run, { agent }: PromptSpec): Spend {
  signal.throwIfAborted();
  if (stopping) throw stopping;
  const all = { ...budgetLeft(recipe.budget, state), seconds: Infinity };
  const own = budgetLeft(agent.budget, state, agent.role);
  const [runLimit, roleLimit] = [exhaustedLimit(recipe.budget, all), exhaustedLimit(agent.budget, own)];
  if (runLimit) throw new Stop("budget_exhausted", `The run's budget of ${runLimit} is spent.`);
  if (roleLimit) throw new Stop("budget_exhausted", `The ${agent.role}'s budget of ${roleLimit} is spent.`);
  return {
    tokens: Math.min(all.tokens, own.tokens),
    cost_usd: Math.min(all.cost_usd, own.cost_usd),
    seconds: own.seconds,
  };
}
