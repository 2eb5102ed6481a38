import { requirePermission } from "../model/access.ts";
import { addArtifact } from "../model/artifacts.ts";
import { found, Refusal } from "../model/refusal.ts";
import type { World } from "../model/world.ts";
import { tokenOf } from "./authenticate.ts";
import type { ApiRequest, Reply } from "./exchange.ts";

type Asked = {
  /** The workflow run that makes the request. GitHub reads it from the job's runtime token. */
  run: number;
  name?: string;
  ids?: number[];
  from?: number;
  files: Record<string, string>;
  overwrite?: boolean;
};

/** The storage that a request for a job's log is redirected to. */
function jobLog(world: World, id: number): Reply {
  const { text } = found(world.repos.flatMap(({ checkRuns }) => checkRuns).find((run) => run.id === id)?.log);
  return { status: 200, body: text, headers: { "content-type": "text/plain" } };
}

/** What the stand-ins for upload-artifact and download-artifact talk to. GitHub's own protocol is not public. */
export function answerArtifactService(world: World, request: ApiRequest): Reply {
  const [, job] = /\/logs\/(\d+)$/.exec(request.path) ?? [];
  if (job) return jobLog(world, Number(job));
  const { run, name = "", ids, from = run, files, overwrite } = request.body as Asked;
  const repo = found(world.repos.find(({ runs }) => runs.some(({ id }) => id === run)));
  if (request.path.endsWith("/upload")) {
    return { status: 200, body: { id: addArtifact(repo, run, name, files, overwrite).id } };
  }
  if (from !== run) requirePermission(tokenOf(world, request), repo, "actions", "read");
  const wanted = repo.artifacts.filter((it) => it.run.id === from && (ids ? ids.includes(it.id) : it.name === name));
  if (wanted.length === 0) throw new Refusal(404, `Artifact not found: ${ids ?? name}`);
  if (wanted.some(({ expired }) => expired)) throw new Refusal(410, "Artifact has expired");
  return { status: 200, body: wanted.map(({ name, files }) => ({ name, files })) };
}
