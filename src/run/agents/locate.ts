import { existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";
import which from "which";
import type { ExecutorOptions } from "./executor.ts";

export function userHome({ env }: ExecutorOptions): string {
  return resolve(env.HOME || homedir());
}

/** Resolves a path from the config, which may be absolute, start with `~`, or be relative to the checkout. */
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

/**
 * If an argument names a file that only the user's checkout has, such as an uncommitted script, returns its path there.
 */
export function locateArgument(argument: string, folder: string, options: ExecutorOptions): string {
  if (isAbsolute(argument) || existsSync(join(folder, argument))) return argument;
  const path = userPath(argument, options);
  return isFile(path) ? path : argument;
}
