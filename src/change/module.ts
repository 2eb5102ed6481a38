import { CONTAINER } from "./path-patterns.ts";

/**
 * Returns a function that gives the module of one of these paths: the first folder in which the paths differ, skipping
 * containers such as `src`. The module of a top-level file is "".
 */
export function moduleFinder(paths: readonly string[]): (path: string) => string {
  const shared = paths.map(parentFolders).reduce(commonPrefix, parentFolders(paths[0] ?? "")).length;
  return (path) => {
    const folders = parentFolders(path);
    const own = folders.findIndex((folder, depth) => depth >= shared && !CONTAINER.test(folder));
    return (own < 0 ? folders : folders.slice(0, own + 1)).join("/");
  };
}

function parentFolders(path: string): string[] {
  return path.split("/").slice(0, -1);
}

function commonPrefix(one: string[], other: string[]): string[] {
  const end = one.findIndex((folder, depth) => folder !== other[depth]);
  return end < 0 ? one : one.slice(0, end);
}
