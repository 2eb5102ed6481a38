import * as z from "zod";
import { ORGANISATION_REPOSITORY } from "../config/config.ts";
import { type Target, targetOf } from "../event-target.ts";
import type { Job } from "./queue/queue.ts";

const sourceSchema = z.object({
  installation: z.object({ id: z.number() }),
  repository: z.object({ full_name: z.string() }),
});

const installationSchema = z.object({
  action: z.string(),
  installation: z.object({ id: z.number() }),
});

const WIDER_ACCESS = ["created", "unsuspend", "new_permissions_accepted", "added"];

/** What a delivery asks for: jobs, or a sweep of a whole installation. */
export function readDelivery(name: string, payload: unknown): { jobs: Job[]; sweep?: number } {
  if (name === "installation" || name === "installation_repositories") {
    // The pull requests that are open already need their check too.
    const { action, installation } = installationSchema.parse(payload);
    return { jobs: [], ...(WIDER_ACCESS.includes(action) && { sweep: installation.id }) };
  }
  const target = targetOf(name, payload);
  if (!target) return { jobs: [] };
  const { installation, repository } = sourceSchema.parse(payload);
  if (target.kind === "sweep" && repository.full_name.endsWith(`/${ORGANISATION_REPOSITORY}`)) {
    return { jobs: [], sweep: installation.id };
  }
  const job = (one: Target): Job => ({
    installation: installation.id,
    repository: repository.full_name,
    target: one,
    background: false,
  });
  // The answer to a label is a job of its own, so that merging with a later event cannot lose it.
  return target.kind === "pull" && target.labelled
    ? { jobs: [job({ ...target, labelled: false }), job({ kind: "issue", number: target.number })] }
    : { jobs: [job(target)] };
}
