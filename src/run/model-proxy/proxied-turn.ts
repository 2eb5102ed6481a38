import { InputError } from "../../text/input-error.ts";
import type { Account, AgentReply, Charge, Turn, Usage } from "../agents/executor.ts";
import type { ModelApiName } from "../agents/runners/runner.ts";
import type { Variables } from "../agents/variables.ts";
import { ModelProxy } from "./proxy.ts";
import { proxiedEnvironment, type Route, routesFor } from "./routes.ts";

/** How an agent reaches its model. */
export interface ModelAccess {
  readonly env: Variables;
  /** Stops the agent. */
  readonly signal: AbortSignal;
  /** That of its proxy. Absent if it holds its own credentials. */
  readonly port?: number;
}

interface ProxyOptions {
  readonly apis: readonly ModelApiName[];
  /** The agent's variables, with the real keys. */
  readonly env: Variables;
  readonly userEnv: NodeJS.ProcessEnv;
}

/** Runs an agent behind a proxy of its own, and puts what the proxy saw in place of what the agent says of it. */
export async function withModelProxy(
  turn: Turn,
  { apis, env, userEnv }: ProxyOptions,
  runAgent: (access: ModelAccess) => Promise<AgentReply>,
): Promise<AgentReply> {
  if (apis.length === 0) return runAgent({ env, signal: turn.signal });
  let routes: Route[];
  try {
    routes = routesFor(apis, env);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { usage: total([]), fault: "credentials", message: error.message };
  }
  const charges: Charge[] = [];
  const proxy = new ModelProxy(routes, recordingAccount(turn, charges), userEnv);
  const port = await proxy.listen();
  const reply = await runAgent({
    env: proxiedEnvironment(env, userEnv, routes, port),
    signal: AbortSignal.any([turn.signal, proxy.budgetStop]),
    port,
  }).finally(() => proxy.close());

  const usage = meteredUsage(charges, reply.usage);
  if ("answer" in reply) return { ...reply, usage };
  if (proxy.budgetStop.aborted) return { usage, fault: "budget", message: String(proxy.budgetStop.reason) };
  // The agent saw only the proxy's 502, which would pass for a busy provider.
  if (proxy.connectionProblem !== undefined && reply.fault !== "killed")
    return { usage, fault: "crash", message: proxy.connectionProblem };
  return { ...reply, usage };
}

function recordingAccount({ account, left }: Turn, charges: Charge[]): Account {
  return {
    charge(charge) {
      charges.push(charge);
      account?.charge(charge);
    },
    exhausted() {
      const { tokens, cost_usd } = total(charges);
      const isSpent = tokens >= left.tokens || cost_usd >= left.cost_usd;
      return account?.exhausted() ?? (isSpent ? "The turn's budget is spent." : undefined);
    },
    refused: (what) => account?.refused(what),
  };
}

/** The agent's own figures count only where the proxy has none: if it saw no request, or has no price for a model. */
function meteredUsage(charges: readonly Charge[], reported: Usage): Usage {
  if (charges.length === 0) return reported;
  const { tokens, cost_usd } = total(charges);
  const isPriced = charges.every(({ unpricedModel }) => unpricedModel === undefined);
  return { tokens, cost_usd: isPriced ? cost_usd : Math.max(cost_usd, reported.cost_usd) };
}

function total(charges: readonly Charge[]): Usage {
  const sum = (key: keyof Usage): number => charges.reduce((amount, charge) => amount + charge[key], 0);
  return { tokens: sum("tokens"), cost_usd: sum("cost_usd") };
}
