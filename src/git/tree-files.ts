import pLimit from "p-limit";
import { type FileText, MAX_FILE_BYTES, type ReadFiles } from "../text/files.ts";
import { git, type Repository } from "./repository.ts";

/** A file in the output of `ls-tree -l`. A symbolic link is a blob too, whose content is its target's path. */
const BLOB = /^\d+ blob (\w+) +(\d+)\t(.+)$/s;
const CONCURRENT_READS = 8;

/** Reads a project from a commit, for a repository that has no working tree. With no such commit it is empty. */
export function treeFiles({ root }: Repository, commit: string): ReadFiles {
  return async (paths) => {
    const tree = (await git(root, ["rev-parse", "--verify", "--quiet", `${commit}^{tree}`])).trim();
    if (tree === "") return new Map();

    const options = ["-r", "-l", "-z", "--full-tree"];
    const listing = await git(root, ["--literal-pathspecs", "ls-tree", ...options, tree, "--", ...paths]);
    const blobs = listing.split("\0").flatMap((entry) => {
      const [, id = "", size, path] = entry.match(BLOB) ?? [];
      const isWanted = path !== undefined && paths.some((named) => isAtMostTwoLevelsBelow(path, named));
      return isWanted ? [{ id, path, bytes: Number(size) }] : [];
    });
    return new Map(
      await pLimit(CONCURRENT_READS).map(
        blobs,
        async ({ id, path, bytes }): Promise<[string, FileText]> => [
          path,
          bytes > MAX_FILE_BYTES ? { bytes } : await git(root, ["cat-file", "blob", id]),
        ],
      ),
    );
  };
}

function isAtMostTwoLevelsBelow(path: string, named: string): boolean {
  return path === named || (path.startsWith(`${named}/`) && path.slice(named.length + 1).split("/").length <= 2);
}
