import { createPrivateKey } from "node:crypto";
import { InputError } from "../text/input-error.ts";

export interface AppCredentials {
  readonly appId: number;
  readonly privateKey: string;
}

type Setting = readonly [name: string, value: string | undefined];

/**
 * Checks an App's id and private key. Each comes with the name of its setting, for the error message. The key may be
 * PEM text, or that text in Base64.
 */
export function appCredentials([idName, id]: Setting, [keyName, key = ""]: Setting): AppCredentials {
  if (!/^[1-9]\d*$/.test(id?.trim() ?? "")) {
    throw new InputError(`${idName} must be the App ID, a number from the App's settings page.`);
  }
  const pem = key.includes("-----BEGIN") ? normalizePem(key) : Buffer.from(key, "base64").toString();
  try {
    return { appId: Number(id), privateKey: createPrivateKey(pem).export({ type: "pkcs8", format: "pem" }).toString() };
  } catch {
    throw new InputError(`${keyName} must hold the text of the App's .pem file, from its BEGIN line to its END line.`);
  }
}

/** Restores the PEM format. A key pasted into a setting may gain quotes or indentation, and its line breaks may become spaces or `\n`. */
function normalizePem(key: string): string {
  const [, label, body = ""] = /-----BEGIN ([A-Z ]+)-----([^-]*)-----END/.exec(key) ?? [];
  return `-----BEGIN ${label}-----\n${body.replace(/\\[rn]|\s/g, "")}\n-----END ${label}-----\n`;
}

/** Trims a token and checks that it is valid in an HTTP header. Node's own error for a bad header would print it. */
export function cleanToken(name: string, value: string): string {
  const token = value.trim();
  if (/[^!-~]/.test(token)) {
    throw new InputError(`${name} holds a space, a line break or another stray character. Set just the token.`);
  }
  return token;
}

export function environmentToken({ GITHUB_TOKEN = "" }: Readonly<Record<string, string | undefined>>): string {
  const token = cleanToken("GITHUB_TOKEN", GITHUB_TOKEN);
  if (token !== "") return token;
  throw new InputError(
    "GITHUB_TOKEN is not set, and is needed even for a public repository. Try GITHUB_TOKEN=$(gh auth token).",
  );
}
