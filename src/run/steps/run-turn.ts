import type { AgentReply } from "../agents/executor.ts";
import { answerSchema } from "../answers.ts";
import { sharedMaterial } from "../prompts/material.ts";
import { buildPrompt } from "../prompts/prompt.ts";
import { withoutReport } from "../reports/run-tests.ts";
import { addSpend, budgetLeft, exhaustedLimit, NO_SPEND } from "../rules/budget.ts";
import type { RejectedEdit } from "../rules/edits.ts";
import { ownValue } from "../rules/own-value.ts";
import type { ActiveRole } from "../rules/stages.ts";
import { type Run, Stop } from "../run.ts";
import { CHECKS, type Spend } from "../state.ts";
import { recordTurn } from "../transcript.ts";
import type { CommitRange } from "../workspace/run-repository.ts";
import { verifyCommand } from "./commands.ts";
import type { TurnSpec } from "./turn-spec.ts";

/** An agent that works longer than this is taken to hang. */
const MAX_AGENT_SECONDS = 45 * 60;

export interface Attempt {
  readonly number: number;
  /** Why the attempt before it was not accepted. */
  readonly error: string | undefined;
  /** That attempt ran out of context, so this one gets a shorter prompt. */
  readonly lean: boolean;
}

export interface TurnResult {
  readonly reply: AgentReply;
  /** What git shows, whatever the agent says. */
  readonly work: CommitRange;
  /** Files that git was not allowed to read, such as huge ones. */
  readonly leftOut: readonly RejectedEdit[];
}

/** Starts one agent on the current head, in a worktree of its own, and books what it spent. */
export function runTurn<R>(run: Run, spec: TurnSpec<R>, { number, error, lean }: Attempt): Promise<TurnResult> {
  const { state, worktrees } = run;
  const { role, persona, policy, model_profile } = spec.agent;
  const isReadOnly = spec.scope.files.length === 0;
  remainingBudget(run, spec.agent);
  const { head } = state;
  return worktrees.lend(head, async (worktree) => {
    const from = await withDraft(run, head, spec.onTopOf);
    const start = await withDraft(run, from, ownValue(state.drafts, spec.key));
    // If setup fails here, the agent may be the one to repair it; verification will tell.
    await worktree.checkOut(start, isReadOnly ? undefined : worktrees.setup);

    const left = remainingBudget(run, spec.agent);
    const files = spec.files ?? (spec.scope.files === "any" ? [] : spec.scope.files);
    const schema = answerSchema(spec.result);
    const prompt = buildPrompt(spec, {
      ...{ roster: run.roster, config: run.config.run, state, error, lean },
      shared: await sharedMaterial(run, spec.agent, files),
      verifyCommands: CHECKS.flatMap((name) => verifyCommand(run, name) ?? []).map(withoutReport),
      answerSchema: schema,
      hasDraft: start !== from,
    });
    const recordReply = recordTurn(run.folder, role, prompt, run.executor.redact);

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
          files,
          attempt: number,
        },
        prompt,
        answerSchema: schema,
        left,
      })
      .finally(() => clearTimeout(timer));

    state.spent.total = addSpend(state.spent.total, reply.usage);
    const seconds = (performance.now() - began) / 1000;
    state.spent.roles[role] = addSpend(ownValue(state.spent.roles, role) ?? NO_SPEND, { ...reply.usage, seconds });
    run.save();
    recordReply(reply);
    const { leftOut, ...work } = await worktree.snapshot(from);
    return { reply: withRelativePaths(reply, worktree.folder), work, leftOut };
  });
}

/** A commit with a draft's edits, but for files that have changed on the branch since the draft was made. */
async function withDraft({ repository }: Run, commit: string, draft: CommitRange | undefined): Promise<string> {
  if (!draft) return commit;
  const conflicts = await repository.conflicts(draft, commit);
  return repository.apply(draft, commit, "Draft", (path) => !conflicts.includes(path));
}

/** Agents often name files by their full paths, which mean nothing outside their own worktree. */
function withRelativePaths(reply: AgentReply, folder: string): AgentReply {
  return JSON.parse(JSON.stringify(reply).replaceAll(JSON.stringify(`${folder}/`).slice(1, -1), ""));
}

/** What the agent may spend. The run's own time is left to its deadline. @throws Stop if no agent may start. */
function remainingBudget({ state, recipe, signal, stopping }: Run, { role, budget }: ActiveRole): Spend {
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
