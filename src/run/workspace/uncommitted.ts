import { lstatSync } from "node:fs";
import { join } from "node:path";
import { git } from "../../git/repository.ts";
import type { RunRepository } from "./run-repository.ts";
import { ALWAYS_IGNORED, WorkFolder } from "./work-folder.ts";

/**
 * A commit on top of `head` with what `git add --all` would add in the checkout. It is made in the run's repository,
 * with an index of its own, so nothing is written to the checkout.
 */
export async function commitUncommitted(checkout: string, repository: RunRepository, head: string): Promise<string> {
  const list = async (args: readonly string[]): Promise<string[]> =>
    (await git(checkout, ["--no-optional-locks", ...args, "-z"])).split("\0").slice(0, -1);
  const tracked = await list(["status", "--porcelain", "--no-renames", "--untracked-files=no", "--ignore-submodules"]);
  const excluded = ALWAYS_IGNORED.map((pattern) => `--exclude=${pattern}`);
  const untracked = await list(["ls-files", "--others", "--exclude-standard", ...excluded]);
  // A record of the status is two letters, a space and the path.
  const pathsOf = (records: readonly string[]): string[] => records.map((record) => record.slice(3));
  const present = [...pathsOf(tracked.filter((record) => !/^(?:.D|D )/.test(record))), ...untracked].filter((path) => {
    const stats = lstatSync(join(checkout, path), { throwIfNoEntry: false });
    return stats?.isFile() || stats?.isSymbolicLink();
  });
  if (tracked.length + present.length === 0) return head;

  const folder = new WorkFolder(checkout, repository.gitDir, join(repository.gitDir, "checkout-index"));
  const update = (options: readonly string[], paths: readonly string[]): Promise<string> =>
    folder.git(["update-index", ...options, "-z", "--stdin"], { input: paths.map((path) => `${path}\0`).join("") });
  await folder.git(["read-tree", head]);
  await update(["--force-remove"], pathsOf(tracked));
  await update(["--add", "--replace"], present);
  return repository.commit((await folder.git(["write-tree"])).trim(), head, "Uncommitted work");
}
