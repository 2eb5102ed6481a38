import * as z from "zod";
import { InputError } from "../../text/input-error.ts";

const oid = z.string().regex(/^[\da-f]{40}$/);
const key = z.string().regex(/^\w+$/);

/**
 * What a label asked for, as the authorise job recorded it for the run and publish jobs. It is stored in an artifact as
 * order.json, so its format has a version.
 */
const runRequestSchema = z.object({
  version: z.literal(1),
  kind: z.enum(["start", "continue", "review", "fix"]),
  number: z.int(),
  /** The keys of the label event, and of the run that it belongs to. */
  eventKey: key,
  runKey: key,
  /** When the authorise job took the label up. No spend under this request can be older. */
  authorisedAt: z.iso.datetime().optional(),
  /** Who began the run, and with which label. */
  requester: z.string(),
  label: z.string(),
  request: z.object({ title: z.string(), body: z.string(), labels: z.array(z.string()), notes: z.array(z.string()) }),
  /** The issue's own text, if `request.body` also holds comments or linked issues. It alone chooses the recipe. */
  issueBody: z.string().optional(),
  /** The issues whose text is in `request.body`. */
  linkedIssues: z.array(z.int()).optional(),
  /** Sentences that say what of the issue's thread the agents do not get. */
  omissions: z.array(z.string()).optional(),
  recipe: z.string().optional(),
  /** Whether it continues a saved run. */
  resumes: z.boolean(),
  /** The default branch, whose config applies. */
  defaultBranch: z.object({ name: z.string(), tip: oid }),
  /** The branch that the work merges into. Absent means the default branch; use `baseBranchOf`. */
  baseBranch: z.object({ name: z.string(), tip: oid }).optional(),
  /** The review threads that a fix is to answer. Agents know each by its `name`. */
  threads: z.array(z.object({ name: z.string(), commentId: z.int() })).optional(),
  /** The tip of the branch swarmgate/outcomes, if it exists. */
  outcomesTip: oid.nullable(),
  /** The change is measured from `base`, and the agents commit on top of `start`. For an issue they are the same. */
  base: oid,
  start: oid,
  /** `swarm/issue-<n>`, or the pull request's own branch. */
  branch: z.string(),
});

export type RunRequest = z.output<typeof runRequestSchema>;

/** What a run request takes from its issue or pull request, or the reason for refusing it. */
export type RequestContent =
  | (Pick<
      RunRequest,
      "base" | "start" | "branch" | "baseBranch" | "threads" | "issueBody" | "linkedIssues" | "omissions"
    > &
      Omit<RunRequest["request"], "labels">)
  | { readonly reason: string };

export function baseBranchOf({ baseBranch, defaultBranch }: RunRequest): RunRequest["defaultBranch"] {
  return baseBranch ?? defaultBranch;
}

export function parseRunRequest(text: string): RunRequest {
  const { data } = runRequestSchema.safeParse(JSON.parse(text));
  if (data) return data;
  throw new InputError(
    "The order cannot be read. All three jobs of the workflow must use the same version of Swarmgate.",
  );
}

/** The artifact whose existence records that a label event has been handled. */
export function requestArtifactName(eventKey: string): string {
  return `swarm-order-${eventKey}`;
}

export function savedRunArtifactName({ number, runKey }: Pick<RunRequest, "number" | "runKey">): string {
  return `swarm-run-${number}-${runKey}`;
}

export function issueBranch(number: number): string {
  return `swarm/issue-${number}`;
}
