import { ancestry, writeCommit } from "../git/commits.ts";
import { editTree, entryAt, type Files } from "../git/trees.ts";
import type { Reply } from "../http/exchange.ts";
import { commitJson } from "../json/commit.ts";
import { apiUrl } from "../json/repo.ts";
import { nodeId } from "../json/user.ts";
import { emailOf } from "../model/accounts.ts";
import { moveBranch } from "../model/branches.ts";
import { mayChangeWorkflows, pushRefusal } from "../model/push-rules.ts";
import { found, Refusal } from "../model/refusal.ts";
import type { RepoState } from "../model/state.ts";
import { identOf, webCommit } from "../story/commit.ts";
import { tree } from "./git-routes.ts";
import { ok, type RepoCall, type Route, repoRoute, signedIn } from "./route.ts";

const needs = "contents";
const MAX_BLOB_BYTES = 100 * 2 ** 20;

export const gitWriteRoutes: Route[] = [
  repoRoute("GET /git/ref/{ref}", { needs }, ({ repo, param }) => ok(refJson(repo, branchOf(param("ref"))))),
  repoRoute("GET /git/commits/{commit_sha}", { needs }, ({ repo, param }) => {
    if (repo.git.find(param("commit_sha"))?.type !== "commit") throw new Refusal(404, "Not Found");
    return ok(gitCommitJson(repo, param("commit_sha")));
  }),
  repoRoute("GET /git/matching-refs/{ref}", { needs }, ({ repo, param }) => {
    const branches = [...repo.branches.keys()].filter((name) => name.startsWith(branchOf(param("ref"))));
    return ok(branches.map((name) => refJson(repo, name)));
  }),
  repoRoute("POST /git/blobs", { needs }, ({ repo, body }) => {
    const data = Buffer.from(String(body.content), body.encoding === "base64" ? "base64" : "utf8");
    if (data.length > MAX_BLOB_BYTES) throw new Refusal(422, "Sorry, your input was too large to process.");
    const sha = repo.git.write("blob", data);
    return { status: 201, body: { sha, url: `${apiUrl(repo)}/git/blobs/${sha}` } };
  }),
  repoRoute("POST /git/trees", { needs }, createTree),
  repoRoute("POST /git/commits", { needs }, createCommit),
  repoRoute("POST /git/refs", { needs }, (call) => {
    const ref = String(call.body.ref);
    if (!ref.startsWith("refs/")) throw new Refusal(422, `${ref} is not a valid ref name.`);
    const branch = branchOf(ref.slice("refs/".length));
    const clashes = (other: string) => `${other}/`.startsWith(`${branch}/`) || branch.startsWith(`${other}/`);
    if ([...call.repo.branches.keys()].some(clashes)) throw new Refusal(422, "Reference already exists");
    return { status: 201, body: point(call, branch) };
  }),
  repoRoute("PATCH /git/refs/{ref}", { needs }, (call) => {
    const { repo, body } = call;
    const branch = branchOf(call.param("ref"));
    const tip = repo.branches.get(branch);
    if (!tip) throw new Refusal(422, "Reference does not exist");
    if (!body.force && !ancestry(repo.git, known(repo, "commit", body.sha)).has(tip)) {
      throw new Refusal(422, "Update is not a fast forward");
    }
    return ok(point(call, branch));
  }),
];

function branchOf(ref: string): string {
  if (ref.startsWith("refs/")) throw new Refusal(404, "Not Found");
  if (!ref.startsWith("heads/")) throw new Error("refs other than branches are not implemented");
  return ref.slice("heads/".length);
}

function known({ git }: RepoState, type: string, sha: unknown): string {
  if (git.find(String(sha))?.type !== type) throw new Refusal(422, `${sha} is not a ${type} of this repository`);
  return String(sha);
}

function point({ repo, token, body }: RepoCall, branch: string) {
  const refusal = pushRefusal(repo, signedIn(token), branch, known(repo, "commit", body.sha));
  if (refusal) throw new Refusal(422, refusal);
  moveBranch(repo, { remote: repo, branch, to: known(repo, "commit", body.sha), by: signedIn(token).account });
  return refJson(repo, branch);
}

function refJson(repo: RepoState, branch: string) {
  const sha = found(repo.branches.get(branch));
  const ref = `refs/heads/${branch}`;
  const object = { type: "commit", sha, url: `${apiUrl(repo)}/git/commits/${sha}` };
  return { ref, node_id: nodeId("Ref", ref), url: `${apiUrl(repo)}/git/${ref}`, object };
}

function createTree(call: RepoCall): Reply {
  const { repo, body } = call;
  const entries = body.tree as { path: string; mode: string; sha?: string | null; content?: string }[];
  const files: Files = {};
  for (const { path, mode, sha, content } of entries) {
    if ((sha === undefined) === (content === undefined))
      throw new Refusal(422, "Supply either tree.sha or tree.content");
    if (path.startsWith(".github/workflows/") && !mayChangeWorkflows(signedIn(call.token)))
      throw new Refusal(403, "Resource not accessible by integration");
    if (sha === null && !entryAt(repo.git, known(repo, "tree", body.base_tree), path))
      throw new Refusal(422, "GitRPC::BadObjectState");
    const stored = () => (mode === "160000" ? String(sha) : repo.git.read(known(repo, "blob", sha)));
    files[path] = sha === null ? null : { mode, content: content ?? stored() };
  }
  const sha = editTree(repo.git, body.base_tree ? known(repo, "tree", body.base_tree) : undefined, files);
  return { ...tree({ ...call, param: () => sha }), status: 201 };
}

function createCommit({ repo, token, body }: RepoCall): Reply {
  if (body.author || body.committer || body.signature) throw new Error("naming the author is not implemented");
  const { account, app } = signedIn(token);
  const author = identOf(repo, emailOf(account));
  const parents = ((body.parents ?? []) as string[]).map((sha) => known(repo, "commit", sha));
  const commit = { tree: known(repo, "tree", body.tree), parents, message: String(body.message) };
  // GitHub signs for a bot, and not for a person's token.
  const sha = app ? webCommit(repo, account, commit) : writeCommit(repo.git, { ...commit, author, committer: author });
  return { status: 201, body: gitCommitJson(repo, sha) };
}

function gitCommitJson(repo: RepoState, sha: string) {
  const { commit, node_id, html_url, parents } = commitJson(repo, sha);
  return { ...commit, sha, node_id, html_url, parents: parents.map((parent) => ({ ...parent, html_url })) };
}
