import { randomInt, randomUUID } from "node:crypto";
import type { pullJson } from "./json/pull.ts";
import type { WebhookEvent } from "./model/state.ts";

type Pull = ReturnType<typeof pullJson>;
type Group = { head_sha: string; head_ref: string };

/** The `workflow_run` event that follows when a workflow with no rights has run for this event. */
export function relayed({ name, payload }: WebhookEvent): WebhookEvent {
  if (!["pull_request", "pull_request_review", "merge_group"].includes(name)) {
    throw new Error(`No workflow relays ${name}`);
  }
  const { repository, organization, sender, installation } = payload;
  const workflow = { name: "Swarm signal", path: ".github/workflows/swarm-signal.yml" };
  const run = {
    ...workflow,
    id: randomInt(2 ** 31),
    // The signal workflow's run-name.
    display_title: `${payload.action} ${(payload.label as { name: string } | undefined)?.name ?? ""}`.trim(),
    run_attempt: 1,
    event: name,
    status: "completed",
    conclusion: "success",
    actor: sender,
    triggering_actor: sender,
    repository,
    ...(name === "merge_group"
      ? ofGroup(payload.merge_group as Group, repository)
      : ofPull(payload.pull_request as Pull)),
  };
  return {
    name: "workflow_run",
    id: randomUUID(),
    payload: { action: "completed", workflow, workflow_run: run, repository, organization, sender, installation },
  };
}

function ofGroup({ head_sha, head_ref }: Group, repository: unknown) {
  return { head_sha, head_branch: head_ref.replace("refs/heads/", ""), head_repository: repository, pull_requests: [] };
}

function ofPull({ id, number, url, state, head, base }: Pull) {
  const side = ({ ref, sha, repo }: Pull["head"]) => ({
    ref,
    sha,
    repo: { id: repo.id, name: repo.name, url: repo.url },
  });
  const listed = state === "open" && head.repo.id === base.repo.id;
  return {
    head_sha: head.sha,
    head_branch: head.ref,
    head_repository: head.repo,
    pull_requests: listed ? [{ id, number, url, head: side(head), base: side(base) }] : [],
  };
}

/** The `workflow_run` event that follows a scheduled workflow, which runs on the default branch's tip. */
export function scheduled(tip: string): WebhookEvent {
  const repository = { id: 1, owner: { login: "acme" } };
  const head = { head_sha: tip, head_branch: "main", head_repository: repository };
  const run = { event: "schedule", conclusion: "skipped", ...head, pull_requests: [] };
  return { name: "workflow_run", id: randomUUID(), payload: { action: "completed", workflow_run: run, repository } };
}
