import { type Diagnosis, ok, wrong } from "./diagnosis.ts";
import type { SetupFacts } from "./facts.ts";

export function diagnoseNetwork({ config, mode }: SetupFacts): Diagnosis[] {
  if (!config.ok || !mode.agents) return [];
  const { network, sandbox } = config.value.run;
  // Only a warning, since a config from before `run.network` must still pass.
  if (!network) {
    return [
      ok(
        "network",
        "Warning: the agents' network is open, so an issue can talk an agent into sending the code to any host. " +
          "Close it in .github/swarm.yml, for example with `run.network: { allow: [npm] }`.",
      ),
    ];
  }
  if (sandbox === "off") {
    return [
      wrong(
        "network",
        "`run.network` is closed, but `run.sandbox` is off, so no run can start.",
        "Remove `run.sandbox: off` from .github/swarm.yml, or set `run.network: open`, and merge it.",
      ),
    ];
  }
  return [ok("network", "The agents' network is closed.")];
}
