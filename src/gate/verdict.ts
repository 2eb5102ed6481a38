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
}

/** An approving review or a vouch, and why it does or does not count. */
export interface Approval {
  readonly by: Login | null;
  readonly counted: boolean;
  readonly reason: string;
}

export function verdict(state: Verdict["state"], title: string, rest: Partial<Verdict> = {}): Verdict {
  return { approvals: [], next: [], notes: [], problems: [], ...rest, state, title };
}
