import { mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { agentEnvironment, pick } from "./environment.ts";
import type { AgentReply, Turn } from "./executor.ts";
import { launch } from "./launch.ts";
import { findProgram, locateArgument } from "./locate.ts";
import { type ExecutorContext, modelOf, runnerOf } from "./runners/index.ts";
import type { TurnContext } from "./runners/runner.ts";
import { commandPaths } from "./sandbox/toolchains.ts";
import { CREDENTIAL_FILES } from "./variables.ts";

const AGENT = { keep: 4_000_000, grace: 3000 };
const PAUSES_MS = [1000, 4000, 10_000];

/** Runs the turn's agent, and starts it again after a rate limit that its CLI does not wait out. */
export async function runAgent(turn: Turn, executor: ExecutorContext): Promise<AgentReply> {
  const runner = runnerOf(turn.profile, executor.options.config);
  let reply = await takeTurn(turn, executor);
  for (const pause of PAUSES_MS) {
    if (!("fault" in reply && reply.fault === "limit" && runner.isPassing?.(reply.message))) break;
    const { tokens, cost_usd } = reply.usage;
    if (tokens >= turn.left.tokens) break;
    await delay(pause, undefined, { signal: turn.signal }).catch(() => {});
    const next = await takeTurn(turn, executor);
    reply = { ...next, usage: { tokens: tokens + next.usage.tokens, cost_usd: cost_usd + next.usage.cost_usd } };
  }
  return reply;
}

async function takeTurn(turn: Turn, { options, confine, redact }: ExecutorContext): Promise<AgentReply> {
  const { config } = options;
  const { folder, signal } = turn;
  const runner = runnerOf(turn.profile, config);
  const [name = "", ...first] = runner.command(options);
  const argv = [findProgram(name, options) ?? name, ...first.map((one) => locateArgument(one, folder, options))];
  const context: TurnContext = {
    turn,
    model: modelOf(turn.profile, config),
    env: agentEnvironment(options.env, runner.variables(options)),
    tempDir: await mkdtemp(join(options.scratch, "agent-")),
    sandbox: config.sandbox === "auto" ? "ours" : process.platform === "darwin" ? "own" : "none",
  };
  try {
    const { args, env, shouldAbort } = await runner.start(context);
    const reads = [...commandPaths(argv, options), ...Object.values(pick(context.env, CREDENTIAL_FILES))];
    const program = confine(
      { argv: [...argv, ...args], env: { ...context.env, ...env } },
      { folder, readOnly: turn.task.policy === "read-only", reads, writes: [context.tempDir] },
    );
    const { exitCode, stdout, stderr } = await launch({
      ...program,
      ...AGENT,
      folder,
      signal,
      shouldAbort,
      input: turn.prompt,
    });
    const reply = await runner.read({ exitCode, stdout: redact(stdout), stderr: redact(stderr) }, context);
    return signal.aborted ? { usage: reply.usage, fault: "killed", message: "The agent was stopped." } : reply;
  } finally {
    // What an agent has made undeletable goes with the scratch folder; its reply matters more.
    await rm(context.tempDir, { recursive: true, force: true }).catch(() => {});
  }
}
