import * as z from "zod";
import type { Tree } from "../gate/reapply.ts";
import type { Oid } from "../primitives.ts";
import { nullOnStatus, type Repo } from "./repo.ts";

const MAX_BLOB_BYTES = 2_000_000;

const treeSchema = z.object({
  truncated: z.boolean(),
  tree: z.array(
    z.object({ path: z.string(), mode: z.string(), type: z.string(), sha: z.string(), size: z.number().optional() }),
  ),
});

interface SizedTree {
  readonly tree: Tree;
  /** The blobs that are too large to read. */
  readonly large: ReadonlySet<Oid>;
}

/** Null if the commit is gone, or GitHub cuts the listing short (past 100,000 entries). */
export async function readTree(repo: Repo, commit: Oid): Promise<SizedTree | null> {
  const params = { tree_sha: commit, recursive: "1" };
  const found = await nullOnStatus(
    [404, 422],
    repo.rest("GET /repos/{owner}/{repo}/git/trees/{tree_sha}", params, treeSchema),
  );
  if (!found || found.truncated) return null;
  const entries = found.tree.filter((entry) => entry.type !== "tree");
  return {
    tree: new Map(entries.map(({ path, mode, sha }) => [path, { mode, oid: sha }])),
    large: new Set(entries.filter(({ size = 0 }) => size > MAX_BLOB_BYTES).map(({ sha }) => sha)),
  };
}

export async function readBlob(repo: Repo, oid: Oid): Promise<Buffer> {
  const schema = z.object({ content: z.string(), encoding: z.literal("base64") });
  const { content } = await repo.rest("GET /repos/{owner}/{repo}/git/blobs/{file_sha}", { file_sha: oid }, schema);
  return Buffer.from(content, "base64");
}
