import { commitsBetween, readCommit } from "../git/commits.ts";
import { threeDotDiff } from "../git/diff.ts";
import { emailOf } from "../model/accounts.ts";
import type { Activity, RepoState } from "../model/state.ts";
import { eventCommitJson } from "./commit.ts";
import { webUrl } from "./repo.ts";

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
    commits: commits.map((oid) => ({ ...eventCommitJson(repo, oid), ...fileLists(repo, oid) })),
    head_commit: deleted ? null : eventCommitJson(repo, after),
  };
}

/** Computed only when the event is delivered, because tests deliver few of their push events. */
function fileLists({ git }: RepoState, oid: string) {
  const list = (...statuses: string[]) => ({
    toJSON() {
      const [parent] = readCommit(git, oid).parents;
      const files = parent ? threeDotDiff(git, parent, oid) : [];
      return files.filter(({ status }) => statuses.includes(status)).map(({ filename }) => filename);
    },
  });
  return { added: list("added", "renamed"), removed: list("removed"), modified: list("modified", "changed") };
}
