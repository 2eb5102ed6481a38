import { existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";
import which from "which";
import type { ExecutorOptions } from "./executor.ts";

export function userHome({ env }: ExecutorOptions): string {
  return resolve(env.HOME || homedir());
}

/** A path as a user writes it in the config: absolute, from `~`, or from the checkout. */
export function userPath(path: string, options: ExecutorOptions): string {
  return /^~(\/|$)/.test(path) ? join(userHome(options), path.slice(1)) : resolve(options.checkout, path);
}

export function findProgram(name: string, options: ExecutorOptions): string | undefined {
  const wanted = name.includes("/") ? userPath(name, options) : name;
  const found = which.sync(wanted, { path: options.env.PATH || "/usr/bin:/bin", nothrow: true });
  return found === null ? undefined : resolve(found);
}

export function isFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile();
}

/** An argument that names a file which the worktree lacks, such as an uncommitted script, means the user's own. */
export function locateArgument(argument: string, folder: string, options: ExecutorOptions): string {
  if (isAbsolute(argument) || existsSync(join(folder, argument))) return argument;
  const path = userPath(argument, options);
  return isFile(path) ? path : argument;
}
