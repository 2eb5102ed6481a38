import type { Fault } from "../executor.ts";

/** Agent CLIs pass a provider's refusal on as text. The first match wins. */
const SIGNS: readonly (readonly [Fault, RegExp])[] = [
  ["overflow", /prompt.is.too.long|prompt_too_long|input is too long|context.(window|length)/i],
  ["limit", /\b429\b|rate.limit|(usage|session|weekly|your) limit|quota|credit balance|billing/i],
  ["credentials", /\b40[134]\b|unauthori[sz]ed|authenticat|api.key|credentials/i],
  ["credentials", /model_not_found|selected model|model \S+ does not exist/i],
];

export function providerFault(message: string): Fault {
  // An address may hold any number, such as a port.
  const words = message.replace(/https?:\/\/\S+/g, "");
  return SIGNS.find(([, sign]) => sign.test(words))?.[0] ?? "crash";
}
