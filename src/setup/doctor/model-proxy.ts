import { RUNNERS, runnerFor } from "../../run/agents/runners/index.ts";
import type { Runner } from "../../run/agents/runners/runner.ts";
import { swarmStep, workflowOf } from "../installed.ts";
import { type Diagnosis, ok } from "./diagnosis.ts";
import type { SetupFacts } from "./facts.ts";

const ID = "model-proxy";
const UNMETERED = "Its agents can read them, and the budget is checked only between turns.";
const LIMIT_THEM = "Give those credentials no right but to call the model, and limit their spend at the provider.";

/** It passes, since a config from before the proxy must still pass. */
const warning = (message: string, advice: string): Diagnosis => ok(ID, `Warning: ${message} ${advice}`);

/** Says for each runner in use whether its key stays outside the sandbox. */
export function diagnoseModelProxy({ config: parsed, profiles, installed }: SetupFacts): Diagnosis[] {
  const workflow = workflowOf(installed, "run");
  if (!workflow || !parsed.ok) return [];
  const config = parsed.value.run;
  const job = workflow.jobs.run;
  const variables = Object.entries({ ...workflow.env, ...job?.env, ...swarmStep(job)?.env });
  const env = Object.fromEntries(variables.map(([name, value]) => [name, String(value)]));
  const used = new Set(profiles.map((profile) => runnerFor(profile, config)));

  const diagnoseRunner = (name: string, runner: Runner): Diagnosis => {
    const cloud = runner.credentials.cloudSwitches.find((variable) => variable in env);
    if (cloud) {
      return warning(
        `with ${cloud}, ${name} signs its requests with the cloud's credentials. ${UNMETERED}`,
        LIMIT_THEM,
      );
    }
    if (runner.modelApis({ config, env }).length === 0) {
      const optIn =
        "If the program reads its key and base URL from the usual variables, set `run.command_uses_proxy: true`.";
      const fix = runner.npmPackage === null && !config.command_uses_proxy ? optIn : LIMIT_THEM;
      return warning(`the runner ${name} holds its own model credentials. ${UNMETERED}`, fix);
    }
    if (config.sandbox === "off") {
      const message = `${name} gets a placeholder, but with no sandbox it can read the key from Swarmgate's own process.`;
      return warning(message, "Set `run.sandbox: auto` in .github/swarm.yml.");
    }
    return ok(ID, `The key for ${name} stays outside the sandbox, and each request is metered.`);
  };
  return Object.entries(RUNNERS)
    .filter(([, runner]) => used.has(runner))
    .map(([name, runner]) => diagnoseRunner(name, runner));
}
