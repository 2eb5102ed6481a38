import { cpSync, mkdtempSync, realpathSync } from "node:fs";
import { basename, join } from "node:path";

/**
 * pyenv and its kin rewrite their `shims` folder after each install, and fail the install if they cannot. So each
 * worktree has a copy in its place. Returns bubblewrap's arguments for a worktree.
 */
export function privateShims(toolchains: readonly string[], scratch: string): (folder: string) => string[] {
  const shims = toolchains.filter((path) => basename(path) === "shims");
  const mounts = new Map<string, string[]>();
  const copied = (path: string): string[] => {
    const copy = mkdtempSync(join(scratch, "shims-"));
    cpSync(realpathSync(path), copy, { recursive: true });
    return ["--bind", copy, realpathSync(path)];
  };
  return (folder) => {
    const known = mounts.get(folder) ?? shims.flatMap(copied);
    mounts.set(folder, known);
    return known;
  };
}
