import { pullCommits, pullFiles } from "../model/pulls.ts";
import type { PullState, Remote } from "../model/state.ts";
import { isoOrNull } from "../model/world.ts";
import { issueUrl, pageUrl, pullUrl, threadJson } from "./issue.ts";
import { apiUrl, repoJson } from "./repo.ts";
import { links, userJson, userOrNull } from "./user.ts";

const RELATIONS = ["self", "html", "issue", "comments", "commits", "statuses", "review_comments", "review_comment"];

/** A pull request as lists and review events show it, without its counts of files and commits. */
export function simplePullJson(pull: PullState) {
  const side = (remote: Remote, ref: string, sha: string) => ({
    label: `${remote.owner.login}:${ref}`,
    ref,
    sha,
    user: userJson(remote.owner),
    repo: repoJson(pull.repo, remote),
  });
  const url = pullUrl(pull);
  return {
    ...threadJson(pull),
    draft: pull.draft,
    head: side(pull.remote, pull.branch, pull.head),
    base: side(pull.repo, pull.base, pull.baseSha),
    merged_at: pull.merge ? isoOrNull(pull.closedAt) : null,
    merge_commit_sha: pull.merge?.sha ?? null,
    auto_merge: null,
    url,
    issue_url: issueUrl(pull),
    diff_url: `${pageUrl(pull)}.diff`,
    patch_url: `${pageUrl(pull)}.patch`,
    ...links(url, "commits statuses review_comments review_comment"),
    _links: Object.fromEntries(RELATIONS.map((name) => [name, { href: `${url}/${name}` }])),
  };
}

export function pullJson(pull: PullState) {
  const files = pullFiles(pull);
  return {
    ...simplePullJson(pull),
    merged: Boolean(pull.merge),
    merged_by: userOrNull(pull.merge?.by),
    mergeable: null,
    mergeable_state: "unknown",
    maintainer_can_modify: false,
    comments: pull.comments.length,
    review_comments: pull.suggestions.length,
    commits: pullCommits(pull).length,
    changed_files: files.length,
    additions: files.reduce((sum, file) => sum + file.additions, 0),
    deletions: files.reduce((sum, file) => sum + file.deletions, 0),
  };
}

/** A pull request as check runs and workflow runs show it. GitHub leaves out those from forks. */
export function minimalPullJson(pull: PullState) {
  const repo = { id: pull.repo.id, name: pull.repo.name, url: apiUrl(pull.repo) };
  return {
    id: pull.id,
    number: pull.number,
    url: pullUrl(pull),
    head: { ref: pull.branch, sha: pull.head, repo },
    base: { ref: pull.base, sha: pull.baseSha, repo },
  };
}
