import { spawnSync } from "node:child_process";
import { existsSync, lstatSync, rmSync, statfsSync } from "node:fs";
import { InputError } from "../../text/input-error.ts";

/** Git removes what it half wrote, so a disk that has just filled up can show a little free space. */
const NEARLY_FULL_BYTES = 256 * 1024;
const NO_SPACE = /No space left on device|Disk quota exceeded|Out of diskspace/i;

export class DiskFullError extends InputError {
  constructor(folder: string) {
    super(`The disk that holds ${folder} is full. Free some space there, and try again.`);
  }
}

/** The error as a DiskFullError, if that is its cause. `folder` is named if the error has no path of its own. */
export function asDiskFull(error: unknown, folder: string): DiskFullError | undefined {
  if (error instanceof DiskFullError) return error;
  const { code, errno, path = folder } = error as NodeJS.ErrnoException;
  // Node 20 has no name for Linux's EDQUOT, which is 122.
  return code === "ENOSPC" || code === "EDQUOT" || errno === -122 ? new DiskFullError(path) : undefined;
}

/** Runs `write`. @throws DiskFullError that names the folder if its disk is full. */
export function writingTo<T>(folder: string, write: () => T): T {
  try {
    return write();
  } catch (error) {
    throw asDiskFull(error, folder) ? new DiskFullError(folder) : error;
  }
}

/** The error to give if git failed because one of these folders is full. Often git only says "unable to write". */
export function fullDiskError(gitMessage: string, folders: readonly string[]): InputError | undefined {
  const [fullest] = folders
    .filter((folder) => existsSync(folder))
    .map((folder) => {
      const { bavail, bsize, files, ffree } = statfsSync(folder);
      return { folder, free: files > 0 && ffree === 0 ? 0 : bavail * bsize };
    })
    .sort((a, b) => a.free - b.free);
  if (!fullest) return undefined;
  const isFull = NO_SPACE.test(gitMessage) || (fullest.free < NEARLY_FULL_BYTES && /write|create/.test(gitMessage));
  return isFull ? new DiskFullError(fullest.folder) : undefined;
}

/**
 * Removes a file or a folder, even one with read-only folders inside, such as Go's module cache. Node's own `rm` fails
 * on those and on very long paths, and holds a whole folder's names in memory.
 */
export function removeTree(path: string): void {
  if (lstatSync(path, { throwIfNoEntry: false })?.isDirectory() !== true) rmSync(path, { force: true });
  else if (spawnSync("rm", ["-rf", "--", path], { stdio: "ignore" }).status !== 0) {
    spawnSync("chmod", ["-R", "u+rwx", path], { stdio: "ignore" });
    spawnSync("rm", ["-rf", "--", path], { stdio: "ignore" });
  }
}
