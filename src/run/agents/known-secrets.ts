import { readFile } from "node:fs/promises";
import { secretValues } from "./environment.ts";
import { CREDENTIAL_FILES, MODEL_CREDENTIALS } from "./runners/index.ts";
import { COMMON_VARIABLES, FORBIDDEN_VARIABLES, pickVariables, SECRET_NAME, type VariableNames } from "./variables.ts";

/** A test database's password is often a plain word, such as `postgres`, which must stay readable in paths and logs. */
const SHORTEST_PROJECT_SECRET = 16;
const URL_PASSWORD = /:\/\/[^\s/:@]*:([^\s/@]+)@/;
const FIELD = /(\w+)"?\s*[:=]\s*"?([^"\r\n]+)/g;

/**
 * The secret values to redact from all output: each credential that this process was given or could pass on.
 * @param runEnv the names in the config's `run.env` and `run.agent_env`.
 */
export async function knownSecrets(env: NodeJS.ProcessEnv, runEnv: VariableNames): Promise<string[]> {
  const passwords = (names: VariableNames) =>
    Object.values(pickVariables(env, names)).flatMap((value) => URL_PASSWORD.exec(value)?.[1] ?? []);
  const files = await Promise.all(
    Object.values(pickVariables(env, CREDENTIAL_FILES)).map((path) => readFile(path, "utf8").catch(() => "")),
  );
  return [
    ...secretValues(env, [...MODEL_CREDENTIALS, ...FORBIDDEN_VARIABLES]),
    ...passwords([...COMMON_VARIABLES, ...MODEL_CREDENTIALS]),
    ...files.flatMap(secretsInFile),
    ...[...secretValues(env, runEnv), ...passwords(runEnv)].filter(({ length }) => length >= SHORTEST_PROJECT_SECRET),
  ];
}

/** Reads JSON, INI, or a bare token. Each line of a private key counts alone, since tools wrap a key in many ways. */
function secretsInFile(text: string): string[] {
  if (/^[\w.-]+$/.test(text.trim())) return [text];
  return [...text.matchAll(FIELD)]
    .flatMap(([, name = "", value = ""]) => (SECRET_NAME.test(name) ? value.split("\\n") : []))
    .filter((value) => !value.startsWith("-----"));
}
