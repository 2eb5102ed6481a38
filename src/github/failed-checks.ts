import * as z from "zod";
import { CHECK_NAME } from "../gate/verdict.ts";
import type { Oid } from "../primitives.ts";
import { readReply } from "./replies.ts";
import type { Repo } from "./repo.ts";
import { nullOnStatus } from "./retry.ts";

/** Logs and annotations are read for this many checks. A matrix can fail a hundred jobs in the same way. */
const MAX_DETAILED = 8;
/** A job stops at its failure, so only the end of a longer log is kept. */
const MAX_LOG_CHARACTERS = 2_000_000;
const LOG_TIMEOUT_MS = 30_000;

export interface FailedCheck {
  readonly name: string;
  /** Its title and summary, or its description. */
  readonly text: readonly (string | null)[];
  readonly annotations?: readonly { path: string; line: number; message: string }[];
  /** Only a job of GitHub Actions has one, and only until it expires. */
  readonly log?: string | undefined;
}

const runsSchema = z.object({
  check_runs: z.array(
    z.object({
      id: z.number(),
      name: z.string(),
      conclusion: z.string().nullable(),
      app: z.object({ slug: z.string().optional() }).nullable(),
      output: z.object({ title: z.string().nullable(), summary: z.string().nullable(), annotations_count: z.number() }),
    }),
  ),
});
const statusSchema = z.object({
  statuses: z.array(z.object({ context: z.string(), state: z.string(), description: z.string().nullable() })),
});
const annotationsSchema = z.array(
  z.object({
    path: z.string(),
    start_line: z.number(),
    annotation_level: z.string().nullable(),
    message: z.string().nullable(),
  }),
);

export async function readFailedChecks(repo: Repo, ref: Oid): Promise<FailedCheck[]> {
  const { octokit, params } = repo;
  const [{ check_runs }, { statuses }] = await Promise.all([
    readReply(octokit.rest.checks.listForRef, { ...params, ref, per_page: 100 }, runsSchema),
    readReply(octokit.rest.repos.getCombinedStatusForRef, { ...params, ref, per_page: 100 }, statusSchema),
  ]);
  const hasFailed = (name: string, state: string | null): boolean =>
    name !== CHECK_NAME && ["failure", "error", "timed_out"].includes(state ?? "");
  const runs = check_runs
    .filter(({ name, conclusion }) => hasFailed(name, conclusion))
    .map(async ({ id, name, app, output }, at) => ({
      name,
      text: [output.title, output.summary],
      annotations: at < MAX_DETAILED && output.annotations_count > 0 ? await readFailureAnnotations(repo, id) : [],
      // A job of GitHub Actions has the same id as its check run.
      log: at < MAX_DETAILED && app?.slug === "github-actions" ? await readJobLog(repo, id) : undefined,
    }));
  return [
    ...(await Promise.all(runs)),
    ...statuses
      .filter(({ context, state }) => hasFailed(context, state))
      .map(({ context, description }) => ({ name: context, text: [description] })),
  ];
}

async function readFailureAnnotations({ octokit, params }: Repo, id: number): Promise<FailedCheck["annotations"]> {
  const annotations = await nullOnStatus(
    [404, 410],
    readReply(octokit.rest.checks.listAnnotations, { ...params, check_run_id: id, per_page: 100 }, annotationsSchema),
  );
  return annotations
    ?.filter(({ annotation_level }) => annotation_level === "failure")
    .map(({ path, start_line, message }) => ({ path, line: start_line, message: message ?? "" }));
}

/** Undefined if the log cannot be read, for whatever reason: agents can still run the tests themselves. */
async function readJobLog({ octokit, params }: Repo, id: number): Promise<string | undefined> {
  try {
    // GitHub redirects to its log storage. `fetch` follows, and does not pass the token on to another host.
    const { data } = await octokit.rest.actions.downloadJobLogsForWorkflowRun({
      ...params,
      job_id: id,
      request: { parseSuccessResponseBody: false, signal: AbortSignal.timeout(LOG_TIMEOUT_MS) },
    });
    const decoder = new TextDecoder();
    let log = "";
    for await (const chunk of data as AsyncIterable<Uint8Array>) {
      log += decoder.decode(chunk, { stream: true });
      // Whole lines are dropped, since half of a token would not be recognised as a secret.
      if (log.length > 2 * MAX_LOG_CHARACTERS) log = log.slice(-MAX_LOG_CHARACTERS).replace(/^.*/, "");
    }
    return log;
  } catch {
    return undefined;
  }
}
