import { lstat, readdir, readFile, readlink } from "node:fs/promises";
import { join, posix } from "node:path";
import { type FileText, MAX_FILE_BYTES, type ReadFiles } from "../text/files.ts";
import { InputError } from "../text/input-error.ts";

const FOLDER_DEPTH = 2;
const ABSENT = new Set(["ENOENT", "ENOTDIR", "ELOOP", "ENAMETOOLONG"]);

/**
 * Reads a project from a local folder as git would store it, so that it gives the same result as on GitHub: a symbolic
 * link is a file that holds its target, and nothing lies below it.
 */
export function workingTree(root: string): ReadFiles {
  return async (paths) => {
    const files = new Map<string, FileText>();
    for (const path of paths.map(posix.normalize)) {
      if (await isReachable(root, path)) await collect(root, path, FOLDER_DEPTH, files);
    }
    return files;
  };
}

async function isReachable(root: string, path: string): Promise<boolean> {
  const parent = posix.dirname(path);
  if (parent === ".") return path !== "..";
  if (parent === path || !(await isReachable(root, parent))) return false;
  return (await ignoreMissing(parent, lstat(join(root, parent))))?.isDirectory() ?? false;
}

async function collect(root: string, path: string, depth: number, files: Map<string, FileText>): Promise<void> {
  const target = join(root, path);
  const entry = await ignoreMissing(path, lstat(target));
  if (entry?.isDirectory()) {
    const names = depth > 0 ? await ignoreMissing(path, readdir(target)) : [];
    for (const name of names?.sort() ?? []) await collect(root, posix.join(path, name), depth - 1, files);
  } else if (entry && entry.size > MAX_FILE_BYTES) {
    files.set(path, { bytes: entry.size });
  } else if (entry?.isFile() || entry?.isSymbolicLink()) {
    const bytes = await ignoreMissing(path, entry.isFile() ? readFile(target) : readlink(target, "buffer"));
    if (bytes) files.set(path, new TextDecoder().decode(bytes));
  }
}

async function ignoreMissing<T>(path: string, access: Promise<T>): Promise<T | undefined> {
  try {
    return await access;
  } catch (error) {
    if (!(error instanceof Error && "code" in error)) throw error;
    if (ABSENT.has(String(error.code))) return undefined;
    throw new InputError({ file: path, message: `It cannot be read (${error.code}). Check its permissions.` });
  }
}
