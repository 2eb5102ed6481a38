import { historyOf, type Ident, readCommit } from "../git/commits.ts";
import { readTree } from "../git/trees.ts";
import { nodeId } from "../json/user.ts";
import { pullsWithCommit } from "../model/pulls.ts";
import { iso } from "../model/world.ts";
import { userNode } from "./actor.ts";
import { checkFields } from "./checks.ts";
import { connection, type Paging } from "./connection.ts";
import { threadNode } from "./threads.ts";
import { mustRead, type View } from "./view.ts";

const MAX_TEXT_BYTES = 512_000;
const BINARY_SNIFF_BYTES = 8000;

export function objectNode(view: View, oid: string, path = ""): object | null {
  const object = view.repo.git.find(oid);
  if (!object) return null;
  if (object.type === "commit") return commitNode(view, oid);
  return object.type === "tree" ? treeNode(view, oid, path) : blobNode(oid, object.data);
}

export function commitNode(view: View, oid: string): object {
  mustRead(view, "contents");
  const { git, world, webCommits } = view.repo;
  const { tree, parents, author, committer, message } = readCommit(git, oid);
  const gitActor = ({ name, email, time }: Ident) => ({
    name,
    email,
    date: iso(time),
    user: userNode(world.accounts.withEmail(email)),
  });
  const coAuthors = [...message.matchAll(/^co-authored-by:([^<\n]*)<([^>\n]*)>/gim)]
    .map(([, name = "", email = ""]) => ({ name: name.trim(), email, time: author.time }))
    .filter(({ email }) => email !== author.email);
  const viaWeb = webCommits.has(oid);
  return {
    __typename: "Commit",
    id: nodeId("Commit", oid),
    oid,
    abbreviatedOid: oid.slice(0, 7),
    message,
    messageHeadline: message.split("\n", 1)[0],
    authoredDate: iso(author.time),
    committedDate: iso(committer.time),
    author: gitActor(author),
    committer: gitActor(committer),
    authors: (paging: Paging) => connection(paging, [author, ...coAuthors], gitActor),
    parents: (paging: Paging) => connection(paging, parents, (parent) => commitNode(view, parent)),
    history({ path, ...paging }: Paging & { path?: string }) {
      const [filter] = Object.keys(paging).filter((key) => ["author", "since", "until"].includes(key));
      if (filter) throw new Error(`history(${filter}) is not implemented`);
      return connection(paging, historyOf(git, oid, path), (commit) => commitNode(view, commit));
    },
    associatedPullRequests: (paging: Paging) =>
      connection(paging, pullsWithCommit(view.repo, oid), (pull) => threadNode(view, pull)),
    tree: () => treeNode(view, tree, ""),
    committedViaWeb: viaWeb,
    signature: viaWeb ? { __typename: "GpgSignature", wasSignedByGitHub: true, isValid: true, state: "VALID" } : null,
    ...checkFields(view, oid),
  };
}

function treeNode(view: View, oid: string, folder: string): object {
  const { git } = view.repo;
  const entries = () =>
    readTree(git, oid).map((entry) => {
      const path = folder ? `${folder}/${entry.name}` : entry.name;
      return {
        ...entry,
        path,
        mode: Number.parseInt(entry.mode, 8),
        size: () => (entry.type === "blob" ? git.read(entry.oid).length : 0),
        object: () => (entry.type === "commit" ? null : objectNode(view, entry.oid, path)),
      };
    });
  return { __typename: "Tree", oid, entries };
}

function blobNode(oid: string, data: Buffer): object {
  const isBinary = data.subarray(0, BINARY_SNIFF_BYTES).includes(0);
  return {
    __typename: "Blob",
    oid,
    byteSize: data.length,
    isBinary,
    isTruncated: !isBinary && data.length > MAX_TEXT_BYTES,
    text: () => (isBinary ? null : data.toString("utf8", 0, MAX_TEXT_BYTES)),
  };
}
