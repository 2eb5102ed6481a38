import { createHash } from "node:crypto";
import * as z from "zod";
import { CHECK_NAME, type Verdict } from "../gate/verdict.ts";
import type { Login, Oid, Time } from "../primitives.ts";
import { nullOnStatus, type Repo } from "./repo.ts";
import { ACTOR, actor, time, user } from "./scalars.ts";

/**
 * How Swarmgate speaks on GitHub. An App posts check runs. With `GITHUB_TOKEN` a check run would join some other
 * workflow's suite, so that posts a commit status, which links to the details.
 */
export interface CheckMode {
  readonly kind: "check_run" | "status";
  /** Who that is, if not the account behind the token. */
  readonly login?: Login;
  readonly detailsUrl?: string;
}

export interface Check {
  readonly state: Verdict["state"];
  readonly title: string;
  readonly summary: string;
}

/** What stands on a commit. `state` may be one that we never write, such as `stale`. */
export interface PostedCheck {
  readonly state: string;
  readonly title: string;
  /** A status has no room for a summary, so its link ends in this digest of one. */
  readonly digest: string;
  readonly at: Time;
  /** A check run that can still be updated. */
  readonly openRun?: number;
}

/** The fields of a Commit that hold the check. A token may read only the kind that it writes. */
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

export function postedCheck(commit: z.output<typeof checkedCommitSchema>, self: Login): PostedCheck | null {
  const status = commit.status?.context;
  if (status) {
    // Any writer can post a status of this name. It must be overwritten even if it says what we would.
    const digest = status.creator === self ? (status.targetUrl?.split("#")[1] ?? "") : "foreign";
    return { state: status.state.toLowerCase(), title: status.description ?? "", digest, at: status.createdAt };
  }
  const [run] = (commit.checkSuites?.nodes ?? [])
    .filter(({ app }) => `${app?.slug}[bot]` === self)
    .flatMap((suite) => suite.checkRuns.nodes)
    .toSorted((a, b) => b.databaseId - a.databaseId);
  if (!run) return null;
  const posted = { title: run.title ?? "", digest: digestOf(run.summary ?? ""), at: run.startedAt ?? 0 };
  if (run.status !== "COMPLETED") return { ...posted, state: "pending", openRun: run.databaseId };
  return { ...posted, state: (run.conclusion ?? "").toLowerCase() };
}

/** Writes only on a change, since a commit takes at most 1,000 statuses. Returns whether it wrote. */
export async function postCheck(
  repo: Repo,
  voice: CheckMode,
  sha: Oid,
  check: Check,
  posted: PostedCheck | null,
): Promise<boolean> {
  const { state, title, summary } = check;
  const linkless = voice.kind === "status" && voice.detailsUrl === undefined;
  const digest = linkless ? "" : digestOf(summary);
  if (posted?.state === state && posted.title === title && posted.digest === digest) return false;

  if (voice.kind === "status") {
    const link = linkless ? {} : { target_url: `${voice.detailsUrl}#${digest}` };
    const status = { sha, context: CHECK_NAME, state, description: title, ...link };
    await repo.rest("POST /repos/{owner}/{repo}/statuses/{sha}", status, z.unknown());
    return true;
  }
  // Waiting is `in_progress`: `neutral` and `skipped` would pass. A completed run cannot be reopened.
  const progress = state === "pending" ? { status: "in_progress" } : { status: "completed", conclusion: state };
  const run = { ...progress, output: { title, summary } };
  await (posted?.openRun === undefined
    ? repo.rest("POST /repos/{owner}/{repo}/check-runs", { ...run, name: CHECK_NAME, head_sha: sha }, z.unknown())
    : repo.rest(
        "PATCH /repos/{owner}/{repo}/check-runs/{check_run_id}",
        { ...run, check_run_id: posted.openRun },
        z.unknown(),
      ));
  return true;
}

function digestOf(summary: string): string {
  return createHash("sha256").update(summary.trim()).digest("hex").slice(0, 12);
}

const restRunsSchema = z.object({
  check_runs: z.array(
    z.object({ started_at: time.nullable(), app: z.object({ slug: z.string().optional() }).nullable() }),
  ),
});

async function checkRunsOn(repo: Repo, ref: string): Promise<{ by: Login; at: Time | null }[]> {
  const params = { ref, check_name: CHECK_NAME, filter: "all", per_page: 100 };
  const { check_runs } = await repo.rest("GET /repos/{owner}/{repo}/commits/{ref}/check-runs", params, restRunsSchema);
  return check_runs.map((run) => ({ by: `${run.app?.slug}[bot]`, at: run.started_at }));
}

export async function firstReportedAt(repo: Repo, voice: CheckMode, self: Login, ref: Oid): Promise<Time | null> {
  const statuses = z.array(z.object({ context: z.string(), created_at: time, creator: user }));
  const reports =
    voice.kind === "check_run"
      ? await checkRunsOn(repo, ref)
      : (await repo.all("GET /repos/{owner}/{repo}/commits/{ref}/statuses", { ref }, statuses))
          .filter(({ context }) => context === CHECK_NAME)
          .map((status) => ({ by: status.creator, at: status.created_at }));
  const times = reports.flatMap(({ by, at }) => (by === self && at !== null ? [at] : []));
  return times.length > 0 ? Math.min(...times) : null;
}

/** For an onlooker: the voice in which Swarmgate runs on this commit. */
export async function detectCheckMode(repo: Repo, ref: Oid): Promise<CheckMode> {
  const actions = "github-actions[bot]";
  const app = (await nullOnStatus([403], checkRunsOn(repo, ref)))?.find((run) => run.by !== actions);
  return app ? { kind: "check_run", login: app.by } : { kind: "status", login: actions };
}
