import type { Login, Time } from "../../primitives.ts";
import type { Pull } from "../facts.ts";

/**
 * A record that a person gave an agent work. It always costs the requester their independence. If it can be relied on,
 * it also explains the agent's work: the gate then knows who was behind that work, and needs no extra approval.
 */
export interface Delegation {
  readonly requester: Login;
  /** What they did, for the check, such as "set `swarm:fix`". */
  readonly description: string;
  readonly agent: Login;
  /** The earliest time at which the agent may have acted on it. */
  readonly at: Time;
  /** Text that names the agent. People also talk about an agent, so this is an order only if work followed. */
  readonly isMention?: boolean;
  /** It is on an issue that only an edit of the description links to this work. Anyone can type "Closes #1". */
  readonly isLinkedByEdit?: boolean;
  /**
   * The period in which it explains the agent's work. `after` is exclusive, because work in the same second may have
   * come first. Null if someone could have staged or altered the evidence, as with a comment.
   */
  readonly explains: { readonly after: Time; readonly until: Time } | null;
}

/** A pull request on which, or on whose issues, an agent may have been given work. */
export type OrderedPull = Pick<Pull, "number" | "author" | "openedAt" | "issues">;

/** Names the pull request in a delegation's description, unless it is the one being judged. */
export function onOtherPull(judged: Pull, number: number): string {
  return number === judged.number ? "" : ` on pull request ${number}`;
}
