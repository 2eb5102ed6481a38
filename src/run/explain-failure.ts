import type { RunConfig } from "../config/schema.ts";
import { shellEnvironment } from "./agents/environment.ts";
import { type Cause, type FailedCommand, likelyCauses } from "./rules/likely-causes.ts";

/** The likely causes of a command's failure, given the user's environment and what commands get of it. */
export function explainFailure(failed: FailedCommand, config: RunConfig, env: NodeJS.ProcessEnv): Cause[] {
  const passed = shellEnvironment(env, config);
  return likelyCauses(failed, {
    config,
    isSet: (name) => Boolean(env[name]),
    isPassed: (name) => name in passed,
    isWithheld: (name) => !(name in shellEnvironment({ [name]: "set" }, { env: [name], variables: {} })),
  });
}
