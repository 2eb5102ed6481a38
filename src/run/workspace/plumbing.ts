import { devNull } from "node:os";
import { execa } from "execa";
import { InputError } from "../../input/input-error.ts";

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
export async function plumbing(args: readonly string[], { cwd, input, env, asUser }: Options = {}): Promise<Buffer> {
  const { PATH, HOME, XDG_CONFIG_HOME, GIT_CONFIG_GLOBAL, GIT_CONFIG_NOSYSTEM } = process.env;
  const config = asUser
    ? { HOME, XDG_CONFIG_HOME, GIT_CONFIG_GLOBAL, GIT_CONFIG_NOSYSTEM }
    : { GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1" };
  const { failed, stdout, stderr, shortMessage } = await execa("git", [...NO_HOOKS, ...args], {
    cwd,
    input: input ?? "",
    env: { PATH, ...config, ...env },
    extendEnv: false,
    encoding: "buffer",
    stripFinalNewline: false,
    reject: false,
    // Ctrl-C goes to the terminal's whole process group, and must not cut short the saving of work.
    detached: true,
  });
  if (failed)
    throw new InputError(`git says: ${(Buffer.from(stderr).toString().trim() || shortMessage)?.slice(0, 1000)}`);
  return Buffer.from(stdout);
}
