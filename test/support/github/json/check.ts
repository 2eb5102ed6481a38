import { isOpen, pullsOf } from "../model/pulls.ts";
import type { Annotation, CheckRun, RepoState, Status } from "../model/state.ts";
import { iso, isoOrNull } from "../model/world.ts";
import { appJson } from "./app.ts";
import { minimalPullJson } from "./pull.ts";
import { apiUrl, webUrl } from "./repo.ts";
import { nodeId, userOrNull } from "./user.ts";

export function statusJson(repo: RepoState, status: Status) {
  return {
    id: status.id,
    node_id: nodeId("StatusContext", status.id),
    context: status.name,
    state: status.state,
    description: status.description,
    target_url: status.targetUrl,
    creator: userOrNull(status.creator),
    avatar_url: null,
    created_at: iso(status.at),
    updated_at: iso(status.at),
    url: `${apiUrl(repo)}/statuses/${status.sha}`,
  };
}

export function annotationJson(repo: RepoState, { sha }: CheckRun, annotation: Annotation) {
  const optional = { start_column: null, end_column: null, title: null, raw_details: null };
  const blob_href = `${webUrl(repo)}/blob/${sha}/${annotation.path}`;
  return { ...optional, end_line: annotation.start_line, ...annotation, blob_href };
}

export function checkRunJson(repo: RepoState, run: CheckRun) {
  const { id, sha, name, app, status, conclusion, title, summary, text } = run;
  const url = `${apiUrl(repo)}/check-runs/${id}`;
  const pulls = pullsOf(repo).filter((pull) => isOpen(pull) && pull.head === sha && pull.remote === repo);
  const first = repo.checkRuns.find((other) => other.sha === sha && other.app === app) ?? run;
  return {
    id,
    node_id: nodeId("CheckRun", id),
    name,
    head_sha: sha,
    status,
    conclusion,
    external_id: run.externalId,
    details_url: run.detailsUrl,
    started_at: iso(run.startedAt),
    completed_at: isoOrNull(run.completedAt),
    output: { title, summary, text, annotations_count: run.annotations.length, annotations_url: `${url}/annotations` },
    app: appJson(app),
    check_suite: { id: first.id },
    pull_requests: pulls.map(minimalPullJson),
    url,
    html_url: `${webUrl(repo)}/runs/${id}`,
  };
}
