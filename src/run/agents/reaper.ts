import { spawn } from "node:child_process";
import { once } from "node:events";

/** Descendants inherit this variable, so the reaper can find them even after they leave the process group. */
export const PROCESS_MARKER = "SWARM_PROCESS";

// `read` returns when Swarmgate's end of the pipe closes, which happens even if Swarmgate is killed with `kill -9`.
const SCRIPT = `
read _
kill -9 "-$1"
[ -n "$2" ] || exit
for _ in 1 2 3 4 5 6 7 8 9 10; do
  if [ -d /proc/self ]; then left=$(grep -lsF "${PROCESS_MARKER}=$2" /proc/[0-9]*/environ | cut -d/ -f3)
  else left=$(ps -AEww -o pid=,command= | awk -v id="$2" 'index($0, "${PROCESS_MARKER}=" id) { print $1 }')
  fi
  [ -n "$left" ] || exit
  kill -9 $left
done`;

/**
 * Kills a process group, and every process whose environment has the marker, when the returned function is called or
 * Swarmgate dies. The reaper is a separate process, so that it outlives Swarmgate.
 */
export function startReaper(group: number, marker = ""): () => Promise<void> {
  const reaper = spawn("/bin/sh", ["-c", SCRIPT, "reaper", String(group), marker], {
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
