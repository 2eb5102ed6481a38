import { lstat, mkdir, readdir, readFile, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { git, type Repository } from "../../git/repository.ts";
import { InputError } from "../../text/input-error.ts";
import type { FileChange } from "./changes.ts";

const HISTORY = 500;

export async function recentAuthorEmails({ root }: Repository): Promise<string[]> {
  // A repository may have no commit yet.
  const args = ["rev-list", "--ignore-missing", `--max-count=${HISTORY}`, "--format=%x00%ae", "HEAD", "--"];
  return [...(await git(root, args)).matchAll(/\0(.*)/g)].map(([, email = ""]) => email);
}

/** The default branch as it was when the repository was cloned. */
export async function clonedDefaultBranch({ root }: Repository): Promise<string | undefined> {
  const ref = await git(root, ["symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"]);
  return /^refs\/remotes\/origin\/(.+)/.exec(ref)?.[1];
}

export async function ignoredAmong({ root }: Repository, paths: readonly string[]): Promise<string[]> {
  return (await git(root, ["check-ignore", "--", ...paths])).split("\n").filter(Boolean);
}

/** The files at and below these paths, whatever their size. Links are refused, as a write would follow them. */
export async function readExisting({ root }: Repository, paths: readonly string[]): Promise<Map<string, string>> {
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
    await naming(path, "read", async () => {
      for (let folder = dirname(path); folder !== "."; folder = dirname(folder)) await entryAt(folder);
      await collect(path);
    });
  }
  return files;
}

export async function applyChanges({ root }: Repository, changes: readonly FileChange[]): Promise<void> {
  for (const [path, text] of changes.flatMap(({ writes }) => writes)) {
    await naming(path, "written", async () => {
      if (text === null) return rm(join(root, path));
      await mkdir(dirname(join(root, path)), { recursive: true });
      await writeFileAtomic(join(root, path), text);
    });
  }
}

async function naming(file: string, verb: string, work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (!(error instanceof Error && "code" in error)) throw error;
    throw new InputError({ file, message: `It cannot be ${verb} (${error.code}). Check it and its folders.` });
  }
}
