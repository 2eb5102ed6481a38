import { randomBytes } from "node:crypto";
import { InputError } from "../../text/input-error.ts";
import { secretValues } from "../agents/environment.ts";
import { CREDENTIAL_FILES, MODEL_CREDENTIALS } from "../agents/runners/index.ts";
import type { ModelApiName } from "../agents/runners/runner.ts";
import { matchesName, SECRET_NAME, type Variables } from "../agents/variables.ts";
import { MODEL_APIS } from "./apis/index.ts";
import type { ModelApi } from "./apis/model-api.ts";

export const PROXY_HOST = "127.0.0.1";
/** A shorter value may be a plain word, which other variables hold by chance. */
const SHORTEST_SECRET = 8;
const HEADER_LINE = /^([\w-]+)\s*:\s*([\t -~]*)$/;

/** The way to one API for one turn. */
export interface Route {
  readonly api: ModelApi;
  /** The provider's, or that of the user's gateway. */
  readonly baseUrl: URL;
  readonly headers: Variables;
  /** `key` is undefined for a gateway that needs none. */
  readonly keys: readonly { variable: string; placeholder: string; key: string | undefined }[];
}

/** A route for each API for which the user has set a key or a base URL. @throws InputError */
export function routesFor(names: readonly ModelApiName[], env: Variables): Route[] {
  return names.flatMap((name) => {
    const api = MODEL_APIS[name];
    const given = api.keyVariables.filter((variable) => env[variable]?.trim());
    if (given.length === 0 && !env[api.baseUrlVariable]?.trim()) return [];
    const keys = (given.length > 0 ? given : [api.keyVariables[0]]).map((variable) => ({
      variable,
      placeholder: `swarmgate-placeholder-${randomBytes(24).toString("hex")}`,
      key: readKey(variable, env),
    }));
    return { api, baseUrl: readBaseUrl(api, env), headers: readHeaders(api, env), keys };
  });
}

function readKey(variable: string, env: Variables): string | undefined {
  const key = env[variable]?.trim() || undefined;
  if (key === undefined || /^[ -~]+$/.test(key)) return key;
  throw new InputError(`${variable} holds a line break or another character that no key has. Copy the key again.`);
}

function readBaseUrl({ baseUrlVariable, defaultBaseUrl }: ModelApi, env: Variables): URL {
  const text = env[baseUrlVariable]?.trim() || defaultBaseUrl;
  if (/^https?:\/\//i.test(text) && URL.canParse(text)) return new URL(text);
  throw new InputError(`${baseUrlVariable} is not a URL such as ${defaultBaseUrl}. Correct it, or unset it.`);
}

function readHeaders({ customHeaders: { variable, separator } }: ModelApi, env: Variables): Variables {
  const lines = (env[variable] ?? "").split(separator).filter((line) => line.trim());
  return Object.fromEntries(
    lines.map((line) => {
      const [, name, value = ""] = HEADER_LINE.exec(line.trim()) ?? [];
      if (name === undefined) throw new InputError(`${variable} has an entry that is not \`Name: value\`. Correct it.`);
      return [name.toLowerCase(), value];
    }),
  );
}

/** What the agent must not learn of a route. */
export function routeSecrets({ keys, headers, baseUrl }: Route): string[] {
  const inHeaders = Object.entries(headers)
    .filter(([name]) => SECRET_NAME.test(name) || /auth|cookie/.test(name))
    .map(([, value]) => value.replace(/^(Bearer|Basic) +/i, ""));
  return [...keys.flatMap(({ key }) => key ?? []), ...inHeaders, baseUrl.password].filter(
    ({ length }) => length >= SHORTEST_SECRET,
  );
}

/**
 * The environment of an agent behind the proxy. It has no model credential of any provider, under any name.
 * @param userEnv the user's whole environment, which may have keys that `env` holds only under another name.
 */
export function proxiedEnvironment(
  env: Variables,
  userEnv: NodeJS.ProcessEnv,
  routes: readonly Route[],
  port: number,
): Variables {
  const secrets = [...routes.flatMap(routeSecrets), ...secretValues(userEnv, MODEL_CREDENTIALS)];
  const isCredential = (name: string): boolean =>
    matchesName(name, [...CREDENTIAL_FILES, "AWS_CONTAINER_*"]) ||
    routes.some(({ api }) => matchesName(name, [api.customHeaders.variable])) ||
    (matchesName(name, MODEL_CREDENTIALS) && SECRET_NAME.test(name));
  const kept = Object.entries(env).filter(
    ([name, value]) => !isCredential(name) && !secrets.some((secret) => value.includes(secret)),
  );
  const swapped = routes.flatMap(({ api, keys }) => [
    [api.baseUrlVariable, `http://${PROXY_HOST}:${port}${api.basePath}`],
    ...keys.map(({ variable, placeholder }) => [variable, placeholder]),
  ]);
  // An outer proxy could not reach this machine's loopback. Programs differ in which spelling they read.
  const direct = ["NO_PROXY", "no_proxy"].map((name) => {
    const hosts = env[name] ?? env.NO_PROXY ?? env.no_proxy;
    return [name, hosts === "*" ? hosts : [hosts ?? [], PROXY_HOST].flat().join(",")];
  });
  return Object.fromEntries([...kept, ...swapped, ...direct]);
}
