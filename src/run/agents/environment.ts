import type { RunConfig } from "../../config/schema.ts";
import { MODEL_CREDENTIALS } from "./runners/index.ts";
import {
  AGENT_CLI_CREDENTIALS,
  COMMON_PATH_VARIABLES,
  COMMON_VARIABLES,
  FORBIDDEN_VARIABLES,
  matchesName,
  pickVariables,
  SECRET_NAME,
  type VariableNames,
  type Variables,
} from "./variables.ts";

/** The values of those named variables that look like secrets, by their name and length. */
export function secretValues(env: NodeJS.ProcessEnv, names: VariableNames): string[] {
  return Object.entries(pickVariables(env, names))
    .filter(([name, value]) => SECRET_NAME.test(name) && value.trim().length >= 8)
    .map(([, value]) => value.trim());
}

/** Drops the named variables, and any other variable that holds one of their secret values. */
function omitVariables(variables: Variables, env: NodeJS.ProcessEnv, names: VariableNames): Variables {
  const secrets = secretValues(env, names);
  return Object.fromEntries(
    Object.entries(variables).filter(
      ([name, value]) => !matchesName(name, names) && !secrets.some((secret) => value.includes(secret)),
    ),
  );
}

export function agentEnvironment(env: NodeJS.ProcessEnv, names: VariableNames): Variables {
  return {
    ...omitVariables(
      pickVariables(env, [...COMMON_VARIABLES, ...COMMON_PATH_VARIABLES, ...names]),
      env,
      FORBIDDEN_VARIABLES,
    ),
    NO_COLOR: "1",
  };
}

function fixedVariables({ variables }: Pick<RunConfig, "variables">): Variables {
  return Object.fromEntries(Object.entries(variables).map(([name, value]) => [name, String(value ?? "")]));
}

/** What the config adds for an agent: never a token of GitHub's or a model's credential, under any name. */
export function agentShellVariables(
  env: NodeJS.ProcessEnv,
  config: Pick<RunConfig, "agent_env" | "variables">,
): Variables {
  return omitVariables({ ...fixedVariables(config), ...pickVariables(env, config.agent_env) }, env, [
    ...FORBIDDEN_VARIABLES,
    ...MODEL_CREDENTIALS,
    ...AGENT_CLI_CREDENTIALS,
  ]);
}

/**
 * For setup and verify commands, which get no model credentials. `CI` keeps test runners out of watch mode. A variable
 * that `run.env` names wins over a fixed value, so that one machine can use another database.
 */
export function shellEnvironment(env: NodeJS.ProcessEnv, config: Pick<RunConfig, "env" | "variables">): Variables {
  const named = pickVariables(env, config.env);
  const fixed = Object.entries(fixedVariables(config)).filter(([name]) => !Object.hasOwn(named, name));
  return {
    CI: "true",
    ...omitVariables(agentEnvironment(env, config.env), env, MODEL_CREDENTIALS),
    ...Object.fromEntries(fixed),
  };
}
