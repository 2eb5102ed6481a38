import { spawn } from "node:child_process";
import { once } from "node:events";
import { devNull } from "node:os";
import type { Readable } from "node:stream";
import { InputError } from "../../text/input-error.ts";
import { fullDiskError } from "./disk.ts";

const SETTINGS = [
  `core.hooksPath=${devNull}`,
  "core.fsmonitor=false",
  "gc.auto=0",
  // Git streams a file above this size instead of loading it, and shows it as binary in a diff.
  "core.bigFileThreshold=10m",
].flatMap((setting) => ["-c", setting]);
const MAX_STDERR_BYTES = 64 * 1024;

export interface GitOptions {
  readonly cwd?: string;
  readonly input?: string | Buffer;
  readonly env?: Readonly<NodeJS.ProcessEnv>;
  /** Reads the user's git config. Without its `safe.directory`, git may refuse to open their repository. */
  readonly asUser?: boolean;
  /** Stops git once it has printed more than this. Output that is longer than `maxBytes` is therefore incomplete. */
  readonly maxBytes?: number;
  /** For commands such as `grep`, whose exit code 1 means that nothing matched. */
  readonly mayFindNothing?: boolean;
}

/**
 * Runs git without the user's config. Agents write the files that git reads here, so none of the user's filters or hooks
 * may run on them. @throws InputError with git's own message, or with the folder whose disk is full.
 */
export async function isolatedGit(args: readonly string[], options: GitOptions = {}): Promise<Buffer> {
  const { cwd, input, env, asUser, maxBytes = Infinity, mayFindNothing } = options;
  const { PATH, HOME, XDG_CONFIG_HOME, GIT_CONFIG_GLOBAL, GIT_CONFIG_NOSYSTEM } = process.env;
  const config = asUser
    ? { HOME, XDG_CONFIG_HOME, GIT_CONFIG_GLOBAL, GIT_CONFIG_NOSYSTEM }
    : { GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1" };
  // Detached, because Ctrl-C goes to the terminal's whole process group and must not stop git while it saves work.
  const git = spawn("git", [...SETTINGS, ...args], { cwd, env: { PATH, ...config, ...env }, detached: true });
  // A git that fails early leaves its input unread.
  git.stdin.on("error", () => {}).end(input);
  const [output, stderr, [code]] = await Promise.all([
    firstBytes(git.stdout, maxBytes, () => git.kill()),
    firstBytes(git.stderr, MAX_STDERR_BYTES),
    once(git, "close"),
  ]);
  if (code === 0 || output.length > maxBytes || (code === 1 && mayFindNothing)) return output;

  const message = stderr.toString().trim();
  const folders = args.flatMap((arg) => /^--git-dir=(.+)/s.exec(arg)?.[1] ?? []).concat(cwd ?? []);
  throw fullDiskError(message, folders) ?? new InputError(`git says: ${message.slice(0, 1000) || `exit code ${code}`}`);
}

/** Reads the stream to its end, but keeps nothing after the chunk that passes `limit`. */
async function firstBytes(stream: Readable, limit: number, onLimit?: () => void): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of stream as AsyncIterable<Buffer>) {
    if (bytes > limit) continue;
    chunks.push(chunk);
    bytes += chunk.length;
    if (bytes > limit) onLimit?.();
  }
  return Buffer.concat(chunks);
}
