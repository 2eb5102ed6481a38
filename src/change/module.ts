import { CONTAINER } from "./path-patterns.ts";

/**
 * Finds the module of each of some paths: the first folder that tells them apart, past containers such as `src`.
 * The module of a file at the root is "".
 */
export function moduleFinder(paths: readonly string[]): (path: string) => string {
  const shared = paths.map(foldersOf).reduce(sharedStart, foldersOf(paths[0] ?? "")).length;
  return (path) => {
    const folders = foldersOf(path);
    const own = folders.findIndex((folder, depth) => depth >= shared && !CONTAINER.test(folder));
    return (own < 0 ? folders : folders.slice(0, own + 1)).join("/");
  };
}

function foldersOf(path: string): string[] {
  return path.split("/").slice(0, -1);
}

function sharedStart(one: string[], other: string[]): string[] {
  const end = one.findIndex((folder, depth) => folder !== other[depth]);
  return end < 0 ? one : one.slice(0, end);
}
