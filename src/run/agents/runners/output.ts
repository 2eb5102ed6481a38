import * as z from "zod";
import type { TurnErrorKind } from "../executor.ts";
import type { ProcessResult } from "../run-process.ts";

const MAX_QUOTED_CHARACTERS = 2000;

/** Tokens or dollars, as an agent CLI reported them. A missing or invalid number counts as zero. */
export const reportedAmount = z.number().nonnegative().catch(0);

export function parseObject(text: string): Record<string, unknown> | undefined {
  if (!text.trimStart().startsWith("{")) return undefined;
  try {
    return z.record(z.string(), z.unknown()).parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

/** Reads output that has one JSON event on each line, and returns the events that fit the schema. */
export function parseEvents<T>(text: string, schema: z.ZodType<T>): T[] {
  return text.split("\n").flatMap((line) => {
    const { success, data } = schema.safeParse(parseObject(line));
    return success ? [data] : [];
  });
}

export function tail(text: string): string {
  return text.trim().slice(-MAX_QUOTED_CHARACTERS);
}

export function describeCrash(name: string, { exitCode, stdout, stderr }: ProcessResult): string {
  const how = exitCode === null ? "was ended by a signal" : `exited with code ${exitCode}`;
  return `${name} ${how}. ${tail(stderr) || tail(stdout)}`.trim();
}

/** A model behind a gateway may ignore the schema, and write its JSON as text or in a code fence. */
export function parseAnswer(text: string): { answer: unknown } | { fault: "format"; message: string } {
  const answer = parseObject(text.trim().replace(/^```(?:json)?|```$/g, ""));
  return answer ? { answer } : { fault: "format", message: describeNonJson(text) };
}

export function describeNonJson(text: string): string {
  return text.trim() === "" ? "The agent gave no answer." : `The agent's answer is not a JSON object: ${tail(text)}`;
}

/** Agent CLIs report a model provider's error only as text. The first pattern that matches decides. */
const PROVIDER_ERRORS: readonly (readonly [TurnErrorKind, RegExp])[] = [
  ["overflow", /prompt.is.too.long|prompt_too_long|input is too long|context.(window|length)/i],
  // One request that is larger than a whole minute's allowance never gets through, however long it waits.
  ["overflow", /request too large for .* per min/i],
  // These come before the patterns below because they also speak of a usage limit, a quota, billing or the model.
  ["busy", /not your usage limit|per.min|at capacity|overloaded|high (demand|load)/i],
  ["limit", /(usage|session|weekly|spend|your) limit|hit your .{0,30}limit|per.day|out of extra usage/i],
  ["credit", /credit balance|out of (usage )?credits|quota exceeded\.|(current |insufficient_)quota|billing/i],
  ["credit", /(^|status:? )402\b/i],
  ["busy", /\b429\b|rate.limit|too many requests|(^|status:? |API Error: )5(0[0234]|29)\b/i],
  ["limit", /quota/i],
  ["credentials", /\b40[134]\b|unauthori[sz]ed|authenticat|api.key|credentials/i],
  ["credentials", /model_not_found|selected model|model \S+ does not exist/i],
];

export const mentionsImage = (message: string): boolean => /\bimages?\b|request.too.large|\b413\b/i.test(message);

export function classifyProviderError(message: string): TurnErrorKind {
  // A URL may hold a number that looks like a status code, such as port 429.
  const withoutUrls = message.replace(/https?:\/\/\S+/g, "");
  return PROVIDER_ERRORS.find(([, pattern]) => pattern.test(withoutUrls))?.[0] ?? "crash";
}
