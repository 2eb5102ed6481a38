import { mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import type { AgentJob, AgentReply } from "./crew.ts";
import { agentEnvironment, pick } from "./environment.ts";
import { type Hired, modelOf, runnerOf } from "./hired.ts";
import { launch } from "./launch.ts";
import { findProgram, locateArgument } from "./locate.ts";
import type { Turn } from "./runners/runner.ts";
import { commandPaths } from "./sandbox/toolchains.ts";
import { CREDENTIAL_FILES } from "./variables.ts";

const AGENT = { keep: 4_000_000, grace: 3000 };
const PAUSES_MS = [1000, 4000, 10_000];

/** Runs the job's agent, and starts it again after a rate limit that its CLI does not wait out. */
export async function runAgent(job: AgentJob, hired: Hired): Promise<AgentReply> {
  const runner = runnerOf(job.profile, hired.options.config);
  let reply = await takeTurn(job, hired);
  for (const pause of PAUSES_MS) {
    if (!("fault" in reply && reply.fault === "limit" && runner.isPassing?.(reply.message))) break;
    const { tokens, cost_usd } = reply.usage;
    if (tokens >= job.left.tokens) break;
    await delay(pause, undefined, { signal: job.signal }).catch(() => {});
    const next = await takeTurn(job, hired);
    reply = { ...next, usage: { tokens: tokens + next.usage.tokens, cost_usd: cost_usd + next.usage.cost_usd } };
  }
  return reply;
}

async function takeTurn(job: AgentJob, { options, confine, redact }: Hired): Promise<AgentReply> {
  const { config } = options;
  const { folder, signal } = job;
  const runner = runnerOf(job.profile, config);
  const [name = "", ...first] = runner.command(options);
  const argv = [findProgram(name, options) ?? name, ...first.map((one) => locateArgument(one, folder, options))];
  const turn: Turn = {
    job,
    model: modelOf(job.profile, config),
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
