import type { Login, Oid, Time } from "../gate/facts.ts";

/** An issue or a pull request, as far as it matters for starting agents. */
export interface Thread {
  readonly number: number;
  readonly open: boolean;
  readonly title: string;
  readonly body: string;
  /** The last change to the title or the body. */
  readonly editedAt: Time | null;
  readonly labels: readonly string[];
  /** Oldest first, as are the comments. */
  readonly events: readonly LabelEvent[];
  readonly comments: readonly (Remark & { readonly id: number })[];
  readonly defaultBranch: { readonly name: string; readonly tip: Oid };
  readonly outcomesTip: Oid | null;
  /** The account behind the token. */
  readonly self: Login;
  /** Null for an issue. */
  readonly pull: { readonly branch: string; readonly head: Oid; readonly baseTip: Oid; readonly fork: boolean } | null;
}

export interface LabelEvent {
  /** Short, and safe in a name. */
  readonly key: string;
  readonly kind: "labeled" | "unlabeled";
  /** Normalised. */
  readonly label: string;
  readonly by: Login | null;
  readonly at: Time;
}

/** A comment or a review. */
export interface Remark {
  readonly by: Login | null;
  readonly body: string;
  readonly at: Time;
  readonly editedAt: Time | null;
  /** The file and line that it is about. */
  readonly place?: string;
}
