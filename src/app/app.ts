// The Probot app. Its handlers only queue jobs, so that GitHub gets its answer at once. worker.ts does the jobs.
import type { Context, Probot } from "probot";
import * as z from "zod";
import { ORGANISATION_REPOSITORY } from "../config/config.ts";
import { type Target, targetOf } from "../event-target.ts";
import type { Metrics } from "./metrics.ts";
import { describeWrongShape } from "./payload-shape.ts";
import { installationSweep, type Queue } from "./queue/queue.ts";

interface Services {
  readonly queue: Pick<Queue, "add">;
  readonly metrics: Pick<Metrics, "deliveries">;
}

const installationSchema = z.object({ installation: z.object({ id: z.int().positive() }) });
const repositorySchema = installationSchema.extend({ repository: z.object({ full_name: z.string() }) });

/** Returns the app function, for `probot.load`. */
export function createApp(services: Services): (app: Probot) => void {
  const enqueue = (context: Context): Promise<void> => queueJobs(context, services.queue).catch(refuseWrongShape);

  return (app) => {
    app.onAny(({ name }) => services.metrics.deliveries.inc({ event: name }));

    // The plan comment and the check.
    app.on(
      [
        "pull_request.opened",
        "pull_request.reopened",
        "pull_request.synchronize",
        "pull_request.edited",
        "pull_request.labeled",
        "pull_request.unlabeled",
        "pull_request.ready_for_review",
        "pull_request.converted_to_draft",
        "pull_request.closed",
      ],
      enqueue,
    );
    app.on("pull_request_review", enqueue);
    app.on("merge_group.checks_requested", enqueue);

    // A `/swarm` comment asks for an answer, or for the check again.
    app.on("issue_comment.created", enqueue);

    // The Re-run button asks for the check again.
    app.on(["check_run.rerequested", "check_suite.rerequested"], enqueue);

    // A label asks the agents to work on an issue.
    app.on("issues.labeled", enqueue);

    // A push that changes the config or CODEOWNERS affects every open pull request.
    app.on("push", enqueue);

    // The Action's triggers. app.yml does not subscribe to them, but an App that was registered by hand may.
    app.on(["workflow_run", "workflow_dispatch"], enqueue);

    // The App can reach more than before, and pull requests that are already open need their check too.
    app.on(
      [
        "installation.created",
        "installation.unsuspend",
        "installation.new_permissions_accepted",
        "installation_repositories.added",
      ],
      ({ payload }) => queueSweep(payload, services.queue).catch(refuseWrongShape),
    );
  };
}

/** Queues what the event asks for. `targetOf` decides that, for the Action as well, so that both react alike. */
async function queueJobs({ name, payload }: Context, queue: Services["queue"]): Promise<void> {
  const target = targetOf(name, payload);
  if (!target) return;
  const { installation, repository } = repositorySchema.parse(payload);
  const add = (jobTarget: Target): Promise<void> =>
    queue.add({
      installation: installation.id,
      repository: repository.full_name,
      target: jobTarget,
      background: false,
    });

  if (target.kind === "sweep" && repository.full_name.endsWith(`/${ORGANISATION_REPOSITORY}`)) {
    // Every repository of the organisation inherits this config.
    await queueSweep(payload, queue);
  } else if (target.kind === "pull" && target.labelled) {
    // Answering the label is a separate job, because a later event replaces the pull request's job while that waits.
    await add({ ...target, labelled: false });
    await add({ kind: "issue", number: target.number });
  } else {
    await add(target);
  }
}

async function queueSweep(payload: unknown, queue: Services["queue"]): Promise<void> {
  await queue.add(installationSweep(installationSchema.parse(payload).installation.id));
}

/** Probot answers with an error's `status`, and otherwise with a 500, which would say that the fault is the server's. */
function refuseWrongShape(error: unknown): never {
  throw error instanceof z.ZodError ? Object.assign(new Error(describeWrongShape(error)), { status: 400 }) : error;
}
