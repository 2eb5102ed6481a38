import { stripVTControlCharacters } from "node:util";
import { shellEnvironment } from "./environment.ts";
import type { ProcessOptions, ShellResult } from "./executor.ts";
import { launch } from "./launch.ts";
import { findProgram } from "./locate.ts";
import type { ExecutorContext } from "./runners/index.ts";

const SHELL = { keep: 200_000, grace: 0, input: "" };

export async function runShell(
  line: string,
  place: ProcessOptions,
  { options, confine, redact }: ExecutorContext,
): Promise<ShellResult> {
  const { folder, signal } = place;
  // One pipe for both streams keeps them in order.
  const argv = ["/bin/sh", "-c", 'exec "$0" -c "$1" 2>&1', findProgram("bash", options) ?? "/bin/sh", line];
  const env = shellEnvironment(options.env, options.config.env);
  const program = confine({ argv, env }, { folder, readOnly: false, reads: [], writes: [] });
  const { exitCode, stdout, stderr } = await launch({ ...program, ...SHELL, folder, signal });
  return { exitCode: signal.aborted ? null : exitCode, output: redact(stripVTControlCharacters(stdout + stderr)) };
}
