import { mkdir } from "node:fs/promises";
import { isAbsolute } from "node:path";
import { InputError } from "../../text/input-error.ts";
import { redactor } from "../../text/secrets.ts";
import { closedNetwork, networkProblems } from "../network/closed-network.ts";
import { type Dialer, systemDialer } from "../network/dialer.ts";
import type { Executor, ExecutorOptions } from "./executor.ts";
import type { ExecutorContext } from "./executor-context.ts";
import { knownSecrets } from "./known-secrets.ts";
import { findProgram, isFile } from "./locate.ts";
import { runAgent } from "./run-agent.ts";
import { runShell } from "./run-shell.ts";
import { CREDENTIAL_FILES, MODEL_CREDENTIALS, runnerFor } from "./runners/index.ts";
import type { Runner } from "./runners/runner.ts";
import { bubblewrap, sandboxProblems } from "./sandbox/bubblewrap.ts";
import { pickVariables } from "./variables.ts";

/** Checks the programs, credentials and sandbox before anything is spent. One InputError names all that is missing. */
export async function createExecutor(options: ExecutorOptions, dialer: Dialer = systemDialer): Promise<Executor> {
  const { config, env, profiles } = options;
  if (process.platform === "win32") throw new InputError("A run needs Linux or macOS. On Windows, start it in WSL 2.");
  const runners = new Set(profiles.map((profile) => runnerFor(profile, config)));
  const problems = new Set([
    ...[...runners].flatMap((runner) => [
      ...programProblems(runner, options),
      ...runner.credentialProblems(options),
      ...credentialFileProblems(runner, options),
    ]),
    ...(config.sandbox === "auto" ? await sandboxProblems(options) : []),
    ...networkProblems(options),
  ]);
  if (problems.size > 0) throw new InputError([...problems].map((message) => ({ message })));

  await mkdir(options.scratch, { recursive: true });
  const secrets = await knownSecrets(env, [...config.env, ...config.agent_env]);
  // An agent can put a secret in a host's name, which arrives in lower case.
  const redactHost = redactor(secrets.map((secret) => secret.toLowerCase()));
  const network =
    config.network &&
    closedNetwork(config.network, options, dialer, (refusal) =>
      options.onRefusal?.({ ...refusal, host: redactHost(refusal.host) }),
    );
  const context: ExecutorContext = {
    options,
    confine: config.sandbox === "auto" ? bubblewrap(options, network) : (program) => program,
    redact: redactor(secrets),
  };
  return {
    agent: (turn) => runAgent(turn, context),
    shell: (command, processOptions) => runShell(command, processOptions, context),
    redact: context.redact,
  };
}

function programProblems(runner: Runner, options: ExecutorOptions): string[] {
  const [name] = runner.command(options);
  if (name === undefined) return [`No agent program is named. ${runner.installHint}`];
  return findProgram(name, options)
    ? []
    : [`Cannot find or execute the agent program \`${name}\`. ${runner.installHint}`];
}

function credentialFileProblems(runner: Runner, options: ExecutorOptions): string[] {
  const passed = pickVariables(options.env, runner.variables(options, MODEL_CREDENTIALS));
  return Object.entries(pickVariables(passed, CREDENTIAL_FILES))
    .filter(([, path]) => !(isAbsolute(path) && isFile(path)))
    .map(([name]) => `${name} does not name a file by its full path. Correct it, or unset it.`);
}
