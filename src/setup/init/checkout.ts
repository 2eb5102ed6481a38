import { lstat, mkdir, readdir, readFile, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { CONFIG_PATHS } from "../../config/config.ts";
import { git, type Repository } from "../../git/repository.ts";
import { workingTree } from "../../project/working-tree.ts";
import { InputError } from "../../text/input-error.ts";
import { ACTION_FOLDER, WORKFLOW_KINDS, workflowPath } from "../install-mode.ts";
import { type Installed, installedIn } from "../installed.ts";
import { readAllowedHosts } from "./allowed-hosts.ts";
import { BOT_PATHS, detectBots } from "./bots.ts";
import type { ConfigFacts } from "./config-text.ts";
import type { FileChange } from "./file-changes.ts";
import { learnSetup } from "./learn.ts";
import { listFiles, readProjectFiles } from "./project-files.ts";
import { yamlStyleOf } from "./yaml-style.ts";

const MAX_COMMITS = 500;

async function recentAuthorEmails({ root }: Repository): Promise<string[]> {
  // A repository may have no commit yet.
  const args = ["rev-list", "--ignore-missing", `--max-count=${MAX_COMMITS}`, "--format=%x00%ae", "HEAD", "--"];
  return [...(await git(root, args)).matchAll(/\0(.*)/g)].map(([, email = ""]) => email);
}

/** The default branch as it was when the repository was cloned. */
async function clonedDefaultBranch({ root }: Repository): Promise<string | undefined> {
  const ref = await git(root, ["symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"]);
  return /^refs\/remotes\/origin\/(.+)/.exec(ref)?.[1];
}

export async function gitIgnoredPaths({ root }: Repository, paths: readonly string[]): Promise<string[]> {
  return (await git(root, ["check-ignore", "--", ...paths])).split("\n").filter(Boolean);
}

/** The files at and below these paths, whatever their size. Links are refused, as a write would follow them. */
async function readExisting({ root }: Repository, paths: readonly string[]): Promise<Map<string, string>> {
  const files = new Map<string, string>();
  const entryAt = async (path: string): Promise<"file" | "folder" | undefined> => {
    const entry = await lstat(join(root, path)).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== "ENOENT") throw error;
    });
    if (entry?.isSymbolicLink()) {
      throw new InputError({ file: path, message: "It is a link, which init does not write through. Replace it." });
    }
    return entry ? (entry.isDirectory() ? "folder" : "file") : undefined;
  };
  const collect = async (path: string): Promise<void> => {
    const entry = await entryAt(path);
    if (entry === "file") files.set(path, await readFile(join(root, path), "utf8"));
    if (entry === "folder") for (const name of await readdir(join(root, path))) await collect(`${path}/${name}`);
  };
  for (const path of paths) {
    await withFileError(path, "read", async () => {
      for (let folder = dirname(path); folder !== "."; folder = dirname(folder)) await entryAt(folder);
      await collect(path);
    });
  }
  return files;
}

export async function applyChanges({ root }: Repository, changes: readonly FileChange[]): Promise<void> {
  for (const [path, text] of changes.flatMap(({ writes }) => writes)) {
    await withFileError(path, "written", async () => {
      if (text === null) return rm(join(root, path));
      await mkdir(dirname(join(root, path)), { recursive: true });
      await writeFileAtomic(join(root, path), text);
    });
  }
}

async function withFileError(file: string, verb: string, work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (!(error instanceof Error && "code" in error)) throw error;
    throw new InputError({ file, message: `It cannot be ${verb} (${error.code}). Check it and its folders.` });
  }
}

/** What a checkout shows before init changes it. */
export interface CheckoutFacts extends ConfigFacts {
  /** Whether pre-commit runs here. Its hooks see every committed file. */
  readonly usesPreCommit: boolean;
  readonly installed: Installed;
  /** The current text of the files that init would write. */
  readonly existing: ReadonlyMap<string, string>;
  readonly defaultBranch: string | undefined;
}

export async function readCheckout(repository: Repository): Promise<CheckoutFacts> {
  const targets = [...CONFIG_PATHS, ...WORKFLOW_KINDS.map(workflowPath), ACTION_FOLDER];
  const listing = await listFiles(repository);
  const [files, projectFiles, existing, emails, defaultBranch] = await Promise.all([
    workingTree(repository.root)(BOT_PATHS),
    readProjectFiles(repository, listing),
    readExisting(repository, targets),
    recentAuthorEmails(repository),
    clonedDefaultBranch(repository),
  ]);
  return {
    setup: learnSetup(projectFiles),
    allowedHosts: await readAllowedHosts(repository, listing),
    style: yamlStyleOf(projectFiles),
    usesPreCommit: projectFiles.has(".pre-commit-config.yaml"),
    bots: detectBots(files, emails),
    installed: installedIn(files),
    existing,
    defaultBranch,
  };
}
