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
