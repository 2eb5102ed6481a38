import { readFile } from "node:fs/promises";
import { pick, secretValues } from "./environment.ts";
import { COMMON, CREDENTIAL_FILES, FORBIDDEN, MODEL_CREDENTIALS, type Names, SECRET_NAME } from "./variables.ts";

/** A test database's password is often a plain word, such as `postgres`, which must stay readable in paths and logs. */
const SHORTEST_PROJECT_SECRET = 16;
const URL_PASSWORD = /:\/\/[^\s/:@]*:([^\s/@]+)@/;
const FIELD = /(\w+)"?\s*[:=]\s*"?([^"\r\n]+)/g;

/** Every credential that this process could hand on, or was given. `named` is `run.env`. */
export async function knownSecrets(env: NodeJS.ProcessEnv, named: Names): Promise<string[]> {
  const passwords = (names: Names) =>
    Object.values(pick(env, names)).flatMap((value) => URL_PASSWORD.exec(value)?.[1] ?? []);
  const files = await Promise.all(
    Object.values(pick(env, CREDENTIAL_FILES)).map((path) => readFile(path, "utf8").catch(() => "")),
  );
  return [
    ...secretValues(env, [...MODEL_CREDENTIALS, ...FORBIDDEN]),
    ...passwords([...COMMON, ...MODEL_CREDENTIALS]),
    ...files.flatMap(secretsInFile),
    ...[...secretValues(env, named), ...passwords(named)].filter(({ length }) => length >= SHORTEST_PROJECT_SECRET),
  ];
}

/** Reads JSON, INI, or a bare token. A private key is taken line by line, since it is printed in many layouts. */
function secretsInFile(text: string): string[] {
  if (/^[\w.-]+$/.test(text.trim())) return [text];
  return [...text.matchAll(FIELD)]
    .flatMap(([, name = "", value = ""]) => (SECRET_NAME.test(name) ? value.split("\\n") : []))
    .filter((value) => !value.startsWith("-----"));
}
