import { type Ident, readCommit } from "../git/commits.ts";
import type { FileDiff } from "../git/diff.ts";
import type { RepoState } from "../model/state.ts";
import { iso } from "../model/world.ts";
import { apiUrl, webUrl } from "./repo.ts";
import { links, nodeId, userOrNull } from "./user.ts";

const identJson = ({ name, email, time }: Ident) => ({ name, email, date: iso(time) });

export function commitJson(repo: RepoState, sha: string) {
  const { tree, parents, author, committer, message } = readCommit(repo.git, sha);
  const { accounts } = repo.world;
  const user = ({ email }: Ident) =>
    userOrNull(email === "noreply@github.com" ? accounts.named("web-flow") : accounts.withEmail(email));
  const url = `${apiUrl(repo)}/commits/${sha}`;
  const verified = repo.webCommits.has(sha);
  return {
    sha,
    node_id: nodeId("Commit", sha),
    author: user(author),
    committer: user(committer),
    parents: parents.map((oid) => ({ sha: oid, url: `${apiUrl(repo)}/commits/${oid}` })),
    commit: {
      author: identJson(author),
      committer: identJson(committer),
      message,
      tree: { sha: tree, url: `${apiUrl(repo)}/git/trees/${tree}` },
      comment_count: 0,
      verification: {
        verified,
        reason: verified ? "valid" : "unsigned",
        signature: null,
        payload: null,
        verified_at: null,
      },
      url,
    },
    url,
    html_url: `${webUrl(repo)}/commit/${sha}`,
    comments_url: `${url}/comments`,
  };
}

/** A commit as push and merge group events show it. */
export function eventCommitJson(repo: RepoState, id: string) {
  const { tree, author, committer, message } = readCommit(repo.git, id);
  const timestamp = iso(committer.time);
  return { id, tree_id: tree, message, timestamp, author: identJson(author), committer: identJson(committer) };
}

export function fileJson(repo: RepoState, file: FileDiff) {
  return { ...file, ...links(`${webUrl(repo)}/${file.sha}`, "blob raw contents") };
}
