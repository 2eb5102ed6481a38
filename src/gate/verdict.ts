import type { Login } from "../primitives.ts";
import type { Problem } from "../text/input-error.ts";

export const CHECK_NAME = "swarm/integrator";

/** All text is plain, with names in backticks. It may quote untrusted paths and labels. */
export interface Verdict {
  readonly state: "success" | "pending" | "failure";
  readonly title: string;
  readonly approvals: readonly Approval[];
  /** What would turn it green. */
  readonly next: readonly string[];
  /** Why the requirement is what it is, and any exception in use. */
  readonly notes: readonly string[];
  readonly problems: readonly Problem[];
  /** What the recipes and the matching rules of `gate.rules` ask for. The highest recipe comes first. */
  readonly requirements: readonly RequirementResult[];
}

/** So many approvals from certain people, why they are needed, and how far that is met. */
export interface RequirementResult {
  /** `repair` stands in for those that a change to the config alone cannot meet. */
  readonly kind: "recipe" | "rule" | "repair";
  /** The name of the recipe or of the rule. */
  readonly name: string;
  /** The file, signal, label or other fact that brings it in. */
  readonly why: string;
  /** With the extra one, where the gate cannot tell who wrote or ordered the change. */
  readonly approvals: number;
  readonly met: boolean;
  readonly approved_by: readonly Login[];
  /** Who may approve, in words. */
  readonly approvers: string;
  /** The people whose approval would count now. Empty if it is met, or if GitHub does not list them. */
  readonly could_approve: readonly Login[];
}

/** An approving review or a vouch, and why it does or does not count. */
export interface Approval {
  readonly by: Login | null;
  readonly counted: boolean;
  readonly reason: string;
}

export function verdict(state: Verdict["state"], title: string, rest: Partial<Verdict> = {}): Verdict {
  return { approvals: [], next: [], notes: [], problems: [], requirements: [], ...rest, state, title };
}
