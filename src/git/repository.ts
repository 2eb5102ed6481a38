import { GitError, type SimpleGitOptions, simpleGit } from "simple-git";
import { InputError } from "../text/input-error.ts";

export interface Repository {
  /** The top of the working tree or, in a bare repository, the git directory. */
  readonly root: string;
  readonly bare: boolean;
}

const OPTIONS: Partial<SimpleGitOptions> = {
  // simple-git drops every GIT_ variable. These only say where git may look.
  allowEnvironment: ["GIT_CEILING_DIRECTORIES", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_NOSYSTEM"],
  completion: { onClose: true, onExit: false },
};

/** @throws InputError if the folder is in no repository that git will open. */
export async function openRepository(folder: string): Promise<Repository> {
  const bare = (await git(folder, ["rev-parse", "--is-inside-work-tree"])) !== "true\n";
  const root = await git(folder, ["rev-parse", bare ? "--absolute-git-dir" : "--show-toplevel"]);
  return { root: root.replace(/\n$/, ""), bare };
}

/**
 * Runs git and returns its output. A command that fails silently, as `--quiet` ones do, gives the empty string.
 * @throws InputError with git's error message, or with `limit.message` once the output passes `limit.bytes`, or
 *   the time `limit.ms`.
 */
export async function git(
  folder: string,
  args: readonly string[],
  limit?: { readonly bytes: number; readonly message: string; readonly ms?: number },
): Promise<string> {
  const stop = new AbortController();
  const timer = limit?.ms === undefined ? undefined : setTimeout(() => stop.abort(), limit.ms);
  let bytes = 0;
  try {
    return await simpleGit(folder, { ...OPTIONS, abort: stop.signal })
      .outputHandler((_command, stdout) =>
        stdout.on("data", (chunk: Buffer) => {
          bytes += chunk.length;
          if (limit && bytes > limit.bytes) stop.abort();
        }),
      )
      .raw([...args]);
  } catch (error) {
    if (limit && stop.signal.aborted) throw new InputError(limit.message);
    if (!(error instanceof GitError)) throw error;
    if (error.message.includes("spawn git ENOENT"))
      throw new InputError("git was not found. Install it, or add it to PATH.");
    // When git fails midway, the message starts with all that it had printed.
    const gitMessage = error.message.split(/(?:^|\n)fatal: /).at(-1) ?? "";
    throw new InputError(`git says: ${gitMessage.trim().slice(0, 1000)}`);
  } finally {
    clearTimeout(timer);
  }
}
