import { settingsOf } from "../model/settings.ts";
import type { Remote, RepoState } from "../model/state.ts";
import { iso } from "../model/world.ts";
import { API, LONG_AGO, links, nodeId, userJson, WEB } from "./user.ts";

const LINKS = `archive assignees blobs branches collaborators comments commits compare contents contributors deployments
  downloads events forks git_commits git_refs git_tags hooks issue_comment issue_events issues keys labels languages
  merges milestones notifications pulls releases stargazers statuses subscribers subscription tags teams trees`;
const UNCOUNTED = "size stargazers_count watchers watchers_count subscribers_count open_issues open_issues_count";

export const apiUrl = (remote: Remote): string => `${API}/repos/${remote.fullName}`;
export const webUrl = (remote: Remote): string => `${WEB}/${remote.fullName}`;

export function repoJson(repo: RepoState, remote: Remote = repo) {
  return {
    id: remote.id,
    node_id: nodeId("Repository", remote.id),
    name: remote.name,
    full_name: remote.fullName,
    owner: userJson(remote.owner),
    private: !repo.isPublic,
    fork: remote !== repo,
    default_branch: "main",
    description: null,
    homepage: null,
    language: null,
    license: null,
    archived: settingsOf(repo).archived ?? false,
    web_commit_signoff_required: settingsOf(repo).webCommitSignOff ?? false,
    disabled: false,
    has_issues: true,
    has_projects: false,
    has_wiki: false,
    has_pages: false,
    has_downloads: false,
    has_discussions: false,
    forks: repo.forks.length,
    forks_count: repo.forks.length,
    network_count: repo.forks.length,
    ...Object.fromEntries(UNCOUNTED.split(" ").map((name) => [name, 0])),
    created_at: LONG_AGO,
    updated_at: LONG_AGO,
    pushed_at: iso(remote.activity.at(-1)?.at ?? repo.world.now),
    url: apiUrl(remote),
    html_url: webUrl(remote),
    clone_url: `${webUrl(remote)}.git`,
    mirror_url: null,
    ...links(webUrl(remote), "git ssh svn"),
    ...links(apiUrl(remote), LINKS),
  };
}
