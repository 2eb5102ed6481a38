import type { Reply } from "../http/exchange.ts";
import { annotationJson, checkRunJson, statusJson } from "../json/check.ts";
import { apiUrl, repoJson } from "../json/repo.ts";
import { resolveCommit } from "../model/branches.ts";
import { newestOfEach } from "../model/checks.ts";
import { found, Refusal } from "../model/refusal.ts";
import type { Annotation, CheckRun, Status } from "../model/state.ts";
import { listPage, PAGED, page } from "./paging.ts";
import { ok, type RepoCall, type Route, repoRoute, signedIn } from "./route.ts";

const MAX_PER_NAME = 1000;
const MAX_DESCRIPTION = 140;

type StatusBody = { state: Status["state"]; context?: string; description?: string | null; target_url?: string | null };
type RunBody = Partial<Record<"name" | "status" | "conclusion" | "external_id" | "details_url", string>> & {
  started_at?: string;
  completed_at?: string;
  output?: { title?: string; summary: string; text?: string; annotations?: Annotation[] };
};

export const checkRoutes: Route[] = [
  repoRoute("POST /statuses/{sha}", { needs: "statuses" }, createStatus),
  repoRoute("GET /commits/{ref}/statuses", { needs: "statuses", query: PAGED }, (call) => {
    const { repo, param } = call;
    const sha = found(resolveCommit(repo, repo, param("ref")));
    return listPage(call, repo.statuses.filter((it) => it.sha === sha).reverse(), (it) => statusJson(repo, it));
  }),
  repoRoute("GET /commits/{ref}/status", { needs: "statuses", query: PAGED }, combinedStatus),
  repoRoute("POST /check-runs", { needs: "checks" }, createRun),
  repoRoute("PATCH /check-runs/{check_run_id}", { needs: "checks" }, (call) => {
    const run = found(call.repo.checkRuns.find(({ id }) => id === Number(call.param("check_run_id"))));
    if (run.app !== call.token?.app) throw new Refusal(403, "This check run belongs to another App");
    writeRun(call, run);
    return ok(checkRunJson(call.repo, run));
  }),
  repoRoute("GET /check-runs/{check_run_id}/annotations", { needs: "checks", query: PAGED }, (call) => {
    const run = found(call.repo.checkRuns.find(({ id }) => id === Number(call.param("check_run_id"))));
    return listPage(call, run.annotations, (it) => annotationJson(call.repo, run, it));
  }),
  repoRoute(
    "GET /commits/{ref}/check-runs",
    { needs: "checks", query: [...PAGED, "check_name", "filter", "status", "app_id"] },
    listRuns,
  ),
];

function knownCommit({ repo }: RepoCall, sha: string): string {
  if (repo.git.find(sha)?.type !== "commit") throw new Refusal(422, `No commit found for SHA: ${sha}`);
  return sha;
}

function createStatus(call: RepoCall): Reply {
  const { world, repo, token } = call;
  const sha = knownCommit(call, call.param("sha"));
  const { state, context: name = "default", description = null, target_url = null } = call.body as StatusBody;
  if ([...(description ?? "")].length > MAX_DESCRIPTION) {
    throw new Refusal(422, `Validation Failed: description is too long (maximum is ${MAX_DESCRIPTION} characters)`);
  }
  if (repo.statuses.filter((it) => it.sha === sha && it.name === name).length >= MAX_PER_NAME) {
    throw new Refusal(422, "Validation Failed: this SHA and context has reached the maximum number of statuses");
  }
  const creator = signedIn(token).account;
  const status = { id: world.nextId(), sha, name, state, description, targetUrl: target_url, creator, at: world.now };
  repo.statuses.push(status);
  repo.checkWrites.push(status);
  return { status: 201, body: statusJson(repo, status) };
}

function combinedStatus(call: RepoCall): Reply {
  const { repo } = call;
  const sha = found(resolveCommit(repo, repo, call.param("ref")));
  const latest = newestOfEach(repo.statuses.filter((it) => it.sha === sha));
  const any = (...states: string[]) => latest.some(({ state }) => states.includes(state));
  const url = `${apiUrl(repo)}/commits/${sha}`;
  return page(call, latest, (shown) => ({
    state: any("failure", "error") ? "failure" : any("pending") || latest.length === 0 ? "pending" : "success",
    sha,
    total_count: latest.length,
    statuses: shown.map((it) => ({ ...statusJson(repo, it), creator: undefined })),
    repository: repoJson(repo),
    commit_url: url,
    url: `${url}/status`,
  }));
}

function createRun(call: RepoCall): Reply {
  const { world, repo, token, body } = call;
  const run: CheckRun = {
    id: world.nextId(),
    sha: knownCommit(call, String(body.head_sha)),
    name: String(body.name),
    app: found(token?.app),
    status: "queued",
    conclusion: null,
    title: null,
    summary: null,
    text: null,
    annotations: [],
    externalId: null,
    detailsUrl: null,
    startedAt: world.now,
  };
  writeRun(call, run);
  repo.checkRuns.push(run);
  const namesakes = repo.checkRuns.filter((it) => it.sha === run.sha && it.name === run.name && it.app === run.app);
  if (namesakes.length > MAX_PER_NAME) repo.checkRuns = repo.checkRuns.filter((it) => it !== namesakes[0]);
  return { status: 201, body: checkRunJson(repo, run) };
}

function writeRun({ world, repo, body }: RepoCall, run: CheckRun): void {
  const { name, status, conclusion, output, external_id, details_url, started_at, completed_at } = body as RunBody;
  if ((status === "completed" || completed_at) && !conclusion) {
    throw new Refusal(422, "Invalid request: a completed check run needs a conclusion");
  }
  if (conclusion === "stale") throw new Refusal(422, "Invalid request: only GitHub can mark a check run stale");
  const seconds = (time?: string) => (time ? Math.floor(Date.parse(time) / 1000) : undefined);
  if (conclusion) {
    Object.assign(run, { status: "completed", conclusion, completedAt: seconds(completed_at) ?? world.now });
  } else if (status && run.status !== "completed") {
    // GitHub silently ignores an update that would reopen a completed check run. Only a new one can be pending.
    run.status = status;
  }
  run.name = name ?? run.name;
  run.externalId = external_id ?? run.externalId;
  run.detailsUrl = details_url ?? run.detailsUrl;
  run.startedAt = seconds(started_at) ?? run.startedAt;
  run.title = output?.title ?? run.title;
  run.summary = output?.summary ?? run.summary;
  run.text = output?.text ?? run.text;
  run.annotations = [...run.annotations, ...(output?.annotations ?? [])];
  repo.checkWrites.push({ ...run });
}

function listRuns(call: RepoCall): Reply {
  const { repo, query } = call;
  const sha = found(resolveCommit(repo, repo, call.param("ref")));
  const all = repo.checkRuns.filter((run) => run.sha === sha);
  const latest = [...new Set(all.map(({ app }) => app))].flatMap((app) =>
    newestOfEach(all.filter((it) => it.app === app)),
  );
  const runs = (query.filter === "all" ? all : latest)
    .filter((run) => !query.check_name || run.name === query.check_name)
    .filter((run) => !query.status || run.status === query.status)
    .filter((run) => !query.app_id || run.app.id === Number(query.app_id))
    .sort((a, b) => b.id - a.id);
  return page(call, runs, (shown) => ({
    total_count: runs.length,
    check_runs: shown.map((it) => checkRunJson(repo, it)),
  }));
}
