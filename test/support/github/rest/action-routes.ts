import { parse } from "yaml";
import { readCommit } from "../git/commits.ts";
import { entryAt } from "../git/trees.ts";
import type { Reply } from "../http/exchange.ts";
import { artifactJson, runJson } from "../json/actions.ts";
import { resolveCommit, tipOf } from "../model/branches.ts";
import { emit } from "../model/events.ts";
import { found, Refusal } from "../model/refusal.ts";
import { PAGED, page } from "./paging.ts";
import { ok, type RepoCall, type Route, repoRoute, signedIn } from "./route.ts";

const needs = "actions";

export const actionRoutes: Route[] = [
  repoRoute("GET /actions/artifacts", { needs, query: [...PAGED, "name"] }, (call) => {
    const { repo, query } = call;
    const all = repo.artifacts.filter(({ name }) => !query.name || name === query.name).reverse();
    return page(call, all, (shown) => ({
      total_count: all.length,
      artifacts: shown.map((it) => artifactJson(repo, it)),
    }));
  }),
  repoRoute("GET /actions/runs/{run_id}", { needs }, ({ repo, param }) =>
    ok(runJson(repo, found(repo.runs.find(({ id }) => id === Number(param("run_id")))))),
  ),
  repoRoute("GET /actions/jobs/{job_id}/logs", { needs }, ({ world, repo, param }) => {
    const { id, log } = found(repo.checkRuns.find((run) => run.id === Number(param("job_id"))));
    if (found(log).expired) throw new Refusal(410, "Gone");
    return { status: 302, headers: { location: `${world.url}/_artifacts/logs/${id}` } };
  }),
  repoRoute("POST /actions/workflows/{workflow_id}/dispatches", { needs }, dispatch),
];

function dispatch({ repo, token, param, body }: RepoCall): Reply {
  const { ref, inputs = {}, return_run_details } = body as { ref: string; inputs?: object; return_run_details?: true };
  if (return_run_details) throw new Error("return_run_details is not implemented");
  const workflow = `.github/workflows/${param("workflow_id")}`;
  const file = found(entryAt(repo.git, readCommit(repo.git, tipOf(repo, "main")).tree, workflow));
  if (!resolveCommit(repo, repo, ref)) throw new Refusal(422, `No ref found for: ${ref}`);
  const trigger = parse(repo.git.read(file.oid).toString())?.on?.workflow_dispatch;
  if (trigger === undefined) throw new Refusal(422, "Workflow does not have 'workflow_dispatch' trigger");
  const unknown = Object.keys(inputs).filter((name) => !(name in (trigger?.inputs ?? {})));
  if (unknown.length > 0) throw new Refusal(422, `Unexpected inputs provided: ${JSON.stringify(unknown)}`);
  const fields = { workflow, inputs, ref: `refs/heads/${ref.replace("refs/heads/", "")}` };
  emit(repo, "workflow_dispatch", signedIn(token).account, fields);
  return { status: 204 };
}
