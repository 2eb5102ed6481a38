import type { Login } from "../primitives.ts";
import type { GateConfig } from "./schema.ts";

/** Whether a list in the config names this account, in any case. */
export function isListed(login: Login, list: readonly string[]): boolean {
  return list.some((entry) => entry.toLowerCase() === login.toLowerCase());
}

export function isBot(login: Login): boolean {
  return login.endsWith("[bot]");
}

export function isPerson(login: Login | null, gate: GateConfig): login is Login {
  return login !== null && !isBot(login) && !isListed(login, gate.machine_users);
}
