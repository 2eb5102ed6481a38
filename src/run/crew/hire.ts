import { mkdir, mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { RunConfig } from "../../config/schema.ts";
import { InputError } from "../../input/input-error.ts";
import { redactor } from "../secrets.ts";
import type { AgentJob, AgentReply, Crew, CrewOptions, Place, ShellResult } from "./crew.ts";
import { agentEnvironment, pick, shellEnvironment } from "./environment.ts";
import { heldSecrets } from "./held-secrets.ts";
import { launch } from "./launch.ts";
import { findProgram, locateArgument } from "./locate.ts";
import { command } from "./runners/command.ts";
import type { Runner, Turn } from "./runners/runner.ts";
import { bubblewrap, sandboxProblems } from "./sandbox/bubblewrap.ts";
import type { Sandbox } from "./sandbox/sandbox.ts";
import { commandPaths } from "./sandbox/toolchains.ts";
import { CREDENTIAL_FILES } from "./variables.ts";

const RUNNERS = { claude: command, codex: command, command } satisfies Record<RunConfig["runner"][string], Runner>;

const AGENT = { keep: 4_000_000, grace: 3000 };
const SHELL = { keep: 200_000, grace: 0, input: "" };

/** Throws one InputError that names all that is missing. */
export async function hireCrew(options: CrewOptions): Promise<Crew> {
  const { config, env, profiles } = options;
  const runners = new Set(profiles.map((profile) => runnerOf(profile, config)));
  const problems = [
    ...[...runners].flatMap((runner) => [...programProblems(runner, options), ...runner.missing(options)]),
    ...(config.sandbox === "auto" ? await sandboxProblems(options) : []),
  ];
  if (problems.length > 0) throw new InputError(problems.map((message) => ({ message })));

  await mkdir(options.scratch, { recursive: true });
  const redact = redactor(await heldSecrets(env, config.env));
  const confine: Sandbox = config.sandbox === "auto" ? bubblewrap(options) : (program) => program;
  const hired = { options, confine, redact };
  return { agent: (job) => agent(job, hired), shell: (line, place) => shell(line, place, hired), redact };
}

interface Hired {
  readonly options: CrewOptions;
  readonly confine: Sandbox;
  readonly redact: Crew["redact"];
}

function ofProfile<T>(settings: Readonly<Record<string, T>>, profile: string): T | undefined {
  return (Object.hasOwn(settings, profile) ? settings[profile] : undefined) ?? settings.default;
}

function runnerOf(profile: string, config: RunConfig): Runner {
  return RUNNERS[ofProfile(config.runner, profile) ?? "claude"];
}

function programProblems(runner: Runner, options: CrewOptions): string[] {
  const [name] = runner.command(options);
  if (name === undefined) return [`No agent program is named. ${runner.install}`];
  return findProgram(name, options) ? [] : [`Cannot find or execute the agent program \`${name}\`. ${runner.install}`];
}

async function agent(job: AgentJob, { options, confine, redact }: Hired): Promise<AgentReply> {
  const { config } = options;
  const { folder, signal } = job;
  const runner = runnerOf(job.profile, config);
  const [name = "", ...first] = runner.command(options);
  const argv = [findProgram(name, options) ?? name, ...first.map((one) => locateArgument(one, folder, options))];
  const turn: Turn = {
    job,
    model: ofProfile(config.models, job.profile) ?? null,
    env: agentEnvironment(options.env, runner.variables(options)),
    desk: await mkdtemp(join(options.scratch, "agent-")),
    sandbox: config.sandbox === "auto" ? "ours" : process.platform === "darwin" ? "own" : "none",
  };
  try {
    const { args, env, hopeless } = await runner.start(turn);
    const reads = [...commandPaths(argv, options), ...Object.values(pick(turn.env, CREDENTIAL_FILES))];
    const program = confine(
      { argv: [...argv, ...args], env: { ...turn.env, ...env } },
      { folder, readOnly: job.task.policy === "read-only", reads, writes: [turn.desk] },
    );
    const { exitCode, stdout, stderr } = await launch({
      ...program,
      ...AGENT,
      folder,
      signal,
      hopeless,
      input: job.prompt,
    });
    const reply = await runner.read({ exitCode, stdout: redact(stdout), stderr: redact(stderr) }, turn);
    return signal.aborted ? { usage: reply.usage, fault: "killed", message: "The agent was stopped." } : reply;
  } finally {
    // What an agent has made undeletable goes with the scratch folder; its reply matters more.
    await rm(turn.desk, { recursive: true, force: true }).catch(() => {});
  }
}

async function shell(line: string, place: Place, { options, confine, redact }: Hired): Promise<ShellResult> {
  const { folder, signal } = place;
  // One pipe for both streams keeps them in order.
  const argv = ["/bin/sh", "-c", 'exec "$0" -c "$1" 2>&1', findProgram("bash", options) ?? "/bin/sh", line];
  const env = shellEnvironment(options.env, options.config.env);
  const program = confine({ argv, env }, { folder, readOnly: false, reads: [], writes: [] });
  const { exitCode, stdout, stderr } = await launch({ ...program, ...SHELL, folder, signal });
  return { exitCode: signal.aborted ? null : exitCode, output: redact(stripVTControlCharacters(stdout + stderr)) };
}
