import { createParser } from "eventsource-parser";
import type { Charge } from "../agents/executor.ts";
import type { ModelRequest } from "./admit.ts";
import { asList, asObject, type Json, objectsIn, type UsageReport } from "./apis/model-api.ts";
import { chargeFor, readCounts } from "./prices.ts";

const BYTES_PER_TOKEN = 4;
/** A model may reason without showing it. A reply that is cut off before its last count is charged for its time. */
const HIDDEN_TOKENS_PER_SECOND = 50;
/** An image is billed by its pixels, at about this much for a large one, and not by the length of its base64. */
const TOKENS_PER_IMAGE = 1600;
const ENCODED_IMAGE = /(?<=;base64,|"data":")[\w+/=]+/g;
/** Where the three APIs put what the model wrote. Gemini's `args`, an object, is counted apart. */
const OUTPUT_KEYS = ["text", "thinking", "partial_json", "delta", "content", "reasoning_content", "arguments"];

/** As much of the provider's reply as came. */
interface ReceivedReply {
  readonly text: string;
  /** How long after the request it was cut off. Zero if it came to its end. */
  readonly cutOffAfterSeconds: number;
}

/** What a request cost. A count that the provider did not give is estimated. */
export function meter({ endpoint, model, body }: ModelRequest, { text, cutOffAfterSeconds }: ReceivedReply): Charge {
  const events = eventsIn(text);
  const { reply, isFinal } = events.reduce<UsageReport>((known, event) => endpoint.readEvent(event, known), {});
  const reported = reply && readCounts(endpoint.usageFormat, reply);
  const { input_tokens = 0, output_tokens = 0 } = reported?.usage ?? {};
  // Providers also turn a request down inside a stream, as when they are overloaded, and do not bill it.
  if (input_tokens + output_tokens === 0 && events.some(isError) && estimateOutput(events) === 0)
    return { tokens: 0, cost_usd: 0 };
  const counts = {
    ...reported?.usage,
    input_tokens: input_tokens || estimateInput(body),
    output_tokens:
      (isFinal && output_tokens) ||
      Math.max(output_tokens, estimateOutput(events), Math.ceil(cutOffAfterSeconds * HIDDEN_TOKENS_PER_SECOND)),
  };
  return chargeFor(counts, reported?.model ? [reported.model, model] : [model], reply?.service_tier);
}

/** The events of a stream, or the whole reply as one. What is not JSON counts as the model's text. */
function eventsIn(reply: string): Json[] {
  const streamed: string[] = [];
  createParser({ onEvent: ({ data }) => streamed.push(data) }).feed(`${reply}\n\n`);
  return (streamed.length > 0 ? streamed : [reply]).flatMap((text) => {
    try {
      return asList(JSON.parse(text)).map(asObject);
    } catch {
      return text === "[DONE]" ? [] : [{ text }];
    }
  });
}

const isError = ({ type, error, response }: Json): boolean =>
  type === "error" || Boolean(error ?? asObject(response).error);

const estimate = (text: string): number => Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);

function estimateInput(body: string): number {
  return estimate(body.replace(ENCODED_IMAGE, (image) => image.slice(0, TOKENS_PER_IMAGE * BYTES_PER_TOKEN)));
}

function estimateOutput(events: readonly Json[]): number {
  // OpenAI's events repeat the request's tools and instructions.
  const values = objectsIn(events, ["tools", "instructions", "args"]).flatMap((part) => [
    ...OUTPUT_KEYS.map((key) => part[key]),
    JSON.stringify(part.args),
  ]);
  return estimate(values.filter((value) => typeof value === "string").join(""));
}
