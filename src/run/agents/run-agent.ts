import { mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { agentEnvironment } from "./environment.ts";
import type { AgentReply, Turn } from "./executor.ts";
import type { ExecutorContext } from "./executor-context.ts";
import { findProgram, locateArgument } from "./locate.ts";
import { runProcess } from "./run-process.ts";
import { CREDENTIAL_FILES, MODEL_CREDENTIALS, modelFor, runnerFor } from "./runners/index.ts";
import type { TurnContext } from "./runners/runner.ts";
import { commandPaths } from "./sandbox/toolchains.ts";
import { pickVariables } from "./variables.ts";

const AGENT_LIMITS = { maxOutput: 4_000_000, graceMs: 3000 };
const RETRY_DELAYS_MS = [1000, 4000, 10_000];

/** Runs the turn's agent, and starts it again after a rate limit that its CLI does not wait out. */
export async function runAgent(turn: Turn, executor: ExecutorContext): Promise<AgentReply> {
  const runner = runnerFor(turn.profile, executor.options.config);
  let reply = await runAgentOnce(turn, executor);
  for (const delayMs of RETRY_DELAYS_MS) {
    if (!("fault" in reply && reply.fault === "limit" && runner.shouldRetry?.(reply.message))) break;
    const { tokens, cost_usd } = reply.usage;
    if (tokens >= turn.left.tokens) break;
    await delay(delayMs, undefined, { signal: turn.signal }).catch(() => {});
    const next = await runAgentOnce(turn, executor);
    reply = { ...next, usage: { tokens: tokens + next.usage.tokens, cost_usd: cost_usd + next.usage.cost_usd } };
  }
  return reply;
}

async function runAgentOnce(turn: Turn, { options, confine, redact }: ExecutorContext): Promise<AgentReply> {
  const { config } = options;
  const { folder, signal } = turn;
  const runner = runnerFor(turn.profile, config);
  const [name = "", ...fixedArgs] = runner.command(options);
  const argv = [
    findProgram(name, options) ?? name,
    ...fixedArgs.map((argument) => locateArgument(argument, folder, options)),
  ];
  const context: TurnContext = {
    turn,
    model: modelFor(turn.profile, config),
    env: agentEnvironment(options.env, runner.variables(options, MODEL_CREDENTIALS)),
    tempDir: await mkdtemp(join(options.scratch, "agent-")),
    sandbox: config.sandbox === "auto" ? "bubblewrap" : process.platform === "darwin" ? "cli" : "none",
  };
  try {
    const { args, env, shouldAbort } = await runner.prepareTurn(context);
    const reads = [...commandPaths(argv, options), ...Object.values(pickVariables(context.env, CREDENTIAL_FILES))];
    const program = confine(
      { argv: [...argv, ...args], env: { ...context.env, ...env } },
      { folder, readOnly: turn.task.policy === "read-only", reads, writes: [context.tempDir] },
    );
    const { exitCode, stdout, stderr } = await runProcess({
      ...program,
      ...AGENT_LIMITS,
      folder,
      signal,
      shouldAbort,
      input: turn.prompt,
    });
    const reply = await runner.readReply({ exitCode, stdout: redact(stdout), stderr: redact(stderr) }, context);
    return signal.aborted ? { usage: reply.usage, fault: "killed", message: "The agent was stopped." } : reply;
  } finally {
    // An agent can make files undeletable. That must not lose its reply; they go later, with the scratch folder.
    await rm(context.tempDir, { recursive: true, force: true }).catch(() => {});
  }
}
