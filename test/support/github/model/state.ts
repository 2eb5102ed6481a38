import type { GitStore } from "../git/git-store.ts";
import type { Account } from "./accounts.ts";
import type { World } from "./world.ts";

// What GitHub remembers. Times are whole seconds on the stand-in's clock.

export type Role = "none" | "read" | "triage" | "write" | "maintain" | "admin";
export type Permissions = Record<string, string>;
export type App = { id: number; slug: string; permissions: Permissions; events: string[] };
export type WebhookEvent = { name: string; id: string; payload: Record<string, unknown> };

export type Org = {
  account: Account;
  installationId: number;
  appPermissions: Permissions;
  teams: Map<string, { members: Account[]; children: string[] }>;
};

/** A repository or one of its forks. They share objects, as a network does on GitHub. */
export type Remote = {
  id: number;
  owner: Account;
  name: string;
  fullName: string;
  branches: Map<string, string>;
  activity: Activity[];
  activityHidden: boolean;
};

export type RepoState = Remote & {
  world: World;
  org: Org;
  git: GitStore;
  isPublic: boolean;
  forks: Remote[];
  roles: Map<Account, Role>;
  issues: Map<number, IssueState | PullState>;
  webCommits: Set<string>;
  statuses: Status[];
  checkRuns: CheckRun[];
  checkWrites: (Status | CheckRun)[];
  queues: Map<string, QueueEntry[]>;
  queueHidden?: boolean;
  events: WebhookEvent[];
  treeLimit: number;
  runs: WorkflowRun[];
  artifacts: Artifact[];
};

export type WorkflowRun = {
  id: number;
  path: string;
  event: string;
  remote: Remote;
  branch: string;
  sha: string;
  at: number;
};
/** `files` maps a path to its content in base64. */
export type Artifact = {
  id: number;
  name: string;
  run: WorkflowRun;
  files: Record<string, string>;
  at: number;
  expired: boolean;
};

export type Activity = {
  id: number;
  ref: string;
  before: string;
  after: string;
  type: string;
  actor: Account;
  at: number;
};
export type Comment = { id: number; author: Account; body: string; at: number; editedAt?: number; editor?: Account };
export type QueueEntry = { pull: PullState; base: string; head: string; by: Account; at: number };

export type TimelineDetail =
  | { type: "LabeledEvent" | "UnlabeledEvent"; label: string }
  | { type: "AssignedEvent"; assignee: Account }
  | { type: "ReviewRequestedEvent" | "ReviewRequestRemovedEvent"; reviewer: Account }
  | { type: "IssueComment"; comment: Comment }
  | { type: "CommentDeletedEvent"; author: Account }
  | { type: "CrossReferencedEvent"; source: IssueState }
  | {
      type: "RenamedTitleEvent" | "BaseRefChangedEvent" | "AutomaticBaseChangeSucceededEvent";
      from: string;
      to: string;
    }
  | { type: "HeadRefForcePushedEvent" | "BaseRefForcePushedEvent"; before: string; after: string }
  | { type: "ClosedEvent" | "ReopenedEvent" | "MergedEvent" | "ReadyForReviewEvent" | "ConvertToDraftEvent" }
  | { type: "ReviewDismissedEvent"; review: Review; previous: Review["state"] }
  | { type: "CopilotWorkStarted" };
export type TimelineItem = TimelineDetail & { id: number; actor: Account; at: number };

export type IssueState = {
  repo: RepoState;
  id: number;
  number: number;
  author: Account;
  title: string;
  body: string;
  labels: string[];
  assignees: Account[];
  comments: Comment[];
  timeline: TimelineItem[];
  createdAt: number;
  updatedAt: number;
  editedAt?: number;
  /** The versions of the body, oldest first, from its first edit on. */
  edits?: { editor: Account; at: number; body: string; deletedAt?: number }[];
  closedAt?: number;
};

export type PullState = IssueState & {
  remote: Remote;
  branch: string;
  head: string;
  base: string;
  /** The base's tip when the pull request last moved. As on GitHub, a push to the base does not update it. */
  baseSha: string;
  draft: boolean;
  reviews: Review[];
  suggestions: Suggestion[];
  threads: ReviewThread[];
  merge?: { by: Account; sha: string };
};

export type Review = {
  id: number;
  author: Account;
  state: "APPROVED" | "CHANGES_REQUESTED" | "COMMENTED" | "DISMISSED";
  commit: string;
  body: string;
  at: number;
  editedAt?: number;
};
export type ReviewThread = { review: Review; path: string; line: number; resolved: boolean; comments: Comment[] };
export type Suggestion = { id: number; review: Review; commit: string; path: string; old: string; content: string };

export type Status = {
  id: number;
  sha: string;
  name: string;
  state: "pending" | "success" | "failure" | "error";
  description: string | null;
  targetUrl: string | null;
  creator: Account;
  at: number;
};

export type Annotation = { path: string; start_line: number; annotation_level: string; message: string };

export type CheckRun = {
  id: number;
  sha: string;
  name: string;
  app: App;
  status: string;
  conclusion: string | null;
  title: string | null;
  summary: string | null;
  text: string | null;
  annotations: Annotation[];
  /** Of a job of GitHub Actions, which shares its id with its check run. */
  log?: { text: string; expired: boolean };
  externalId: string | null;
  detailsUrl: string | null;
  startedAt: number;
  completedAt?: number;
};
