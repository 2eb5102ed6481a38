import { readdir, readFile, realpath, stat } from "node:fs/promises";
import { isAbsolute, join, posix, relative, sep } from "node:path";
import { type FileText, MAX_FILE_BYTES, type ReadFiles } from "../input/files.ts";
import { InputError } from "../input/input-error.ts";

const FOLDER_DEPTH = 2;
const ABSENT = new Set(["ENOENT", "ENOTDIR", "ELOOP"]);

/** Reads a project from a local folder. A link that leads out of the folder counts as missing. */
export function workingTree(folder: string): ReadFiles {
  return async (paths) => {
    const root = await realpath(folder);
    const files = new Map<string, FileText>();
    for (const path of paths) await collect(root, posix.normalize(path), FOLDER_DEPTH, files);
    return files;
  };
}

async function collect(root: string, path: string, depth: number, files: Map<string, FileText>): Promise<void> {
  try {
    const target = await realpath(join(root, path));
    const fromRoot = relative(root, target);
    if (fromRoot.split(sep)[0] === ".." || isAbsolute(fromRoot)) return;

    const entry = await stat(target);
    if (entry.isFile()) {
      const tooLarge = entry.size > MAX_FILE_BYTES;
      files.set(path, tooLarge ? { bytes: entry.size } : new TextDecoder().decode(await readFile(target)));
    } else if (entry.isDirectory() && depth > 0) {
      for (const name of (await readdir(target)).sort()) await collect(root, posix.join(path, name), depth - 1, files);
    }
  } catch (error) {
    if (!(error instanceof Error && "code" in error)) throw error;
    if (ABSENT.has(String(error.code))) return;
    throw new InputError({ file: path, message: `It cannot be read (${error.code}). Check its permissions.` });
  }
}
