import type { Ownership } from "../config/codeowners.ts";
import type { Config, GateConfig } from "../config/schema.ts";
import type { RiskCause } from "../plan/risk/risk.ts";
import type { Login, Oid, Time } from "../primitives.ts";
import type { Parsed, Problem } from "../text/input-error.ts";

/** Everything that a verdict depends on. Throughout, a null login is a deleted or unknown account. */
export interface Facts {
  /** Whether the repository has a recipe named `verify`. If that is not known, it is taken to. */
  readonly hasVerifyRecipe?: boolean;
  readonly pull: Pull;
  /** From the default branch. */
  readonly config: Parsed<Config>;
  /** The organisation's own settings, which `config` includes unless it is broken. Null if it has none for the gate. */
  readonly organisationGate: GateConfig | null;
  /** The account that Swarmgate itself acts as. */
  readonly self: Login;
  /** Every changed path, with both names of a rename. */
  readonly paths: readonly string[];
  /** GitHub cut the list of changed files short, so `paths` is incomplete. */
  readonly pathsHidden: boolean;
  readonly lookup: Lookup;
}

export interface Pull {
  readonly number: number;
  readonly title: string;
  readonly description: string;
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
  /** Issues in this repository that the pull request says it closes. Anyone who can edit the body can change these. */
  readonly issues: readonly number[];
}

export interface Review {
  readonly by: Login | null;
  readonly state: "approved" | "changes_requested" | "dismissed";
  readonly at: Time;
  /** The reviewed commit. After a push, GitHub may change this to the new head, which the reviewer never saw. */
  readonly commit: Oid | null;
}

/**
 * GitHub finds a commit's accounts by email, which anyone can forge. So being named here makes a person a contributor,
 * but not being named never proves that they are independent.
 */
export interface Commit {
  readonly oid: Oid;
  readonly parents: readonly Oid[];
  readonly author: Login | null;
  readonly committer: Login | null;
  readonly coAuthors: readonly Login[];
  readonly headline: string;
  readonly message: string;
  /** A rebase or cherry-pick keeps this date. */
  readonly authoredAt: Time;
  readonly signedByGitHub: boolean;
}

export type PushedCommit = Pick<Commit, "oid" | "message" | "authoredAt">;

/** A pull request that work may have come from. */
export interface OtherPull extends Pick<Pull, "number" | "author" | "openedAt" | "branch" | "head" | "issues"> {
  readonly closedAt: Time | null;
  /** The commit that merging it put on its base. Null unless it was merged. */
  readonly mergeCommit: Oid | null;
}

/** The text at the top of an issue or pull request. */
export interface ThreadText {
  readonly title: string;
  /** Oldest first, so the first is by whoever opened it. */
  readonly descriptions: readonly TextVersion[];
}

export type TimelineEvent = { readonly by: Login | null; readonly at: Time } & (
  | { readonly kind: "labeled" | "unlabeled"; readonly label: string }
  | { readonly kind: "retargeted"; readonly from: string }
  | { readonly kind: "renamed"; readonly from: string; readonly to: string }
  | { readonly kind: "force_pushed" }
  | { readonly kind: "assigned" | "agent_started"; readonly agent: Login }
  | { readonly kind: "commented"; readonly body: string }
  | { readonly kind: "comment_deleted" }
  | { readonly kind: "referenced"; readonly pull: number }
);

/** The pull request's title or description as somebody saved it. `text` is null if that version was deleted. */
export interface TextVersion {
  readonly by: Login | null;
  readonly at: Time;
  readonly text: string | null;
}

/** An account with write access. */
export interface Writer {
  readonly login: Login;
  readonly admin: boolean;
}

/** An entry in a branch's activity log. `before` is null if it created the branch, and `after` if it deleted it. */
export interface Push {
  readonly by: Login | null;
  readonly at: Time;
  readonly before: Oid | null;
  readonly after: Oid | null;
  readonly forced: boolean;
}

export interface BranchPush extends Push {
  readonly branch: string;
}

export interface LogPage {
  /** Newest first. */
  readonly pushes: readonly Push[];
  readonly last: boolean;
}

/** The diff from `mergeBase` to `head`, which is what a pull request shows. */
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
  /** Everyone with write access. Null also if the repository has more collaborators than one page holds. */
  writers(): readonly Writer[] | null;
  teamMembers(team: string): readonly Login[] | null;
  /** The code owners of the changed files. */
  ownership(): readonly Ownership[] | null;
  /** What the changed files raise, whatever the title, description and labels say. */
  diffRisk(): readonly RiskCause[];
  /** What this title and description raise. A description that is not known raises all that one can. */
  textRisk(title: string, description: string | null): readonly RiskCause[];
  /** Every version of the pull request's description, oldest first. The last is the current one. */
  descriptions(): readonly TextVersion[];
  /** What is wrong with the config at the head. */
  proposedConfigProblems(): readonly Problem[];
  /** A page of the activity log of the pull request's branch, counted from 0. */
  headLog(page: number): LogPage | null;
  baseLog(branch: string, page: number): LogPage | null;
  /** When Swarmgate first posted its check on the head commit. */
  firstCheckPostedAt(): Time | null;
  mergeBase(base: Oid, head: Oid): Oid | null;
  changedPaths(base: Oid, head: Oid): readonly string[] | null;
  /** Reapplies the diff `from` to `to.mergeBase`, and lists where `to.head` differs. Empty if both are the same change. */
  changedSince(from: DiffRange, to: DiffRange): readonly string[] | null;
  /** The changes that reviewers suggested in their comments. */
  suggestions(): readonly { readonly by: Login | null; readonly path: string }[];
  /** An issue's or pull request's events, including assignments, comments and who started an agent. */
  timeline(number: number): readonly TimelineEvent[] | null;
  threadText(number: number): ThreadText | null;
  /** The bodies of a pull request's reviews, and its inline comments. */
  reviewTexts(number: number): readonly TextVersion[];
  /** The latest pull requests, open or not, from a branch of this repository. Oldest first. */
  pullsFromBranch(branch: string): readonly OtherPull[];
  /** The open and merged pull requests that GitHub associates with a commit. */
  pullsWithCommit(commit: Oid): readonly OtherPull[];
  /** An account's latest pushes to any branch of this repository, deleted branches included. */
  pushesBy(login: Login): readonly BranchPush[];
  /** The commits that `head` has and `base` lacks, up to a page of them. */
  commitsBetween(base: Oid, head: Oid): readonly PushedCommit[];
}
