import { StringDecoder } from "node:string_decoder";
import { createParser } from "eventsource-parser";
import type { Charge } from "../agents/executor.ts";
import type { ModelRequest } from "./admit.ts";
import { asList, asObject, type Json, objectsIn, type UsageReport } from "./apis/model-api.ts";
import { chargeFor, readCounts } from "./prices.ts";

const BYTES_PER_TOKEN = 4;
/** An image is billed by its pixels, at about this much for a large one, and not by the length of its base64. */
const TOKENS_PER_IMAGE = 1600;
const ENCODED_IMAGE = /(?<=;base64,|"data":")[\w+/=]+/g;
/** Where the three APIs put what the model wrote. */
const OUTPUT_KEYS = ["text", "thinking", "partial_json", "delta", "content", "reasoning_content", "arguments", "args"];

/** Reads one reply as it passes, and says what the request cost. */
export class Meter {
  readonly #request: ModelRequest;
  readonly #decoder = new StringDecoder();
  readonly #events = createParser({
    onEvent: ({ data }) => {
      this.#wholeReply = undefined;
      this.#read(data);
    },
  });
  /** The text so far, until it turns out to be a stream of events. */
  #wholeReply: string | undefined = "";
  #report: UsageReport = {};
  #outputBytes = 0;
  #hasFailed = false;

  constructor(request: ModelRequest) {
    this.#request = request;
  }

  add(chunk: Buffer): void {
    const text = this.#decoder.write(chunk);
    if (this.#wholeReply !== undefined) this.#wholeReply += text;
    this.#events.feed(text);
  }

  /** Call it once the reply has ended or was cut off. A count that the provider did not give is estimated. */
  charge(): Charge {
    this.#events.feed("\n\n");
    if (this.#wholeReply) this.#read(this.#wholeReply);
    const { endpoint, model, body } = this.#request;
    const { reply, isFinal } = this.#report;
    const reported = reply && readCounts(endpoint.usageFormat, reply);
    const { input_tokens = 0, output_tokens = 0 } = reported?.usage ?? {};
    // Providers also turn a request down inside a stream, as when they are overloaded, and do not bill it.
    if (this.#hasFailed && this.#outputBytes === 0 && input_tokens + output_tokens === 0)
      return { tokens: 0, cost_usd: 0 };
    const estimatedOutput = Math.max(output_tokens, Math.ceil(this.#outputBytes / BYTES_PER_TOKEN));
    const counts = {
      ...reported?.usage,
      input_tokens: input_tokens || estimateInput(body),
      output_tokens: (isFinal && output_tokens) || estimatedOutput,
    };
    return chargeFor(counts, reported?.model ? [reported.model, model] : [model], reply?.service_tier);
  }

  #read(text: string): void {
    let events: Json[];
    try {
      events = asList(JSON.parse(text)).map(asObject);
    } catch {
      if (text !== "[DONE]") this.#outputBytes += Buffer.byteLength(text);
      return;
    }
    for (const event of events) {
      this.#report = this.#request.endpoint.readEvent(event, this.#report);
      this.#hasFailed ||= event.type === "error" || Boolean(event.error ?? asObject(event.response).error);
      this.#outputBytes += outputBytes(event);
    }
  }
}

function estimateInput(body: string): number {
  const text = body.replace(ENCODED_IMAGE, ({ length }) =>
    " ".repeat(Math.min(length, TOKENS_PER_IMAGE * BYTES_PER_TOKEN)),
  );
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
}

function outputBytes(event: Json): number {
  return objectsIn(event, ["tools", "instructions", "args"])
    .flatMap((part) => OUTPUT_KEYS.map((key) => (key === "args" ? JSON.stringify(part.args) : part[key])))
    .reduce<number>((bytes, value) => bytes + (typeof value === "string" ? Buffer.byteLength(value) : 0), 0);
}
