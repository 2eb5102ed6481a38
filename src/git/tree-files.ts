import { type FileText, MAX_FILE_BYTES, type ReadFiles } from "../input/files.ts";
import { git, type Repository } from "./repository.ts";

const REGULAR_FILE = /^100\d+ blob (\w+) +(\d+)\t(.+)$/s;

/** Reads a project from a commit, for a repository that has no working tree. With no such commit it is empty. */
export function treeFiles({ root }: Repository, commit: string): ReadFiles {
  return async (paths) => {
    const files = new Map<string, FileText>();
    const tree = (await git(root, ["rev-parse", "--verify", "--quiet", `${commit}^{tree}`])).trim();
    if (tree === "") return files;

    const listing = await git(root, ["ls-tree", "-r", "-l", "-z", "--full-tree", tree, "--", ...paths]);
    for (const entry of listing.split("\0")) {
      const [, id, size, path] = entry.match(REGULAR_FILE) ?? [];
      if (id === undefined || path === undefined || !paths.some((named) => isWithinReach(path, named))) continue;
      const bytes = Number(size);
      files.set(path, bytes > MAX_FILE_BYTES ? { bytes } : await git(root, ["cat-file", "blob", id]));
    }
    return files;
  };
}

function isWithinReach(path: string, named: string): boolean {
  return path === named || (path.startsWith(`${named}/`) && path.slice(named.length + 1).split("/").length <= 2);
}
