import * as z from "zod";
import type { Tree } from "../gate/reapply.ts";
import type { Oid } from "../primitives.ts";
import { readReply } from "./replies.ts";
import type { Repo } from "./repo.ts";
import { nullOnStatus } from "./retry.ts";

const MAX_BLOB_BYTES = 10_000_000;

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
export async function readTree({ octokit, params }: Repo, commit: Oid): Promise<SizedTree | null> {
  const found = await nullOnStatus(
    [404, 422],
    readReply(octokit.rest.git.getTree, { ...params, tree_sha: commit, recursive: "1" }, treeSchema),
  );
  if (!found || found.truncated) return null;
  const entries = found.tree.filter((entry) => entry.type !== "tree");
  return {
    tree: new Map(entries.map(({ path, mode, sha }) => [path, { mode, oid: sha }])),
    large: new Set(entries.filter(({ size = 0 }) => size > MAX_BLOB_BYTES).map(({ sha }) => sha)),
  };
}

export async function readBlob({ octokit, params }: Repo, oid: Oid): Promise<Buffer> {
  const schema = z.object({ content: z.string(), encoding: z.literal("base64") });
  const { content } = await readReply(octokit.rest.git.getBlob, { ...params, file_sha: oid }, schema);
  return Buffer.from(content, "base64");
}
