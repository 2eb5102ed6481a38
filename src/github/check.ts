import { createHash } from "node:crypto";
import * as z from "zod";
import { CHECK_NAME, type Verdict } from "../gate/verdict.ts";
import type { Login, Oid, Time } from "../primitives.ts";
import { readAllPages, readReply } from "./replies.ts";
import type { Repo } from "./repo.ts";
import { nullOnStatus } from "./retry.ts";
import { ACTOR, actor, time, user } from "./schemas.ts";

/**
 * How Swarmgate posts its check. An App posts a check run. With `GITHUB_TOKEN`, GitHub would file a check run under
 * some other workflow's suite, so the Action posts a commit status that links to the details.
 */
export interface CheckMode {
  readonly kind: "check_run" | "status";
  /** The account that posts the check, if it is not the token's own. */
  readonly login?: Login;
  readonly detailsUrl?: string;
}

export interface Check {
  readonly state: Verdict["state"];
  readonly title: string;
  readonly summary: string;
}

/** The check as GitHub has it on a commit. `state` may be one that Swarmgate never writes, such as `stale`. */
export interface PostedCheck {
  readonly state: string;
  readonly title: string;
  /** A hash of the summary, to tell whether it changed. A status has no summary, so its link ends in the hash. */
  readonly digest: string;
  readonly at: Time;
  /** The id of the check run, if it is not completed and so can still be updated. */
  readonly openRun?: number;
}

/** The GraphQL fields of a commit that hold the check. Only one kind, as the token may lack permission for the other. */
export function checkFields({ kind }: CheckMode): string {
  return kind === "status"
    ? `oid status { context(name: "${CHECK_NAME}") { state description targetUrl createdAt creator ${ACTOR} } }`
    : `oid checkSuites(last: 20, filterBy: { checkName: "${CHECK_NAME}" }) { nodes { app { slug }
         checkRuns(last: 5, filterBy: { checkName: "${CHECK_NAME}", checkType: LATEST }) {
           nodes { databaseId status conclusion title summary startedAt } } } }`;
}

const statusSchema = z.object({
  state: z.string(),
  description: z.string().nullable(),
  targetUrl: z.string().nullable(),
  createdAt: time,
  creator: actor,
});

const runSchema = z.object({
  databaseId: z.number(),
  status: z.string(),
  conclusion: z.string().nullable(),
  title: z.string().nullable(),
  summary: z.string().nullable(),
  startedAt: time.nullable(),
});

const suiteSchema = z.object({
  app: z.object({ slug: z.string() }).nullable(),
  checkRuns: z.object({ nodes: z.array(runSchema) }),
});

export const checkedCommitSchema = z.object({
  oid: z.string(),
  status: z.object({ context: statusSchema.nullable() }).nullish(),
  checkSuites: z.object({ nodes: z.array(suiteSchema) }).nullish(),
});

/** The check on a commit that was read with `checkFields`. `self` is the account that Swarmgate posts as. */
export function postedCheck(commit: z.output<typeof checkedCommitSchema>, self: Login): PostedCheck | null {
  const status = commit.status?.context;
  if (status) {
    // Any writer can post a status of this name. It must be overwritten even if it says the same as ours.
    const digest = status.creator === self ? (status.targetUrl?.split("#")[1] ?? "") : "foreign";
    return { state: status.state.toLowerCase(), title: status.description ?? "", digest, at: status.createdAt };
  }
  const [run] = (commit.checkSuites?.nodes ?? [])
    .filter(({ app }) => `${app?.slug}[bot]` === self)
    .flatMap((suite) => suite.checkRuns.nodes)
    .toSorted((a, b) => b.databaseId - a.databaseId);
  if (!run) return null;
  const posted = { title: run.title ?? "", digest: hashSummary(run.summary ?? ""), at: run.startedAt ?? 0 };
  if (run.status !== "COMPLETED") return { ...posted, state: "pending", openRun: run.databaseId };
  return { ...posted, state: (run.conclusion ?? "").toLowerCase() };
}

/** Writes only on a change, since a commit takes at most 1,000 statuses. Returns whether it wrote. */
export async function postCheck(
  { octokit, params }: Repo,
  checkMode: CheckMode,
  sha: Oid,
  check: Check,
  posted: PostedCheck | null,
): Promise<boolean> {
  const { state, title, summary } = check;
  const linkless = checkMode.kind === "status" && checkMode.detailsUrl === undefined;
  const digest = linkless ? "" : hashSummary(summary);
  if (posted?.state === state && posted.title === title && posted.digest === digest) return false;

  if (checkMode.kind === "status") {
    const link = linkless ? {} : { target_url: `${checkMode.detailsUrl}#${digest}` };
    await octokit.rest.repos.createCommitStatus({
      ...params,
      sha,
      context: CHECK_NAME,
      state,
      description: title,
      ...link,
    });
    return true;
  }
  // A pending check is `in_progress`, because GitHub lets `neutral` and `skipped` merge.
  const progress =
    state === "pending" ? ({ status: "in_progress" } as const) : ({ status: "completed", conclusion: state } as const);
  const run = { ...params, ...progress, output: { title, summary } };
  // GitHub cannot reopen a completed check run, so a new one replaces it.
  if (posted?.openRun === undefined) await octokit.rest.checks.create({ ...run, name: CHECK_NAME, head_sha: sha });
  else await octokit.rest.checks.update({ ...run, check_run_id: posted.openRun });
  return true;
}

function hashSummary(summary: string): string {
  return createHash("sha256").update(summary.trim()).digest("hex").slice(0, 12);
}

const restRunsSchema = z.object({
  check_runs: z.array(
    z.object({ started_at: time.nullable(), app: z.object({ slug: z.string().optional() }).nullable() }),
  ),
});

async function readCheckRuns({ octokit, params }: Repo, ref: string): Promise<{ by: Login; at: Time | null }[]> {
  const { check_runs } = await readReply(
    octokit.rest.checks.listForRef,
    { ...params, ref, check_name: CHECK_NAME, filter: "all", per_page: 100 },
    restRunsSchema,
  );
  return check_runs.map((run) => ({ by: `${run.app?.slug}[bot]`, at: run.started_at }));
}

async function readStatuses({ octokit, params }: Repo, ref: string): Promise<{ by: Login | null; at: Time }[]> {
  const schema = z.array(z.object({ context: z.string(), created_at: time, creator: user }));
  const statuses = await readAllPages(octokit, octokit.rest.repos.listCommitStatusesForRef, { ...params, ref }, schema);
  return statuses
    .filter(({ context }) => context === CHECK_NAME)
    .map((status) => ({ by: status.creator, at: status.created_at }));
}

/** When Swarmgate first posted its check on this commit. Null if it never has. */
export async function firstCheckPostedAt(
  repo: Repo,
  checkMode: CheckMode,
  self: Login,
  ref: Oid,
): Promise<Time | null> {
  const reports = checkMode.kind === "check_run" ? await readCheckRuns(repo, ref) : await readStatuses(repo, ref);
  const times = reports.flatMap(({ by, at }) => (by === self && at !== null ? [at] : []));
  return times.length > 0 ? Math.min(...times) : null;
}

/** Finds out whether an App or the Action posts the check on this commit. The CLI needs this, as it is neither. */
export async function detectCheckMode(repo: Repo, ref: Oid): Promise<CheckMode> {
  const actions = "github-actions[bot]";
  const app = (await nullOnStatus([403], readCheckRuns(repo, ref)))?.find((run) => run.by !== actions);
  return app ? { kind: "check_run", login: app.by } : { kind: "status", login: actions };
}
