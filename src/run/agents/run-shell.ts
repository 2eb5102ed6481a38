import { stripVTControlCharacters } from "node:util";
import { shellEnvironment } from "./environment.ts";
import type { ShellOptions, ShellResult } from "./executor.ts";
import type { ExecutorContext } from "./executor-context.ts";
import { findProgram } from "./locate.ts";
import { runProcess } from "./run-process.ts";

const SHELL_LIMITS = { maxOutput: 200_000, graceMs: 0 };

export async function runShell(
  command: string,
  { folder, signal, writable = [] }: ShellOptions,
  { options, confine, redact }: ExecutorContext,
): Promise<ShellResult> {
  // One pipe for both streams keeps them in order.
  const argv = ["/bin/sh", "-c", 'exec "$0" -c "$1" 2>&1', findProgram("bash", options) ?? "/bin/sh", command];
  const env = shellEnvironment(options.env, options.config);
  const program = confine({ argv, env }, { folder, readOnly: false, reads: [], writes: writable });
  const { exitCode, stdout, stderr } = await runProcess({ ...program, ...SHELL_LIMITS, folder, signal, input: "" });
  return { exitCode: signal.aborted ? null : exitCode, output: redact(stripVTControlCharacters(stdout + stderr)) };
}
