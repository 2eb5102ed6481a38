import type { AgentReply } from "../agents/executor.ts";
import { answerSchema } from "../answers.ts";
import { sharedMaterial } from "../prompts/material.ts";
import { buildPrompt } from "../prompts/prompt.ts";
import { withoutReport } from "../reports/run-tests.ts";
import type { RejectedEdit } from "../rules/edits.ts";
import { ownValue } from "../rules/own-value.ts";
import type { Run } from "../run.ts";
import { CHECKS } from "../state.ts";
import type { CommitRange } from "../workspace/run-repository.ts";
import { type CallResult, callAgent, remainingBudget } from "./call-agent.ts";
import { verifyCommand } from "./commands.ts";
import type { TurnSpec } from "./turn-spec.ts";

export interface Attempt {
  readonly number: number;
  /** Why the attempt before it was not accepted. */
  readonly error: string | undefined;
  /** That attempt ran out of context, so this one gets a shorter prompt. */
  readonly lean: boolean;
}

export interface TurnResult extends CallResult {
  /** What git shows, whatever the agent says. */
  readonly work: CommitRange;
  /** Files that git was not allowed to read, such as huge ones. */
  readonly leftOut: readonly RejectedEdit[];
}

/** Starts one agent on the current head, in a worktree of its own. */
export function runTurn<R>(run: Run, spec: TurnSpec<R>, { number, error, lean }: Attempt): Promise<TurnResult> {
  const { state, worktrees, images } = run;
  const { role, persona, policy, model_profile } = spec.agent;
  const isReadOnly = spec.scope.files.length === 0;
  remainingBudget(run, spec.agent);
  const { head } = state;
  return worktrees.lend(head, async (worktree) => {
    const from = await withDraft(run, head, spec.onTopOf);
    const start = await withDraft(run, from, ownValue(state.drafts, spec.key));
    // If setup fails here, the agent may be the one to repair it; verification will tell.
    await worktree.checkOut(start, isReadOnly ? undefined : worktrees.setup);

    const files = spec.files ?? (spec.scope.files === "any" ? [] : spec.scope.files);
    const schema = answerSchema(spec.result);
    const context = {
      ...{ roster: run.roster, config: run.config.run, state, error, lean, images },
      shared: await sharedMaterial(run, spec.agent, files),
      verifyCommands: CHECKS.flatMap((name) => verifyCommand(run, name) ?? []).map(withoutReport),
      answerSchema: schema,
      hasDraft: start !== from,
    };
    const { reply, stop } = await callAgent(run, spec, (wasInterrupted) => ({
      folder: worktree.folder,
      profile: model_profile,
      task: {
        role,
        persona,
        policy: isReadOnly ? "read-only" : policy,
        wave: spec.wave,
        title: spec.title,
        files,
        attempt: number,
        ...(images.length > 0 && { images }),
      },
      prompt: buildPrompt(spec, { ...context, wasInterrupted }),
      answerSchema: schema,
    }));
    const { leftOut, ...work } = await worktree.snapshot(from);
    return { reply: withRelativePaths(reply, worktree.folder), stop, work, leftOut };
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
