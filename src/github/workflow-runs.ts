import * as z from "zod";
import type { Time } from "../primitives.ts";
import { readReply } from "./replies.ts";
import type { Repo } from "./repo.ts";
import { nullOnStatus } from "./retry.ts";
import { time } from "./schemas.ts";

export const RUN_WORKFLOW = ".github/workflows/swarm-run.yml";
const GATE_WORKFLOW = "swarm-gate.yml";

/** Of the events that start Swarmgate's workflows, only these always run the default branch's copy of the workflow. */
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

/** The newest artifact of this name from the default branch's copy of `workflow`. Anyone could forge one elsewhere. */
export async function findArtifact(
  { octokit, params }: Repo,
  name: string,
  workflow: string,
): Promise<Artifact | undefined> {
  const { artifacts } = await readReply(
    octokit.rest.actions.listArtifactsForRepo,
    { ...params, name, per_page: 100 },
    artifactsSchema,
  );
  const runSchema = z.object({ event: z.string(), path: z.string() });
  for (const { expired, created_at: at, workflow_run } of artifacts.toSorted(
    (a, b) => (b.created_at ?? 0) - (a.created_at ?? 0),
  )) {
    if (!workflow_run || at === null) continue;
    const run = await nullOnStatus(
      [404],
      readReply(octokit.rest.actions.getWorkflowRun, { ...params, run_id: workflow_run.id }, runSchema),
    );
    if (run?.path.split("@")[0] === workflow && TRUSTED_EVENTS.includes(run.event))
      return { workflowRun: workflow_run.id, at, expired };
  }
  return undefined;
}

/**
 * Starts the gate workflow for a pull request. A push with `GITHUB_TOKEN` starts no workflow, but a dispatch does.
 * A 404 means that there is no gate workflow: the App runs the gate, and gets a webhook anyway.
 */
export async function startGate({ octokit, params }: Repo, defaultBranch: string, pull: number): Promise<void> {
  const dispatch = { workflow_id: GATE_WORKFLOW, ref: defaultBranch, inputs: { "pull-request": String(pull) } };
  await nullOnStatus([404], octokit.rest.actions.createWorkflowDispatch({ ...params, ...dispatch }));
}
