import { COMMON, COMMON_PATHS, FORBIDDEN, MODEL_CREDENTIALS, type Names, SECRET_NAME } from "./variables.ts";

export type Variables = Readonly<Record<string, string>>;

function isNamed(name: string, names: Names): boolean {
  const upper = name.toUpperCase();
  return names.some((one) => (one.endsWith("*") ? upper.startsWith(one.slice(0, -1)) : upper === one.toUpperCase()));
}

/** An empty variable counts as unset: that is how a workflow passes a secret that does not exist. */
export function pick(env: NodeJS.ProcessEnv, names: Names): Variables {
  return Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) => (value && isNamed(name, names) ? [[name, value]] : [])),
  );
}

export function secretValues(env: NodeJS.ProcessEnv, names: Names): string[] {
  return Object.entries(pick(env, names))
    .filter(([name, value]) => SECRET_NAME.test(name) && value.trim().length >= 8)
    .map(([, value]) => value.trim());
}

/** Also drops a variable that holds one of those secrets under another name. */
function without(variables: Variables, env: NodeJS.ProcessEnv, names: Names): Variables {
  const secrets = secretValues(env, names);
  return Object.fromEntries(
    Object.entries(variables).filter(
      ([name, value]) => !isNamed(name, names) && !secrets.some((secret) => value.includes(secret)),
    ),
  );
}

export function agentEnvironment(env: NodeJS.ProcessEnv, names: Names): Variables {
  return { ...without(pick(env, [...COMMON, ...COMMON_PATHS, ...names]), env, FORBIDDEN), NO_COLOR: "1" };
}

/** `CI` keeps test runners out of watch mode. */
export function shellEnvironment(env: NodeJS.ProcessEnv, names: Names): Variables {
  return { CI: "true", ...without(agentEnvironment(env, names), env, MODEL_CREDENTIALS) };
}
