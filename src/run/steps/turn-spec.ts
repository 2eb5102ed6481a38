import type * as z from "zod";
import type { Phase } from "../../plan/waves/task.ts";
import type { PromptSpec } from "../prompts/prompt.ts";
import type { CommitType } from "../rules/commit-message.ts";
import type { CommitRange } from "../workspace/run-repository.ts";

export const MAX_NOTES = 2000;

/** What an agent is asked to do in a turn, and how its work is checked and recorded. */
export interface TurnSpec<R> extends PromptSpec {
  /** The key of its draft in `state.drafts`, stable across resumes. A name that a planner or a recipe chose gets a prefix. */
  readonly key: string;
  readonly title: string;
  readonly wave: Phase | null;
  /** The files that are its own, where the scope allows more. */
  readonly files?: readonly string[];
  /** The schema of `result` in its answer. */
  readonly result: z.ZodType<R>;
  readonly commit: { readonly type: CommitType; readonly title: string };
  readonly tries?: number;
  /** What went wrong before this turn began. */
  readonly error?: string;
  /** Another agent's unverified edits. They are in the worktree, and are no part of this turn's work. */
  readonly onTopOf?: CommitRange | undefined;
  /** Lets an answer end the turn early, before its status is looked at. */
  readonly objection?: (result: R, notes: string) => Failure | undefined;
  validate(output: TurnOutput<R>): Promise<Validation>;
  /** Records the result. It is saved together with the new head, so a killed process never leaves one without the other. */
  accept(result: R, changed: string[], notes: string): void;
}

/** Why an attempt was not accepted. `error` is for the next agent, and its first line for people. */
export interface Failure {
  readonly kind:
    | "agent"
    | "format"
    | "overflow"
    | "rejected"
    | "claim"
    | "verification"
    | "not-red"
    | "conflict"
    | "complaint";
  readonly error: string;
  /** Of a complaint: the tests or settings that should go to the tester. */
  readonly paths?: readonly string[];
}

export interface TurnOutput<R> {
  readonly result: R;
  /** From the head at which the agent began. What its neighbours have landed since is the wave's to verify. */
  readonly work: CommitRange;
  readonly notes: string;
  readonly isLastTry: boolean;
}

/** Undefined accepts the turn. `discard` accepts its answer, without its edits. */
export type Validation = Failure | "discard" | undefined;

export function badFormat(detail: string): Failure {
  return { kind: "format", error: `The answer was not the JSON object that the schema describes.\n${detail}` };
}

/** The agent's notes may hold the reason, such as that the work was done already. */
export function noDiff(notes: string): Failure {
  return { kind: "agent", error: `Nothing was changed.\n${notes}`.trim() };
}

export function headlineOf(failure: Failure | undefined): string | undefined {
  return failure?.error.split("\n", failure.kind === "rejected" ? 2 : 1).join(" ");
}
