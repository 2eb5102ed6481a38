import * as z from "zod";
import type { Time } from "../primitives.ts";
import { nullOnStatus, type Repo } from "./repo.ts";
import { time } from "./scalars.ts";

export const RUN_WORKFLOW = ".github/workflows/swarm-run.yml";
const GATE_WORKFLOW = "swarm-gate.yml";

/** GitHub runs the default branch's copy of a workflow for these events, and for no other that ours listens to. */
export const TRUSTED_EVENTS: readonly string[] = ["issues", "issue_comment", "workflow_run"];

export interface Artifact {
  readonly workflowRun: number;
  readonly at: Time;
  readonly expired: boolean;
}

const artifactsSchema = z.object({
  artifacts: z.array(
    z.object({
      expired: z.boolean(),
      created_at: time.nullable(),
      workflow_run: z.object({ id: z.number() }).nullish(),
    }),
  ),
});

/** The newest artifact of this name from the default branch's copy of a workflow. Any other could be anyone's. */
export async function findArtifact(repo: Repo, name: string, workflow: string): Promise<Artifact | undefined> {
  const { artifacts } = await repo.rest(
    "GET /repos/{owner}/{repo}/actions/artifacts",
    { name, per_page: 100 },
    artifactsSchema,
  );
  const runSchema = z.object({ event: z.string(), path: z.string() });
  for (const { expired, created_at: at, workflow_run } of artifacts.toSorted(
    (a, b) => (b.created_at ?? 0) - (a.created_at ?? 0),
  )) {
    if (!workflow_run || at === null) continue;
    const run = await nullOnStatus(
      [404],
      repo.rest("GET /repos/{owner}/{repo}/actions/runs/{run_id}", { run_id: workflow_run.id }, runSchema),
    );
    if (run?.path.split("@")[0] === workflow && TRUSTED_EVENTS.includes(run.event))
      return { workflowRun: workflow_run.id, at, expired };
  }
  return undefined;
}

/** What `GITHUB_TOKEN` does starts no workflow, but for a dispatch. With no gate workflow, the App has the webhook. */
export async function startGate(repo: Repo, defaultBranch: string, pull: number): Promise<void> {
  const params = { workflow_id: GATE_WORKFLOW, ref: defaultBranch, inputs: { "pull-request": String(pull) } };
  await nullOnStatus(
    [404],
    repo.rest("POST /repos/{owner}/{repo}/actions/workflows/{workflow_id}/dispatches", params, z.unknown()),
  );
}
