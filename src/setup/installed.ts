import * as z from "zod";
import type { Files } from "../text/files.ts";
import { catchInputError, type Problem } from "../text/input-error.ts";
import { parseYaml } from "../text/yaml.ts";
import { type InstallMode, WORKFLOW_FOLDER, WORKFLOW_KINDS, type WorkflowKind } from "./install-mode.ts";

const values = z.record(z.string(), z.unknown()).catch({});
const permissions = z.union([z.string(), z.record(z.string(), z.string())]).optional();
const step = z.object({ uses: z.string().optional(), with: values, env: values });
const job = z.object({
  permissions,
  env: values,
  environment: z.union([z.string(), z.object({ name: z.string() }).transform(({ name }) => name)]).optional(),
  steps: z.array(step).default([]),
});
const names = z.union([z.array(z.string()), z.string().transform((name) => [name])]).optional();
const workflowSchema = z.object({
  name: z.string().optional(),
  on: z
    .object({
      push: z.object({ branches: names }).optional(),
      workflow_run: z.object({ workflows: names }).optional(),
    })
    .catch({}),
  permissions,
  env: values,
  jobs: z.record(z.string(), job),
});

export type WorkflowJob = z.output<typeof job>;
export type Workflow = z.output<typeof workflowSchema> & { readonly path: string; readonly kind: WorkflowKind };

/** Swarmgate's workflows in a repository. */
export interface Installed {
  readonly workflows: readonly Workflow[];
  readonly broken: readonly { readonly kind: WorkflowKind; readonly problems: readonly Problem[] }[];
}

export function installedIn(files: Files): Installed {
  const found = [...files].flatMap(([path, content]) => {
    const kind = WORKFLOW_KINDS.find((it) => new RegExp(`^${WORKFLOW_FOLDER}/swarm-${it}(-app)?\\.ya?ml$`).test(path));
    return kind ? [{ path, kind, read: catchInputError(() => parseYaml(path, content, workflowSchema)) }] : [];
  });
  return {
    workflows: found.flatMap(({ path, kind, read }) => (read.ok ? [{ ...read.value, path, kind }] : [])),
    broken: found.flatMap(({ kind, read }) => (read.ok ? [] : [{ kind, problems: read.problems }])),
  };
}

export function workflowOf({ workflows }: Installed, kind: WorkflowKind): Workflow | undefined {
  return workflows.find((workflow) => workflow.kind === kind);
}

/** The step that runs Swarmgate. It is recognised by its inputs, since the Action may have any name. */
export function swarmStep(job: WorkflowJob | undefined): WorkflowJob["steps"][number] | undefined {
  return job?.steps.findLast((step) => ["job", "pull-request", "private-key"].some((input) => input in step.with));
}

export function signsInAsApp(job: WorkflowJob | undefined): boolean {
  return swarmStep(job)?.with["private-key"] !== undefined;
}

/** The parts of the install mode that can be told from the installed workflows. */
export function installModeOf(installed: Installed): Partial<InstallMode> {
  const [gate, run] = [workflowOf(installed, "gate"), workflowOf(installed, "run")];
  const gateJob = Object.values(gate?.jobs ?? {}).find(swarmStep);
  const has = (kind: WorkflowKind): boolean =>
    [...installed.workflows, ...installed.broken].some((it) => it.kind === kind);
  const uses = swarmStep(gateJob ?? (run ?? workflowOf(installed, "verify"))?.jobs.authorise)?.uses;
  const verify = WORKFLOW_KINDS.some(has) ? has("verify") : undefined;
  if (gate) return { check: signsInAsApp(gateJob) ? "app" : "token", agents: has("run"), verify, uses };
  if (!run) return { agents: has("run") || undefined, verify, uses };
  const asApp = has("gate") ? "app" : "server";
  return { check: signsInAsApp(run.jobs.publish) ? asApp : "token", agents: true, verify, uses };
}
