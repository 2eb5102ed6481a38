import { spawn } from "node:child_process";
import { once } from "node:events";
import { devNull } from "node:os";
import { buffer, text } from "node:stream/consumers";
import { InputError } from "../../text/input-error.ts";

const NO_HOOKS = ["-c", `core.hooksPath=${devNull}`, "-c", "core.fsmonitor=false", "-c", "gc.auto=0"];

interface Options {
  readonly cwd?: string;
  readonly input?: string;
  readonly env?: Readonly<Record<string, string>>;
  /** Reads the user's git config, which may be what lets git open their repository at all. */
  readonly asUser?: boolean;
}

/**
 * Git for the run's own repository. Agents write the files that it reads, so no config of the user's, with its filters
 * and hooks, applies. @throws InputError with git's own complaint.
 */
export async function isolatedGit(args: readonly string[], { cwd, input, env, asUser }: Options = {}): Promise<Buffer> {
  const { PATH, HOME, XDG_CONFIG_HOME, GIT_CONFIG_GLOBAL, GIT_CONFIG_NOSYSTEM } = process.env;
  const config = asUser
    ? { HOME, XDG_CONFIG_HOME, GIT_CONFIG_GLOBAL, GIT_CONFIG_NOSYSTEM }
    : { GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1" };
  // Ctrl-C goes to the terminal's whole process group, and must not cut short the saving of work.
  const git = spawn("git", [...NO_HOOKS, ...args], { cwd, env: { PATH, ...config, ...env }, detached: true });
  // A git that fails early leaves its input unread.
  git.stdin.on("error", () => {}).end(input);
  const [output, complaint, [code]] = await Promise.all([buffer(git.stdout), text(git.stderr), once(git, "close")]);
  if (code !== 0) throw new InputError(`git says: ${complaint.trim().slice(0, 1000) || `exit code ${code}`}`);
  return output;
}
