import { spawn } from "node:child_process";
import { once } from "node:events";

/** Descendants inherit this variable, which finds those that have left the process group. */
export const MARK = "SWARM_PROCESS";

// `read` returns when our end of the pipe closes, which the kernel does even after `kill -9`.
const SCRIPT = `
read _
kill -9 "-$1"
[ -n "$2" ] || exit
for _ in 1 2 3 4 5 6 7 8 9 10; do
  if [ -d /proc/self ]; then left=$(grep -lsF "${MARK}=$2" /proc/[0-9]*/environ | cut -d/ -f3)
  else left=$(ps -AEww -o pid=,command= | awk -v id="$2" 'index($0, "${MARK}=" id) { print $1 }')
  fi
  [ -n "$left" ] || exit
  kill -9 $left
done`;

/**
 * Kills a process group, and all that carries the mark, when the returned function is called or this process dies.
 * It is a process of its own so that it outlives us.
 */
export function startReaper(group: number, mark = ""): () => Promise<void> {
  const reaper = spawn("/bin/sh", ["-c", SCRIPT, "reaper", String(group), mark], {
    detached: true,
    env: { PATH: "/usr/bin:/bin:/run/current-system/sw/bin" },
    stdio: ["pipe", "ignore", "ignore"],
  });
  const done = once(reaper, "exit").catch(() => signalGroup(group, "SIGKILL"));
  return async () => {
    reaper.stdin.destroy();
    await done;
  };
}

export function signalGroup(group: number, signal: NodeJS.Signals): void {
  try {
    process.kill(-group, signal);
  } catch {
    // It has ended already.
  }
}
