import { commitsBetween, mergeBase, readCommit } from "../git/commits.ts";
import { threeDotDiff } from "../git/diff.ts";
import { readTree, walkTree } from "../git/trees.ts";
import type { Reply } from "../http/exchange.ts";
import { commitJson, fileJson } from "../json/commit.ts";
import { apiUrl, repoJson } from "../json/repo.ts";
import { links, nodeId, userOrNull } from "../json/user.ts";
import { resolveCommit } from "../model/branches.ts";
import { found, Refusal } from "../model/refusal.ts";
import { iso } from "../model/world.ts";
import { cursorPage, PAGED, page } from "./paging.ts";
import { ok, type RepoCall, type Route, repoRoute } from "./route.ts";

const MAX_COMPARE_FILES = 300;
const MAX_UNPAGED_COMMITS = 250;
const contents = { needs: "contents", onForks: true };

export const gitRoutes: Route[] = [
  repoRoute("GET", { needs: "metadata", onForks: true }, ({ repo, remote }) => ok(repoJson(repo, remote))),
  repoRoute("GET /compare/{basehead}", { ...contents, query: PAGED }, compare),
  repoRoute("GET /git/trees/{tree_sha}", { ...contents, query: ["recursive"] }, tree),
  repoRoute("GET /git/blobs/{file_sha}", contents, blob),
  repoRoute(
    "GET /activity",
    { ...contents, query: ["ref", "actor", "direction", "activity_type", "per_page", "after"] },
    activity,
  ),
];

function compare(call: RepoCall): Reply {
  const { repo, remote, query } = call;
  const [from = "", to = ""] = call.param("basehead").split("...");
  const base = found(resolveCommit(repo, remote, from));
  const head = found(resolveCommit(repo, remote, to));
  const ahead = commitsBetween(repo.git, base, head);
  const behind = commitsBetween(repo.git, head, base).length;
  const url = `${apiUrl(remote)}/compare/${base}...${head}`;
  const files = Number(query.page ?? 1) <= 1 && threeDotDiff(repo.git, base, head).slice(0, MAX_COMPARE_FILES);
  const render = (commits: string[]) => ({
    url,
    ...links(url, "html permalink diff patch"),
    base_commit: commitJson(repo, base),
    merge_base_commit: commitJson(repo, mergeBase(repo.git, base, head)),
    status: ahead.length > 0 ? (behind > 0 ? "diverged" : "ahead") : behind > 0 ? "behind" : "identical",
    ahead_by: ahead.length,
    behind_by: behind,
    total_commits: ahead.length,
    commits: commits.map((oid) => commitJson(repo, oid)),
    ...(files && { files: files.map((file) => fileJson(repo, file)) }),
  });
  return query.page || query.per_page ? page(call, ahead, render) : ok(render(ahead.slice(-MAX_UNPAGED_COMMITS)));
}

export function tree({ repo, remote, query, param }: RepoCall): Reply {
  const { git, treeLimit } = repo;
  const name = param("tree_sha");
  if (name.includes(":")) throw new Error("naming a tree by its path is not implemented");
  const sha = git.find(name)?.type === "tree" ? name : readCommit(git, found(resolveCommit(repo, remote, name))).tree;
  // Any value of `recursive` turns it on, even "false".
  const recursive = "recursive" in query;
  const entries = recursive ? walkTree(git, sha) : readTree(git, sha);
  const shown = recursive ? entries.slice(0, treeLimit) : entries;
  return ok({
    sha,
    url: `${apiUrl(remote)}/git/trees/${sha}`,
    truncated: shown.length < entries.length,
    tree: shown.map(({ name, mode, type, oid }) => ({
      path: name,
      mode,
      type,
      sha: oid,
      ...(type === "blob" && { size: git.read(oid).length }),
    })),
  });
}

function blob({ repo, remote, param }: RepoCall): Reply {
  const sha = param("file_sha");
  const object = repo.git.find(sha);
  if (object?.type !== "blob") throw new Refusal(404, "Not Found");
  return ok({
    sha,
    node_id: nodeId("Blob", sha),
    url: `${apiUrl(remote)}/git/blobs/${sha}`,
    size: object.data.length,
    encoding: "base64",
    content: object.data.toString("base64").replace(/.{1,60}/g, "$&\n"),
  });
}

function activity(call: RepoCall): Reply {
  if (call.remote.activityHidden) throw new Refusal(404, "Not Found");
  const { ref, direction = "desc", activity_type } = call.query;
  const items = call.remote.activity
    .filter(({ actor }) => !call.query.actor || actor.login === call.query.actor)
    .filter((item) => !ref || item.ref === ref || item.ref === `refs/heads/${ref}`)
    .filter((item) => !activity_type || item.type === activity_type);
  return cursorPage(call, direction === "desc" ? items.reverse() : items, ({ type, actor, at, ...item }) => ({
    ...item,
    node_id: nodeId("Push", item.id),
    activity_type: type,
    actor: userOrNull(actor),
    timestamp: iso(at),
  }));
}
