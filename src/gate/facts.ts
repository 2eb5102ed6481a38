import type { Ownership } from "../config/codeowners.ts";
import type { Config } from "../config/schema.ts";
import type { SizedRecipe } from "../config/sized-recipes.ts";
import type { Login, Oid, Time } from "../primitives.ts";
import type { Parsed, Problem } from "../text/input-error.ts";

/** All that a verdict depends on. */
export interface Facts {
  readonly pull: Pull;
  /** From the default branch. */
  readonly config: Parsed<Config>;
  /** The organisation's `machine_users`, who are no people even while `config` is broken. */
  readonly inheritedMachineUsers: readonly Login[];
  /** The account that Swarmgate itself acts as. */
  readonly self: Login;
  /** Every changed path, with both names of a rename. */
  readonly paths: readonly string[];
  readonly pathsHidden: boolean;
  readonly lookup: Lookup;
}

export interface Pull {
  readonly number: number;
  readonly draft: boolean;
  readonly author: Login | null;
  readonly openedAt: Time;
  readonly branch: string;
  readonly head: Oid;
  readonly base: string;
  readonly baseTip: Oid;
  readonly labels: readonly string[];
  /** Oldest first, as are the events. */
  readonly reviews: readonly Review[];
  readonly events: readonly TimelineEvent[];
  readonly commits: readonly Commit[];
  /** GitHub left out some commits, or some of their authors. */
  readonly commitsHidden: boolean;
  /** Issues in this repository that it says it closes. Anyone who can edit the body can change these. */
  readonly issues: readonly number[];
}

export interface Review {
  readonly by: Login | null;
  readonly state: "approved" | "changes_requested" | "dismissed";
  readonly at: Time;
  /** GitHub may move this to a later head. */
  readonly commit: Oid | null;
}

/** Accounts are matched by email, which anyone can type. They may exclude a person, and never clear one. */
export interface Commit {
  readonly oid: Oid;
  readonly parents: readonly Oid[];
  readonly author: Login | null;
  readonly committer: Login | null;
  readonly coAuthors: readonly Login[];
  readonly headline: string;
  readonly signedByGitHub: boolean;
}

export type TimelineEvent = { readonly by: Login | null; readonly at: Time } & (
  | { readonly kind: "labeled" | "unlabeled"; readonly label: string }
  | { readonly kind: "retargeted"; readonly from: string }
  | { readonly kind: "force_pushed" }
  | { readonly kind: "assigned" | "agent_started"; readonly agent: Login }
  | { readonly kind: "commented"; readonly body: string }
  | { readonly kind: "comment_deleted" }
  | { readonly kind: "referenced"; readonly pull: number }
);

/** A branch moving. `before` is null when it is created, and `after` when it is deleted. */
export interface Push {
  readonly by: Login | null;
  readonly at: Time;
  readonly before: Oid | null;
  readonly after: Oid | null;
  readonly forced: boolean;
}

export interface LogPage {
  /** Newest first. */
  readonly pushes: readonly Push[];
  readonly last: boolean;
}

/** A diff, named by its two ends. */
export interface DiffRange {
  readonly mergeBase: Oid;
  readonly head: Oid;
}

/**
 * Facts that cost a request each, so that the rules ask only for those they need. The same question always gets the
 * same answer. Null means that GitHub does not tell.
 */
export interface Lookup {
  canWrite(login: Login): boolean;
  isAdmin(login: Login): boolean;
  teamMembers(team: string): readonly Login[] | null;
  ownership(): readonly Ownership[] | null;
  /** The recipe that the change gets with these labels. */
  recipe(labels: readonly string[]): SizedRecipe;
  /** What is wrong with the config at the head. */
  proposedConfigProblems(): readonly Problem[];
  headLog(page: number): LogPage | null;
  baseLog(branch: string, page: number): LogPage | null;
  /** When Swarmgate first reported on the head. */
  firstReportedAt(): Time | null;
  mergeBase(base: Oid, head: Oid): Oid | null;
  changedPaths(base: Oid, head: Oid): readonly string[] | null;
  /** The paths at which `to.head` is not what `from`'s change gives when reapplied to `to.mergeBase`. */
  changedSince(from: DiffRange, to: DiffRange): readonly string[] | null;
  suggestions(): readonly { readonly by: Login | null; readonly path: string }[];
  /** An issue's or pull request's events, with assignments, comments and agents' starts. */
  timeline(number: number): readonly TimelineEvent[] | null;
}
