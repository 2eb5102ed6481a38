import type { CommitType } from "../rules/commit-subject.ts";
import type { CommitRange } from "../workspace/run-repository.ts";
import type { AgentSpec } from "./run-turn.ts";

export const MAX_NOTES = 2000;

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
    | "faulty-test";
  readonly error: string;
}

interface TurnOutput<R> {
  readonly result: R;
  /** From the head at which the agent began. What its neighbours have landed since is the wave's to verify. */
  readonly work: CommitRange;
  readonly notes: string;
  readonly isLastTry: boolean;
}

/** `proved`: verification ran and passed. `discard`: the answer stands, without the edits. */
type Validation = Failure | { readonly proved: boolean; readonly discard?: boolean };

export interface TurnSpec<R> extends AgentSpec<R> {
  /** Names its draft, across resumes. A name that a planner or a recipe chose gets a prefix. */
  readonly key: string;
  readonly commit: { readonly type: CommitType; readonly title: string };
  readonly tries?: number;
  /** What went wrong before this turn began. */
  readonly error?: string;
  /** Lets an answer end the turn early, before its status is looked at. */
  readonly objection?: (result: R, notes: string) => Failure | undefined;
  judge(delivery: TurnOutput<R>): Promise<Validation>;
  /** Records the result. It is saved together with the new head, so a killed process never leaves one without the other. */
  accept(result: R, changed: string[], notes: string): void;
}

export function badFormat(detail: string): Failure {
  return { kind: "format", error: `The answer was not the JSON object that the schema describes.\n${detail}` };
}

export function headlineOf(failure: Failure | undefined): string | undefined {
  return failure?.error.split("\n", failure.kind === "rejected" ? 2 : 1).join(" ");
}
