import type { ProjectSetup } from "./learn.ts";
import type { ToolchainStep } from "./toolchain.ts";

export interface LearnedSetting {
  /** A key of the config, or `step` or `service` for the workflows. */
  readonly setting: string;
  readonly value: string;
  readonly source: string;
}

/** What init tells the user that it has learned. It names only what went into a file that it created. */
export function learnedSettings(
  setup: ProjectSetup,
  created: { config: boolean; workflow: boolean },
): LearnedSetting[] {
  const { commands, variables, ports, services, steps } = setup;
  const inConfig = [
    ...Object.entries(commands).map(([key, learned]) => ({
      setting: key === "setup" ? "run.setup" : `run.verify.${key}`,
      ...learned,
    })),
    { setting: "run.variables", value: Object.keys(variables.value).join(", "), source: variables.source },
    { setting: "run.network.ports", value: ports.value.join(", "), source: ports.source },
  ];
  const inWorkflows = [
    ...Object.values(services.value).map(({ image }) => ({
      setting: "service",
      value: image,
      source: services.source,
    })),
    ...steps.map(({ step, source }) => ({ setting: "step", value: describeStep(step), source })),
  ];
  return [...(created.config ? inConfig : []), ...(created.workflow ? inWorkflows : [])].filter(
    ({ value }) => value !== "",
  );
}

function describeStep({ uses, run = "", with: inputs = {} }: ToolchainStep["step"]): string {
  const versions = Object.entries(inputs).flatMap(([name, value]) =>
    /version|file/.test(name) ? value.trim().split("\n") : [],
  );
  return uses === undefined ? run : [uses.split("@")[0], ...versions].join(" ");
}
