import { posix } from "node:path";
import type { FileText } from "../../text/files.ts";

/** Legion keeps `agents/` at its root, and its catalog two folders down. */
const LEGION_AGENTS = "agents";
const LEGION_ROOTS = ["..", "../.."];

/**
 * Joins an untrusted relative path to a folder, and normalises it. Undefined if it names the folder itself or leaves
 * it.
 */
export function pathWithin(folder: string, relativePath: string): string | undefined {
  const path = posix.normalize(relativePath.replaceAll("\\", "/")).replace(/\/$/, "");
  if (/^(?:\.\.?(?:\/|$)|[/~]|[a-z]:|$)|\p{Cc}|(?:^|\/)\.git(?:\/|$)/iu.test(path) || path.length > 1000)
    return undefined;
  return posix.join(folder, path);
}

/** An entry of `personas:` as a path. As in a glob, a leading slash is the repository's root. */
export function entryPath(entry: string): string | undefined {
  return pathWithin(".", entry.replace(/^\//, ""));
}

/** The folders above a CATALOG.md in which its agent files may lie, nearest first. */
function legionFolders(catalog: string): string[] {
  return LEGION_ROOTS.flatMap((up) => pathWithin(".", posix.join(catalog, "..", up, LEGION_AGENTS)) ?? []);
}

/** The paths where a file named in a CATALOG.md may be, nearest first. */
export function legionPaths(catalog: string, relativePath: string): string[] {
  const [first, ...rest] = pathWithin(".", relativePath)?.split("/") ?? [];
  if (first === undefined) return [];
  const above =
    first === LEGION_AGENTS && relativePath.endsWith(".md")
      ? legionFolders(catalog).map((folder) => posix.join(folder, ...rest))
      : [];
  return [posix.join(catalog, "..", first, ...rest), ...above];
}

/**
 * The target of a symbolic link, if the content looks like one. Git stores a link as a file with one path and no line
 * ending, and GitHub does not say which files are links.
 */
export function linkTarget(content: FileText | undefined): string | undefined {
  const isPath = typeof content === "string" && /^\S{1,1000}$/.test(content) && /\/|\.\w/.test(content);
  return isPath ? content : undefined;
}

/** Whether an entry of `personas:` could be a Legion catalog that finds a prompt at this lower-case path. */
export function mayBeLegionPrompt(entry: string, path: string): boolean {
  const named = entryPath(entry)?.toLowerCase();
  if (named === undefined || named.endsWith(".json") || !path.endsWith(".md")) return false;
  const catalog = named.endsWith(".md") ? named : `${named}/catalog.md`;
  const folders = [posix.join(catalog, "..", LEGION_AGENTS), ...legionFolders(catalog)];
  return folders.some((folder) => path.startsWith(`${folder}/`));
}
