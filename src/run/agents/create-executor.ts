import { mkdir } from "node:fs/promises";
import { isAbsolute } from "node:path";
import { InputError } from "../../text/input-error.ts";
import { redactor } from "../secrets.ts";
import { pick } from "./environment.ts";
import type { Executor, ExecutorOptions } from "./executor.ts";
import { knownSecrets } from "./known-secrets.ts";
import { findProgram, isFile } from "./locate.ts";
import { runAgent } from "./run-agent.ts";
import { type ExecutorContext, runnerOf } from "./runners/index.ts";
import type { Runner } from "./runners/runner.ts";
import { bubblewrap, sandboxProblems } from "./sandbox/bubblewrap.ts";
import { runShell } from "./shell.ts";
import { CREDENTIAL_FILES } from "./variables.ts";

/** Throws one InputError that names all that is missing. */
export async function createExecutor(options: ExecutorOptions): Promise<Executor> {
  const { config, env, profiles } = options;
  if (process.platform === "win32") throw new InputError("A run needs Linux or macOS. On Windows, start it in WSL 2.");
  const runners = new Set(profiles.map((profile) => runnerOf(profile, config)));
  const problems = new Set([
    ...[...runners].flatMap((runner) => [
      ...programProblems(runner, options),
      ...runner.missing(options),
      ...credentialFileProblems(runner, options),
    ]),
    ...(config.sandbox === "auto" ? await sandboxProblems(options) : []),
  ]);
  if (problems.size > 0) throw new InputError([...problems].map((message) => ({ message })));

  await mkdir(options.scratch, { recursive: true });
  const context: ExecutorContext = {
    options,
    confine: config.sandbox === "auto" ? bubblewrap(options) : (program) => program,
    redact: redactor(await knownSecrets(env, config.env)),
  };
  return {
    agent: (job) => runAgent(job, context),
    shell: (line, place) => runShell(line, place, context),
    redact: context.redact,
  };
}

function programProblems(runner: Runner, options: ExecutorOptions): string[] {
  const [name] = runner.command(options);
  if (name === undefined) return [`No agent program is named. ${runner.install}`];
  return findProgram(name, options) ? [] : [`Cannot find or execute the agent program \`${name}\`. ${runner.install}`];
}

function credentialFileProblems(runner: Runner, options: ExecutorOptions): string[] {
  return Object.entries(pick(pick(options.env, runner.variables(options)), CREDENTIAL_FILES))
    .filter(([, path]) => !(isAbsolute(path) && isFile(path)))
    .map(([name]) => `${name} does not name a file by its full path. Correct it, or unset it.`);
}
