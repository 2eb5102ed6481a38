import type { Artifact, RepoState, WorkflowRun } from "../model/state.ts";
import { iso } from "../model/world.ts";
import { eventCommitJson } from "./commit.ts";
import { apiUrl, repoJson, webUrl } from "./repo.ts";
import { links, nodeId } from "./user.ts";

const RETENTION = 90 * 86_400;

export function artifactJson(repo: RepoState, { id, name, run, files, at, expired }: Artifact) {
  const url = `${apiUrl(repo)}/actions/artifacts/${id}`;
  return {
    id,
    node_id: nodeId("Artifact", id),
    name,
    size_in_bytes: Object.values(files).reduce((sum, content) => sum + Buffer.byteLength(content, "base64"), 0),
    url,
    archive_download_url: `${url}/zip`,
    expired,
    created_at: iso(at),
    updated_at: iso(at),
    expires_at: iso(expired ? at : at + RETENTION),
    workflow_run: {
      id: run.id,
      repository_id: repo.id,
      head_repository_id: run.remote.id,
      head_branch: run.branch,
      head_sha: run.sha,
    },
  };
}

export function runJson(repo: RepoState, { id, path, event, remote, branch, sha, at }: WorkflowRun) {
  const url = `${apiUrl(repo)}/actions/runs/${id}`;
  return {
    id,
    node_id: nodeId("WorkflowRun", id),
    path,
    event,
    display_title: path,
    workflow_id: repo.runs.find((run) => run.path === path)?.id,
    run_number: repo.runs.filter((run) => run.path === path && run.id <= id).length,
    run_attempt: 1,
    status: "completed",
    conclusion: "success",
    head_branch: branch,
    head_sha: sha,
    head_commit: eventCommitJson(repo, sha),
    repository: repoJson(repo),
    head_repository: repoJson(repo, remote),
    pull_requests: [],
    created_at: iso(at),
    updated_at: iso(at),
    url,
    html_url: `${webUrl(repo)}/actions/runs/${id}`,
    ...links(url, "jobs logs check_suite cancel rerun artifacts workflow"),
  };
}
