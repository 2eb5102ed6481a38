import { readFileSync } from "node:fs";
import { apiRoot } from "../github/connect.ts";
import { type AppCredentials, appCredentials } from "../github/credentials.ts";
import { InputError } from "../text/input-error.ts";

export const WEBHOOK_PATH = "/api/github/webhooks";
export const ENV_FILE = ".env";

const LOG_LEVELS = ["trace", "debug", "info", "warn", "error", "fatal"] as const;

export interface Settings extends AppCredentials {
  readonly secret: string;
  readonly baseUrl: string;
  readonly redisUrl?: string | undefined;
  readonly host: string;
  readonly port: number;
  readonly logLevel: (typeof LOG_LEVELS)[number];
}

/**
 * Reads and checks Probot's environment variables. If some are missing, Probot's own start-up would use the webhook
 * secret `development`, or open a tunnel to smee.io.
 */
export function settingsFrom(env: NodeJS.ProcessEnv): Settings {
  // A secret that came from a file may end in a line break. The one entered on GitHub never does.
  const secret = (env.WEBHOOK_SECRET ?? "").replace(/[\r\n]+$/, "");
  if (secret.trim() === "") {
    throw new InputError(
      "WEBHOOK_SECRET is not set. Without it anyone could send events; set it to the App's webhook secret.",
    );
  }
  const port = Number(env.PORT || 3000);
  if (!Number.isInteger(port) || port < 1 || port > 65_535)
    throw new InputError("PORT must be a number from 1 to 65535.");
  const logLevel = LOG_LEVELS.find((level) => level === (env.LOG_LEVEL || "info").toLowerCase());
  if (!logLevel) throw new InputError(`LOG_LEVEL must be one of ${LOG_LEVELS.join(", ")}.`);
  const redisUrl = env.REDIS_URL?.trim() || undefined;
  if (redisUrl && !(/^rediss?:\/\//.test(redisUrl) && URL.canParse(redisUrl))) {
    throw new InputError("REDIS_URL must be an address such as redis://HOST:6379, or rediss:// for TLS.");
  }
  return {
    ...appCredentials(["APP_ID", env.APP_ID], privateKeyFrom(env)),
    secret,
    baseUrl: apiUrlFrom(env),
    redisUrl,
    host: env.HOST || "localhost",
    port,
    logLevel,
  };
}

export function apiUrlFrom(env: NodeJS.ProcessEnv): string {
  const baseUrl = apiRoot(env.GITHUB_API_URL || (env.GHE_HOST && `https://${env.GHE_HOST}/api/v3`));
  if (!/^https?:\/\/(?!https?:)/i.test(baseUrl) || !URL.canParse(baseUrl)) {
    throw new InputError("GITHUB_API_URL must be an address such as https://HOST/api/v3, and GHE_HOST just the host.");
  }
  return baseUrl;
}

/** Returns a pair: what an error message should call the key's setting, and the key's text. */
function privateKeyFrom({ PRIVATE_KEY, PRIVATE_KEY_PATH }: NodeJS.ProcessEnv): [string, string | undefined] {
  if (PRIVATE_KEY || !PRIVATE_KEY_PATH) return ["PRIVATE_KEY", PRIVATE_KEY];
  try {
    return ["The file at PRIVATE_KEY_PATH", readFileSync(PRIVATE_KEY_PATH, "utf8")];
  } catch {
    throw new InputError(`PRIVATE_KEY_PATH names ${PRIVATE_KEY_PATH}, which cannot be read.`);
  }
}
