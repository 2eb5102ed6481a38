import * as z from "zod";
import { CODEOWNERS_PATHS, CONFIG_PATHS } from "./config/config.ts";
import { CHECK_NAME } from "./gate/verdict.ts";
import { commandKindOf } from "./label-flow/rules/commands.ts";
import { commentCommandOf } from "./label-flow/rules/comment-commands.ts";
import type { Oid } from "./primitives.ts";

/**
 * What an event says to look at. Nothing else is taken from the event: all facts are read from GitHub afresh, so events
 * may arrive twice or out of order. The App stores targets in its queue, so their fields are a stored format.
 */
export type Target =
  | {
      readonly kind: "pull";
      readonly number: number;
      readonly head?: Oid;
      /** For a push: the head that it replaced. */
      readonly before?: Oid;
      /** The event set a label command, such as `swarm:fix`. */
      readonly labelled?: boolean;
    }
  // A label command to answer. The App also queues this for a label on a pull request.
  | { readonly kind: "issue"; readonly number: number }
  // A `/swarm` comment to answer, on the issue or pull request of this number.
  | { readonly kind: "comment"; readonly number: number }
  | { readonly kind: "branch"; readonly owner: string; readonly branch: string; readonly head: Oid }
  | { readonly kind: "commit"; readonly head: Oid }
  // GitHub's merge queue for the base `branch`. `commit` is the merge group's.
  | { readonly kind: "queue"; readonly branch: string; readonly commit: Oid }
  | { readonly kind: "sweep" };

const PULL_ACTIONS = [
  "opened",
  "reopened",
  "synchronize",
  "edited",
  "labeled",
  "unlabeled",
  "ready_for_review",
  "converted_to_draft",
  "closed",
];
const SWEEP: Target = { kind: "sweep" };

type Reader = (payload: unknown) => Target | null;

/** Validates the payload and reads its target. `read` returns false to ignore the event. */
function reader<T>(schema: z.ZodType<T>, read: (event: T) => Target | false): Reader {
  return (payload) => read(schema.parse(payload)) || null;
}

const label = z.object({ name: z.string() }).optional();
const pullEvent = z.object({
  action: z.string(),
  label,
  before: z.string().optional(),
  pull_request: z.object({ number: z.number(), head: z.object({ sha: z.string() }) }),
});
const pullTarget = ({ action, label, pull_request: pull, before }: z.output<typeof pullEvent>): Target => ({
  kind: "pull",
  number: pull.number,
  head: pull.head.sha,
  before,
  labelled: action === "labeled" && commandKindOf(label?.name ?? "", true) !== undefined,
});
const pullRequest = reader(pullEvent, (event) => PULL_ACTIONS.includes(event.action) && pullTarget(event));

/** A merge group's branch is `gh-readonly-queue/<base>/pr-<number>-<commit>`. */
function mergeQueueTarget(branch: string | null | undefined, commit: Oid): Target | null {
  const base = /^(?:refs\/heads\/)?gh-readonly-queue\/(.+)\/pr-\d+-\w+$/.exec(branch ?? "")?.[1];
  return base === undefined ? null : { kind: "queue", branch: base, commit };
}

const withId = z.object({ id: z.number() });
const suite = z.object({ head_sha: z.string(), head_branch: z.string().nullish() });
const rerunTarget = (head: Oid, branch: string | null | undefined): Target =>
  mergeQueueTarget(branch, head) ?? { kind: "commit", head };

