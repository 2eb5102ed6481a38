import * as z from "zod";
import type { AgentReply, TurnErrorKind } from "../../executor.ts";
import type { ProcessResult } from "../../run-process.ts";
import { classifyProviderError, describeCrash, describeNonJson, parseObject, reportedAmount, tail } from "../output.ts";

const outcomeSchema = z.object({
  /** The agent's last message, whole, so that a secret which arrived in two chunks is redacted too. */
  text: z.string(),
  cost_usd: reportedAmount,
  /** Absent if the agent did not end its turn. */
  stopReason: z.string().optional(),
  error: z.string().optional(),
  /** The agent is not signed in, or does not fit the config, so no retry can help. */
  isSetupError: z.boolean().optional(),
});

/** How a session ended. */
export type Outcome = z.output<typeof outcomeSchema>;

/** How many opening braces to try, so that a long message of code cannot take long. */
const MAX_STARTS = 50;

/** The protocol has no structured output, so the answer may come after prose, or in a code fence. */
export function findAnswer(text: string): Record<string, unknown> | undefined {
  const end = text.lastIndexOf("}") + 1;
  // A brace after a key opens a part of an object, and never the answer.
  for (const { index } of [...text.matchAll(/(?<!": ?)\{/g)].slice(0, MAX_STARTS)) {
    const object = parseObject(text.slice(index, end));
    if (object) return "status" in object ? object : undefined;
  }
  return undefined;
}

/** Wordings that only these CLIs pass on, some without the HTTP status. They are tried before the common ones. */
const OWN_WORDINGS: readonly (readonly [TurnErrorKind, RegExp])[] = [
  ["overflow", /input token count.{0,20} exceeds|prompt as too long/i],
  ["credentials", /is not found for API version|Internal error: model: /i],
  // Google speaks of quota and billing even for a limit that lifts within the minute.
  ["limit", /per.?day/i],
  ["busy", /retry in [\d.]+m?s|(Last error: |"code": ?)5(0[0234]|29)\b/i],
  ["busy", /internal server error|server had an error|service unavailable|bad gateway/i],
];

function classify(error: string): TurnErrorKind {
  return OWN_WORDINGS.find(([, pattern]) => pattern.test(error))?.[0] ?? classifyProviderError(error);
}

export function readOutcome(name: string, result: ProcessResult): AgentReply {
  const outcome = outcomeSchema.safeParse(parseObject(result.stdout)).data;
  // The protocol reports no tokens that were spent. The model proxy counts them.
  const usage = { tokens: 0, cost_usd: outcome?.cost_usd ?? 0 };
  if (outcome?.error !== undefined) {
    const fault = outcome.isSetupError ? "credentials" : classify(outcome.error);
    return { usage, fault, message: `${name}: ${tail(outcome.error)}` };
  }
  if (outcome?.stopReason === undefined) {
    return { usage, fault: "crash", message: describeCrash(name, { ...result, stdout: outcome?.text ?? "" }) };
  }
  const { stopReason, text } = outcome;
  const answer = findAnswer(text);
  if (answer) return { usage, answer };
  if (stopReason === "end_turn") return { usage, fault: "format", message: describeNonJson(text) };
  const message = `${name} stopped without an answer (${stopReason}). ${tail(text)}`.trim();
  return { usage, fault: stopReason === "max_tokens" ? "overflow" : "crash", message };
}
