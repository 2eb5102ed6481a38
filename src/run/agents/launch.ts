import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { boundedOutput } from "./bounded-output.ts";
import type { Variables } from "./environment.ts";
import type { ProcessOptions } from "./executor.ts";
import { MARK, signalGroup, startReaper } from "./reaper.ts";

export interface Program {
  readonly argv: readonly string[];
  readonly env: Variables;
  /** It has a process namespace that dies with it, and names that namespace's first process on descriptor 3. */
  readonly namespaced?: boolean;
}

export interface Launch extends Program, ProcessOptions {
  readonly input: string;
  /** How many characters to keep of each stream. */
  readonly keep: number;
  /** Milliseconds between SIGINT and SIGKILL, in which an agent can say what it spent. */
  readonly grace: number;
  /** Sees standard output as it comes. Returning true stops the program, as the signal would. */
  readonly shouldAbort?: ((chunk: string) => boolean) | undefined;
}

export interface ProcessResult {
  /** Null if a signal ended it. */
  readonly exitCode: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

const CANNOT_START = 127;
/** How long to wait for output from a process that escaped the reaper and still holds the pipe. */
const DRAIN_MS = 2000;

/** Runs a program to its end, and then kills whatever it left running. */
export async function launch({ argv: [file = "", ...args], ...how }: Launch): Promise<ProcessResult> {
  if (how.signal.aborted) return { exitCode: null, stdout: "", stderr: "" };
  const mark = randomUUID();
  const child = spawn(file, args, {
    cwd: how.folder,
    env: { ...how.env, [MARK]: mark },
    detached: true,
    stdio: ["pipe", "pipe", "pipe", how.namespaced ? "pipe" : "ignore"],
  });
  if (child.pid === undefined) {
    const [error] = await once(child, "error");
    return { exitCode: CANNOT_START, stdout: "", stderr: String(error) };
  }
  const reap = startReaper(child.pid, how.namespaced ? "" : mark);
  const [exited, closed] = [once(child, "exit"), once(child, "close")];

  let group = child.pid;
  child.stdio[3]?.on("data", (info) => {
    group = Number(/"child-pid": *(\d+)/.exec(String(info))?.[1] ?? group);
  });
  let deadline: NodeJS.Timeout | undefined;
  const stop = () => {
    if (deadline || child.exitCode !== null || child.signalCode !== null) return;
    signalGroup(group, how.grace > 0 ? "SIGINT" : "SIGKILL");
    deadline = setTimeout(reap, how.grace);
  };
  how.signal.addEventListener("abort", stop);

  const [stdout, stderr] = [boundedOutput(how.keep), boundedOutput(how.keep)];
  child.stdout?.setEncoding("utf8").on("data", (chunk: string) => {
    stdout.add(chunk);
    if (how.shouldAbort?.(chunk)) stop();
  });
  child.stderr?.setEncoding("utf8").on("data", stderr.add);
  // A program need not read its input.
  child.stdin?.on("error", () => {}).end(how.input);

  await exited;
  how.signal.removeEventListener("abort", stop);
  clearTimeout(deadline);
  await reap();
  await Promise.race([closed, delay(DRAIN_MS, undefined, { ref: false })]);
  for (const stream of child.stdio) stream?.destroy();
  return { exitCode: child.exitCode, stdout: stdout.text(), stderr: stderr.text() };
}