const READERS: Readonly<Record<string, Reader>> = {
  pull_request: pullRequest,
  pull_request_target: pullRequest,
  pull_request_review: reader(pullEvent, pullTarget),
  issues: reader(
    z.object({ action: z.string(), label, issue: z.object({ number: z.number() }) }),
    ({ action, label, issue }) =>
      action === "labeled" &&
      commandKindOf(label?.name ?? "", false) !== undefined && { kind: "issue", number: issue.number },
  ),
  issue_comment: reader(
    z.object({
      action: z.string(),
      issue: z.object({ number: z.number(), pull_request: z.unknown().optional() }),
      comment: z.object({ body: z.string() }),
    }),
    ({ action, issue, comment }) => {
      const word = commentCommandOf(comment.body);
      if (action !== "created" || word === undefined) return false;
      return { kind: issue.pull_request && word === "recheck" ? "pull" : "comment", number: issue.number };
    },
  ),
  check_run: reader(
    z.object({
      action: z.string().optional(),
      check_run: z.object({ name: z.string(), head_sha: z.string(), check_suite: suite.partial().optional() }),
    }),
    ({ action, check_run: run }) =>
      action === "rerequested" && run.name === CHECK_NAME && rerunTarget(run.head_sha, run.check_suite?.head_branch),
  ),
  check_suite: reader(
    z.object({ action: z.string(), check_suite: suite }),
    ({ action, check_suite }) => action === "rerequested" && rerunTarget(check_suite.head_sha, check_suite.head_branch),
  ),
  merge_group: reader(
    z.object({ action: z.string(), merge_group: z.object({ head_sha: z.string(), base_ref: z.string() }) }),
    ({ action, merge_group: group }) =>
      action === "checks_requested" && {
        kind: "queue",
        branch: group.base_ref.replace(/^refs\/heads\//, ""),
        commit: group.head_sha,
      },
  ),
  // The Action's relay: a workflow with no permissions runs on a pull request, a review, a merge group or a schedule,
  // only so that its run triggers the gate's workflow from the default branch.
  workflow_run: reader(
    z.object({
      workflow_run: z.object({
        event: z.string(),
        head_sha: z.string(),
        head_branch: z.string().nullable(),
        head_repository: z.object({ id: z.number(), owner: z.object({ login: z.string() }) }).nullable(),
        pull_requests: z
          .array(
            z
              .object({ number: z.number(), head: z.object({ sha: z.string() }), base: z.object({ repo: withId }) })
              .nullable(),
          )
          .nullable(),
      }),
      repository: withId,
    }),
    ({ workflow_run: run, repository }) => {
      const { head_sha: head, head_branch: branch, head_repository: source } = run;
      if (run.event === "schedule") return SWEEP;
      if (run.event === "merge_group") return mergeQueueTarget(branch, head) ?? false;
      if (branch === null || source === null) return { kind: "commit", head };
      // `pull_requests` saves a request, but omits closed pull requests and those from forks, and may include those of
      // other repositories. Unless it is unambiguous, the pull requests are looked up by branch.
      const [only, ...others] = (run.pull_requests ?? []).filter((pull) => pull?.base.repo.id === repository.id);
      return only?.head.sha === head && others.length === 0 && source.id === repository.id
        ? { kind: "pull", number: only.number, head }
        : { kind: "branch", owner: source.owner.login, branch, head };
    },
  ),
  // A change to the config or CODEOWNERS on the default branch affects every open pull request.
  push: reader(
    z.object({
      ref: z.string(),
      repository: z.object({ default_branch: z.string() }),
      commits: z
        .array(
          z
            .object({ added: z.array(z.string()), modified: z.array(z.string()), removed: z.array(z.string()) })
            .partial(),
        )
        .default([]),
    }),
    ({ ref, repository, commits }) =>
      ref === `refs/heads/${repository.default_branch}` &&
      commits
        .flatMap(({ added = [], modified = [], removed = [] }) => [...added, ...modified, ...removed])
        .some((path) => CONFIG_PATHS.includes(path) || CODEOWNERS_PATHS.includes(path)) &&
      SWEEP,
  ),
  schedule: () => SWEEP,
  workflow_dispatch: () => SWEEP,
};

/** Null for an event that changes nothing that Swarmgate shows. */
export function targetOf(event: string, payload: unknown): Target | null {
  return Object.hasOwn(READERS, event) ? (READERS[event]?.(payload) ?? null) : null;
}
