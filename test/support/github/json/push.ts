import { commitsBetween } from "../git/commits.ts";
import { emailOf } from "../model/accounts.ts";
import type { Activity, RepoState } from "../model/state.ts";
import { eventCommitJson } from "./commit.ts";
import { webUrl } from "./repo.ts";

/** Its commits carry no lists of files. */
export function pushJson(repo: RepoState, { ref, before, after, type, actor }: Activity) {
  const created = type === "branch_creation";
  const deleted = type === "branch_deletion";
  const commits = deleted
    ? []
    : commitsBetween(repo.git, created ? (repo.branches.get("main") ?? after) : before, after);
  return {
    ref,
    before,
    after,
    created,
    deleted,
    forced: type === "force_push",
    base_ref: null,
    compare: `${webUrl(repo)}/compare/${before}...${after}`,
    pusher: { name: actor.login, email: emailOf(actor) },
    commits: commits.map((oid) => eventCommitJson(repo, oid)),
    head_commit: deleted ? null : eventCommitJson(repo, after),
  };
}
