import { mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import { type ModelAccess, withModelProxy } from "../model-proxy/proxied-turn.ts";
import { agentEnvironment, agentShellVariables } from "./environment.ts";
import type { AgentReply, Turn } from "./executor.ts";
import type { ExecutorContext } from "./executor-context.ts";
import { findProgram, locateArgument } from "./locate.ts";
import { runProcess } from "./run-process.ts";
import { CREDENTIAL_FILES, MODEL_CREDENTIALS, runnerFor } from "./runners/index.ts";
import { modelFor } from "./runners/profile-settings.ts";
import type { TurnContext } from "./runners/runner.ts";
import { commandPaths } from "./sandbox/toolchains.ts";
import { pickVariables } from "./variables.ts";

const AGENT_LIMITS = { maxOutput: 4_000_000, graceMs: 3000 };

/** Runs the turn's agent. If its CLI or the provider cannot take an image, it starts again with only the images' paths. */
export async function runAgent(turn: Turn, executor: ExecutorContext): Promise<AgentReply> {
  const { images = [] } = turn.task;
  const reply = await runAgentOnce(turn, images, executor);
  if (images.length === 0 || !("fault" in reply) || reply.fault !== "crash") return reply;
  if (!runnerFor(turn.profile, executor.options.config).refusedImage?.(reply.message)) return reply;
  const { tokens, cost_usd } = reply.usage;
  const left = { tokens: turn.left.tokens - tokens, cost_usd: turn.left.cost_usd - cost_usd };
  const next = await runAgentOnce({ ...turn, left }, [], executor);
  return { ...next, usage: { tokens: tokens + next.usage.tokens, cost_usd: cost_usd + next.usage.cost_usd } };
}

function runAgentOnce(turn: Turn, attachments: readonly string[], executor: ExecutorContext): Promise<AgentReply> {
  const { options } = executor;
  const runner = runnerFor(turn.profile, options.config);
  const env = {
    ...agentShellVariables(options.env, options.config),
    ...agentEnvironment(options.env, runner.variables(options, MODEL_CREDENTIALS)),
  };
  return withModelProxy(turn, { apis: runner.modelApis(options), env, userEnv: options.env }, (access) =>
    runProgram({ ...turn, signal: access.signal }, attachments, access, executor),
  );
}

async function runProgram(
  turn: Turn,
  attachments: readonly string[],
  access: ModelAccess,
  { options, confine, redact }: ExecutorContext,
): Promise<AgentReply> {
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
    attachments,
    model: modelFor(turn.profile, config),
    env: access.env,
    tempDir: await mkdtemp(join(options.scratch, "agent-")),
    sandbox: config.sandbox === "auto" ? "bubblewrap" : process.platform === "darwin" ? "cli" : "none",
  };
  try {
    const { args, env, input = turn.prompt, ...watchers } = await runner.prepareTurn(context);
    const reads = [
      ...commandPaths(argv, options),
      ...Object.values(pickVariables(context.env, CREDENTIAL_FILES)),
      ...(turn.task.images ?? []),
    ];
    const program = confine(
      { argv: [...argv, ...args], env: { ...context.env, ...env } },
      {
        folder,
        readOnly: turn.task.policy === "read-only",
        reads,
        writes: [context.tempDir],
        ...(access.port === undefined ? { holdsCredentials: true } : { ports: [access.port] }),
      },
    );
    const { exitCode, stdout, stderr, lingered } = await runProcess({
      ...program,
      ...AGENT_LIMITS,
      folder,
      signal,
      ...watchers,
      input,
    });
    const reply = await runner.readReply({ exitCode, stdout: redact(stdout), stderr: redact(stderr) }, context);
    return signal.aborted && !lingered
      ? { usage: reply.usage, fault: "killed", message: "The agent was stopped." }
      : reply;
  } finally {
    // An agent can make files undeletable. That must not lose its reply; they go later, with the scratch folder.
    await rm(context.tempDir, { recursive: true, force: true }).catch(() => {});
  }
}
