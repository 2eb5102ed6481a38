import { chmodSync, lstatSync, readlinkSync } from "node:fs";
import { join, posix } from "node:path";
import { MAX_FILE_BYTES, MAX_TURN_BYTES, MAX_TURN_FILES, MB, mustReadRemoved } from "./limits.ts";

export const TOO_LARGE = `is larger than ${MAX_FILE_BYTES / MB} MB`;
export const TOO_MANY = `is past the ${MAX_TURN_FILES.toLocaleString("en")} files that one turn may write`;
const TOO_MUCH = `is past the ${MAX_TURN_BYTES / MB} MB that one turn may change`;
const MAX_LINK_HOPS = 40;
const MAX_NAMED_PER_REASON = 20;

export interface LeftOut {
  readonly path: string;
  /** Completes a sentence after the path, such as "is larger than 10 MB". */
  readonly reason: string;
}

export interface ChangedPath {
  readonly path: string;
  readonly status: "added" | "modified" | "removed";
  /** The file as it was committed. */
  readonly old?: { readonly oid: string; readonly size: number } | undefined;
}

/**
 * Decides which changes in a worktree are kept, without reading the files. Edits to tracked files come first, then new
 * files in folders with few of them, then small ones: when an agent floods a folder, its real work is what stays.
 * @param hash gives a file's blob id. It is only called for a large file that may have been moved.
 */
export async function selectChanges(
  root: string,
  changes: readonly ChangedPath[],
  hash: (path: string) => Promise<string>,
): Promise<{ kept: ChangedPath[]; leftOut: LeftOut[] }> {
  const kept: ChangedPath[] = [];
  const leftOut: LeftOut[] = [];
  const largeRemoved = changes.flatMap(({ status, old }) =>
    status === "removed" && old && old.size > MAX_FILE_BYTES ? old : [],
  );
  const isMoved = async (path: string, size: number): Promise<boolean> => {
    const oid = largeRemoved.some((old) => old.size === size) && (await hash(path));
    return largeRemoved.some((old) => old.oid === oid);
  };

  const candidates: { change: ChangedPath; cost: number; crowd: number }[] = [];
  const crowdOf = crowds(changes.flatMap(({ path, status }) => (status === "added" ? path : [])));
  for (const change of changes) {
    const { path, status } = change;
    const oldSize = change.old?.size ?? 0;
    if (path.includes("\ufffd")) {
      leftOut.push({ path, reason: "has a name that is not UTF-8" });
      continue;
    }
    if (status === "removed") {
      candidates.push({ change, cost: mustReadRemoved(path, oldSize) ? oldSize : 0, crowd: 0 });
      continue;
    }
    const stats = lstatSync(join(root, path), { throwIfNoEntry: false });
    if (!stats || stats.isDirectory()) continue;
    if (stats.isFile() && (stats.mode & 0o400) === 0) chmodSync(join(root, path), stats.mode | 0o400);
    if (stats.isSymbolicLink() && leadsOut(root, path))
      leftOut.push({ path, reason: "is a symlink that leads out of the repository" });
    else if (stats.size > Math.max(MAX_FILE_BYTES, oldSize) && !(await isMoved(path, stats.size)))
      leftOut.push({ path, reason: TOO_LARGE });
    else {
      // A file above the limit is never read whole.
      const cost = (stats.size > MAX_FILE_BYTES ? 0 : stats.size) + (oldSize > MAX_FILE_BYTES ? 0 : oldSize);
      candidates.push({ change, cost, crowd: status === "added" ? crowdOf(path) : 0 });
    }
  }

  let [files, bytes] = [0, 0];
  for (const { change, cost } of candidates.sort((a, b) => a.crowd - b.crowd || a.cost - b.cost)) {
    const count = change.status === "removed" ? 0 : 1;
    if (files + count > MAX_TURN_FILES) leftOut.push({ path: change.path, reason: TOO_MANY });
    else if (bytes + cost > MAX_TURN_BYTES) leftOut.push({ path: change.path, reason: TOO_MUCH });
    else {
      kept.push(change);
      files += count;
      bytes += cost;
    }
  }
  return { kept, leftOut };
}

/** Returns a function that counts how many of the paths share a path's top folder and its own folder, added together. */
function crowds(paths: readonly string[]): (path: string) => number {
  const keys = (path: string): string[] => [`top ${path.slice(0, path.indexOf("/") + 1)}`, posix.dirname(path)];
  const counts = new Map<string, number>();
  for (const path of paths) for (const key of keys(path)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return (path) => keys(path).reduce((sum, key) => sum + (counts.get(key) ?? 0), 0);
}

/** Follows a symlink step by step, since `a/..` is outside if `a` is a link to `.`. An absolute target is outside too. */
function leadsOut(root: string, link: string): boolean {
  const reached: string[] = [];
  const ahead = link.split("/");
  let hops = 0;
  for (let name = ahead.shift(); name !== undefined; name = ahead.shift()) {
    if (name === ".git" || (name === ".." && reached.pop() === undefined)) return true;
    if (["", ".", ".."].includes(name)) continue;
    const target = linkTarget(join(root, ...reached, name));
    if (target === undefined) reached.push(name);
    else if (target.startsWith("/") || ++hops > MAX_LINK_HOPS) return true;
    else ahead.unshift(...target.split("/"));
  }
  return false;
}

function linkTarget(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}

/** Names the first few paths for each reason. The last of them also says how many more there are. */
export function summarized(leftOut: readonly LeftOut[]): LeftOut[] {
  return [...new Set(leftOut.map(({ reason }) => reason))].flatMap((reason) => {
    const all = leftOut.filter((one) => one.reason === reason);
    const more = all.length - MAX_NAMED_PER_REASON;
    const suffix = more > 0 ? ` (and ${more.toLocaleString("en")} more like it)` : "";
    return all
      .slice(0, MAX_NAMED_PER_REASON)
      .map(({ path }, at) => ({ path, reason: at === MAX_NAMED_PER_REASON - 1 ? reason + suffix : reason }));
  });
}
