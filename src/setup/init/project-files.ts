import { posix } from "node:path";
import { ECOSYSTEMS } from "../../config/commands/ecosystems.ts";
import { TOOLCHAIN_PATHS } from "../../config/detect-commands.ts";
import { git, type Repository } from "../../git/repository.ts";
import { workingTree } from "../../project/working-tree.ts";
import type { Files } from "../../text/files.ts";
import { ACTION_FOLDER } from "../install-mode.ts";
import { COMPOSE_FILE } from "./ci/services.ts";
import { OTHER_CI, PACKAGE_SETTINGS } from "./learn.ts";
import { ENV_EXAMPLES } from "./project-commands.ts";
import { VERSION_FILE_NAMES } from "./toolchain.ts";
import { STYLE_FILE } from "./yaml-style.ts";

const MAX_DEPTH = 4;
const MAX_FILES = 2000;
const NAMES = new Set([...TOOLCHAIN_PATHS, ...VERSION_FILE_NAMES, ...PACKAGE_SETTINGS, ...ENV_EXAMPLES, ".env"]);
const NAME_PATTERNS = [...ECOSYSTEMS.map(({ manifest }) => manifest), COMPOSE_FILE, /\.(ba)?sh$/, /^action\.ya?ml$/];
const SCRIPT_WITHOUT_ENDING = /(^|\/)(scripts?|ci)\/[\w-]+$/;

const depthOf = (path: string): number => path.split("/").length;

/** The checkout's files that git does not ignore, those nearest to the root first. */
export async function listFiles({ root }: Repository): Promise<string[]> {
  const listing = await git(root, ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  return listing
    .split("\0")
    .filter(Boolean)
    .sort((a, b) => depthOf(a) - depthOf(b));
}

function isWanted(path: string): boolean {
  if (path.startsWith(`${ACTION_FOLDER}/`) || /(^|\/)node_modules\//.test(path)) return false;
  if (/^\.github\/.*\.ya?ml$/.test(path) || OTHER_CI.includes(path) || STYLE_FILE.test(path)) return true;
  const name = posix.basename(path);
  const isKnown =
    NAMES.has(name) || NAME_PATTERNS.some((pattern) => pattern.test(name)) || SCRIPT_WITHOUT_ENDING.test(path);
  return isKnown && depthOf(path) <= MAX_DEPTH;
}

/** The manifests, workflows and scripts that init learns from. */
export function readProjectFiles({ root }: Repository, listing: readonly string[]): Promise<Files> {
  const wanted = listing
    .filter(isWanted)
    .sort((a, b) => Number(b.startsWith(".github/")) - Number(a.startsWith(".github/")));
  return workingTree(root)(wanted.slice(0, MAX_FILES));
}
