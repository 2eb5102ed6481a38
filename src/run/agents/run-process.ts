import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import type { Readable, Writable } from "node:stream";
import { setTimeout as delay } from "node:timers/promises";
import { boundedOutput } from "./bounded-output.ts";
import type { ProcessOptions } from "./executor.ts";
import { PROCESS_MARKER, signalGroup, startReaper } from "./reaper.ts";
import type { Variables } from "./variables.ts";
import { type ReadLine, watchAnswer } from "./watch-answer.ts";

export interface Program {
  readonly argv: readonly string[];
  readonly env: Variables;
  /**
   * True under bubblewrap, whose PID namespace ends with it. It reports that namespace's first process on descriptor 3.
   */
  readonly namespaced?: boolean;
}

/**
 * Talks with a program over its standard input and output, and never rejects. What it returns stands for the program's
 * output, and the program is then ended. When the abort signal fires, it is the conversation that asks the program to stop.
 */
export type Conversation = (stdin: Writable, stdout: Readable) => Promise<string>;

export interface ProcessSpec extends Program, ProcessOptions {
  readonly input: string | Conversation;
  /** How many characters to keep of each stream. */
  readonly maxOutput: number;
  /** The time between asking it to stop and SIGKILL, in which an agent can report what it spent. */
  readonly graceMs: number;
  /** Called with each chunk of standard output. Returning true stops the program, as the abort signal would. */
  readonly shouldAbort?: ((chunk: string) => boolean) | undefined;
  /** Finds the answer in standard output, so that a program which answers and does not exit can be ended. */
  readonly readLine?: ReadLine;
}

export interface ProcessResult {
  /** Null if a signal ended it. */
  readonly exitCode: number | null;
  readonly stdout: string;
  readonly stderr: string;
  /** It had answered, and had to be stopped. That counts as exit code 0, and what it printed on being stopped is left out. */
  readonly lingered?: boolean;
}

const CANNOT_START = 127;
/** How long to wait for output from a process that escaped the reaper and still holds the pipe. */
const DRAIN_TIMEOUT_MS = 2000;

/** Runs a program to its end, and then kills whatever it left running. */
export async function runProcess({ argv: [file = "", ...args], ...spec }: ProcessSpec): Promise<ProcessResult> {
  if (spec.signal.aborted) return { exitCode: null, stdout: "", stderr: "" };
  const marker = randomUUID();
  const child = spawn(file, args, {
    cwd: spec.folder,
    env: { ...spec.env, [PROCESS_MARKER]: marker },
    detached: true,
    stdio: ["pipe", "pipe", "pipe", spec.namespaced ? "pipe" : "ignore"],
  });
  if (child.pid === undefined) {
    const [error] = await once(child, "error");
    return { exitCode: CANNOT_START, stdout: "", stderr: String(error) };
  }
  const reap = startReaper(child.pid, spec.namespaced ? "" : marker);
  const [exited, closed] = [once(child, "exit"), once(child, "close")];

  let group = child.pid;
  child.stdio[3]?.on("data", (info) => {
    group = Number(/"child-pid": *(\d+)/.exec(String(info))?.[1] ?? group);
  });
  let deadline: NodeJS.Timeout | undefined;
  let lingered = false;
  const answer = spec.readLine && watchAnswer(spec.readLine, spec.maxOutput, () => stop());
  const stop = () => {
    if (deadline || child.exitCode !== null || child.signalCode !== null) return;
    lingered = answer?.hasAnswered() ?? false;
    if (typeof spec.input === "string") signalGroup(group, spec.graceMs > 0 ? "SIGINT" : "SIGKILL");
    deadline = setTimeout(reap, spec.graceMs);
  };
  spec.signal.addEventListener("abort", stop);

  const [stdout, stderr] = [boundedOutput(spec.maxOutput), boundedOutput(spec.maxOutput)];
  child.stderr?.setEncoding("utf8").on("data", stderr.add);
  // A program may exit without reading its input, which breaks the pipe.
  child.stdin?.on("error", () => {});
  let conversation: Promise<void> | undefined;
  if (typeof spec.input === "string") {
    child.stdout?.setEncoding("utf8").on("data", (chunk: string) => {
      if (lingered) return;
      stdout.add(chunk);
      answer?.add(chunk);
      if (spec.shouldAbort?.(chunk)) stop();
    });
    child.stdin?.end(spec.input);
  } else if (child.stdin && child.stdout) {
    conversation = spec.input(child.stdin, child.stdout).then(stdout.add);
  }

  // A program that has closed its output is about to exit, and its exit code says why.
  const talked = conversation?.then(() =>
    child.stdout?.readableEnded ? delay(DRAIN_TIMEOUT_MS, 0, { ref: false }) : 0,
  );
  await Promise.race([exited, talked ?? exited]);
  spec.signal.removeEventListener("abort", stop);
  clearTimeout(deadline);
  await reap();
  await exited;
  await Promise.race([closed, delay(DRAIN_TIMEOUT_MS, undefined, { ref: false })]);
  for (const stream of child.stdio) stream?.destroy();
  await conversation;
  answer?.cancel();
  return { exitCode: lingered ? 0 : child.exitCode, stdout: stdout.text(), stderr: stderr.text(), lingered };
}
