import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { ClosedNetwork, NetworkAccess } from "../../network/closed-network.ts";
import type { ExecutorOptions } from "../executor.ts";
import { findProgram, isFile, userHome, userPath } from "../locate.ts";
import type { Program } from "../run-process.ts";
import { isWithin, mountArguments } from "./mounts.ts";
import { homeVariables, privateHomes, privateShims } from "./private-home.ts";
import { ownNodePaths, toolchainPaths } from "./toolchains.ts";

const ISOLATION = ["--unshare-pid", "--unshare-ipc", "--die-with-parent", "--new-session", "--cap-drop", "ALL"];
const SANDBOX_OFF_HINT = "Or, on a machine that holds nothing of value, set `run.sandbox: off` in .github/swarm.yml.";

/** Why `sandbox: auto` cannot work on this machine. Each message says what to do. */
export async function sandboxProblems(options: ExecutorOptions): Promise<string[]> {
  if (process.platform !== "linux") {
    return [
      `The project's setup and tests can be confined only on Linux. Use a Linux container or machine. ${SANDBOX_OFF_HINT}`,
    ];
  }
  const bwrap = findProgram("bwrap", options);
  if (bwrap === undefined) {
    return [
      `The sandbox needs bubblewrap. Install it, for example with \`sudo apt-get install bubblewrap\`. ${SANDBOX_OFF_HINT}`,
    ];
  }
  const mounts = mountArguments({ read: [], write: [], hide: [] });
  const isolation = [...ISOLATION, ...(options.config.network ? ["--unshare-net"] : [])];
  const trial = spawnSync(bwrap, [...isolation, ...mounts, "/bin/sh", "-c", ":"], { env: {}, encoding: "utf8" });
  if (trial.status !== 0) {
    return [
      `bubblewrap cannot start a sandbox here (${trial.error?.message ?? trial.stderr.trim()}). It needs user namespaces. ` +
        "On Ubuntu 24.04 and later, allow them with `sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0`; " +
        `a container must be started with the right to make them. ${SANDBOX_OFF_HINT}`,
    ];
  }
  return options.config.writable
    .filter((path) => isWithin(userPath(path, options), options.checkout))
    .map((path) => `\`run.writable\` names ${path}, in your checkout, which a run never changes. Remove it.`);
}

export function bubblewrap(options: ExecutorOptions, network?: ClosedNetwork): Sandbox {
  const bwrap = findProgram("bwrap", options) ?? "bwrap";
  const writable = options.config.writable.map((path) => userPath(path, options));
  for (const path of writable) if (!existsSync(path)) mkdirSync(path, { recursive: true });
  const toolchains = [...toolchainPaths(options), ...(network ? ownNodePaths(options) : [])];
  const { cache, homeFor } = privateHomes(options, writable);
  const shimMountsFor = privateShims(toolchains, options.scratch);
  const { checkout, gitDir, scratch, env: userEnv } = options;
  // These are hidden explicitly, because they may lie inside a readable system folder such as /opt or /usr/src.
  const hidden = [userHome(options), checkout, ...mainGitDir(checkout), scratch, userEnv.RUNNER_TEMP ?? []].flat();

  return (program, access) => {
    const { folder, readOnly, reads, writes } = access;
    const home = homeFor(folder);
    const atHome = { argv: program.argv, env: { ...program.env, ...homeVariables(home, program.env) } };
    const { argv, env, isolation } = network?.(atHome, access) ?? { ...atHome, isolation: [] };
    const mounts = mountArguments({
      read: [...toolchains, ...reads, gitDir, ...alternateObjectFolders(gitDir), folder, join(folder, ".git")],
      hide: [...hidden, dirname(folder)].filter((path) => path !== gitDir),
      write: [home, cache, ...writes, ...(readOnly ? [] : [folder, ...writable])],
    });
    return {
      argv: [
        bwrap,
        ...ISOLATION,
        ...isolation,
        "--info-fd",
        "3",
        ...mounts,
        ...shimMountsFor(folder),
        "--chdir",
        folder,
        "--",
        ...argv,
      ],
      env,
      namespaced: true,
    };
  };
}

/** A clone made with `--shared` keeps its history in another repository's object folder. */
function alternateObjectFolders(gitDir: string): string[] {
  const list = join(gitDir, "objects/info/alternates");
  const lines = isFile(list) ? readFileSync(list, "utf8").split("\n").filter(Boolean) : [];
  return lines.map((line) => resolve(gitDir, "objects", line));
}

/** A checkout that is a worktree or a submodule has its git config in another `.git` folder. */
function mainGitDir(checkout: string): string[] {
  const pointer = join(checkout, ".git");
  const path = isFile(pointer) ? /^gitdir: (.*\.git)\//.exec(readFileSync(pointer, "utf8"))?.[1] : undefined;
  return path === undefined ? [] : [resolve(checkout, path)];
}

/** What one process may touch, besides the system and the user's toolchains. */
interface Access extends NetworkAccess {
  readonly folder: string;
  readonly readOnly: boolean;
  readonly reads: readonly string[];
  readonly writes: readonly string[];
}

/** Turns a program into one that runs confined. */
export type Sandbox = (program: Program, access: Access) => Program;
