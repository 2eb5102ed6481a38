import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import type { ExecutorOptions } from "../executor.ts";
import { isFile, userHome } from "../locate.ts";
import { COMMON_PATH_VARIABLES, pickVariables } from "../variables.ts";
import { isWithin } from "./mounts.ts";
import { INSTALLATION_MARKERS, SIBLINGS_OF_BIN, TOOLCHAINS } from "./tool-paths.ts";

/** What must be readable for the programs on the user's PATH to work. */
export function toolchainPaths(options: ExecutorOptions): string[] {
  const folders = (options.env.PATH ?? "")
    .split(delimiter)
    .filter((path) => isAbsolute(path) && existsSync(path) && statSync(path).isDirectory())
    .map((path) => resolve(path));
  const paths = [
    ...TOOLCHAINS.map((path) => join(userHome(options), path)),
    ...Object.values(pickVariables(options.env, COMMON_PATH_VARIABLES)).filter(isAbsolute),
    ...folders.flatMap((folder) => [folder, ...installationPaths(folder), ...installationPaths(realpathSync(folder))]),
    ...folders.flatMap(linkTargets).flatMap((file) => [file, ...installationPaths(dirname(file))]),
  ];
  return dropUnsafePaths(paths, options);
}

/** What must be readable for the Node that runs Swarmgate, which need not be on PATH. */
export function ownNodePaths(options: ExecutorOptions): string[] {
  return dropUnsafePaths([process.execPath, ...installationPaths(dirname(process.execPath))], options);
}

/** What must be readable for a command line to work: the files that it names, and its script's neighbours. */
export function commandPaths(argv: readonly string[], options: ExecutorOptions): string[] {
  const files = argv.filter((argument) => isAbsolute(argument) && isFile(argument));
  const code = files.filter((file, index) => index === 0 || (index === 1 && SCRIPT.test(file)));
  const folders = code.flatMap((file) => [dirname(file), dirname(realpathSync(file))]);
  const needs = folders.flatMap((folder) => [
    folder,
    ...installationPaths(folder),
    ...ancestors(folder).flatMap((above) => [join(above, "node_modules"), join(above, "package.json")]),
  ]);
  return dropUnsafePaths([...files, ...needs], options);
}

const SCRIPT = /\.([cm]?[jt]s|py|rb|sh|pl|php|jar)$/;

/**
 * Drops paths that do not exist, and folders that contain the user's home, the checkout or the run's scratch folder.
 */
function dropUnsafePaths(paths: readonly string[], options: ExecutorOptions): string[] {
  const privateFolders = [userHome(options), options.checkout, options.scratch]
    .filter(existsSync)
    .map((p) => realpathSync(p));
  return [...new Set(paths.map((path) => resolve(path)))]
    .filter(existsSync)
    .filter((path) => !privateFolders.some((folder) => isWithin(folder, realpathSync(path))));
}

function installationPaths(folder: string): string[] {
  const packages = /^.*?\/node_modules(?=\/|$)/.exec(folder);
  if (packages) return [packages[0]];
  if (basename(folder) !== "bin") return [];
  const prefix = dirname(folder);
  const whole = INSTALLATION_MARKERS.some((marker) => existsSync(join(prefix, marker)));
  return [...(whole ? [prefix] : []), ...SIBLINGS_OF_BIN.map((name) => join(prefix, name))];
}

function linkTargets(folder: string): string[] {
  try {
    return readdirSync(folder, { withFileTypes: true })
      .filter((entry) => entry.isSymbolicLink())
      .map(({ name }) => join(folder, name))
      .filter((link) => isFile(link) && (statSync(link).mode & 0o111) !== 0)
      .map((link) => realpathSync.native(link));
  } catch {
    // PATH may name a folder that the user cannot list.
    return [];
  }
}

function ancestors(folder: string): string[] {
  return folder === "/" ? [] : [folder, ...ancestors(dirname(folder))];
}
