import { randomUUID } from "node:crypto";
import { issueJson } from "../json/issue.ts";
import { pullJson } from "../json/pull.ts";
import { repoJson } from "../json/repo.ts";
import { nodeId, userJson } from "../json/user.ts";
import type { Account } from "./accounts.ts";
import { isPull } from "./pulls.ts";
import type { IssueState, RepoState, TimelineDetail } from "./state.ts";

export function emit(repo: RepoState, name: string, sender: Account, fields: object): void {
  const { installationId: id, account } = repo.org;
  const payload = {
    ...fields,
    repository: repoJson(repo),
    organization: userJson(account),
    sender: userJson(sender),
    installation: { id, node_id: nodeId("Installation", id) },
  };
  repo.events.push({ name, id: randomUUID(), payload });
}

/** Emits `pull_request` or `issues`, whichever it is. */
export function emitThreadEvent(issue: IssueState, action: string, sender: Account, fields: object = {}): void {
  issue.updatedAt = issue.repo.world.now;
  if (isPull(issue)) {
    emit(issue.repo, "pull_request", sender, {
      action,
      number: issue.number,
      pull_request: pullJson(issue),
      ...fields,
    });
  } else {
    emit(issue.repo, "issues", sender, { action, issue: issueJson(issue), ...fields });
  }
}

export function addToTimeline(issue: IssueState, actor: Account, detail: TimelineDetail): void {
  const { world } = issue.repo;
  issue.timeline.push({ ...detail, id: world.nextId(), actor, at: world.now });
}
