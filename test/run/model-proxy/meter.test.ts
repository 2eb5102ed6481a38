import { describe, expect, it, vi } from "vitest";
import { events, provider, proxyFor, stream } from "./provider.ts";

// Each reply has 100 new input tokens, 50 from the cache, and 20 of output. Prices are for a million.
const cost = (input, cached, output) => expect.closeTo((100 * input + 50 * cached + 20 * output) / 1e6, 9);
const [SONNET, GPT, GEMINI] = [cost(3, 0.3, 15), cost(5, 0.5, 30), cost(1.25, 0.125, 10)];
const INPUT = { input_tokens: 100, cache_read_input_tokens: 50 };
const START = { type: "message_start", message: { usage: { ...INPUT, output_tokens: 1 } } };
const END = { type: "message_delta", usage: { input_tokens: null, output_tokens: 20 } };
const RESPONSE = { usage: { input_tokens: 150, input_tokens_details: { cached_tokens: 50 }, output_tokens: 20 } };
const CHAT = { usage: { prompt_tokens: 150, prompt_tokens_details: { cached_tokens: 50 }, completion_tokens: 20 } };
const counted = { promptTokenCount: 150, cachedContentTokenCount: 50, candidatesTokenCount: 15 };
const CANDIDATES = [
  { candidates: [{}], usageMetadata: counted },
  { candidates: [{ finishReason: "STOP" }], usageMetadata: { ...counted, thoughtsTokenCount: 5 } },
];

async function chargeOf(api, reply, body = {}) {
  const { env, requests } = await provider((response) => response.end(reply));
  const { call, charges, proxy } = await proxyFor(env);
  expect(await (await call(api, body)).text()).toBe(reply);
  await proxy.close();
  expect(charges).toHaveLength(1);
  return { ...charges[0], request: requests[0] };
}

describe("a whole reply", () => {
  it.each([
    ["anthropic", SONNET, events(START, END)],
    ["anthropic", SONNET, JSON.stringify({ usage: { ...INPUT, output_tokens: 20 } }, null, 2)],
    ["responses", GPT, events({ response: { usage: null } }, { response: RESPONSE })],
    ["responses", GPT, JSON.stringify(RESPONSE)],
    ["chat", GPT, `${events({ choices: [{ delta: { content: "a" } }] }, { choices: [], ...CHAT })}data: [DONE]\n\n`],
    ["chat", GPT, JSON.stringify({ choices: [{ message: {}, finish_reason: "stop" }], ...CHAT })],
    ["gemini", GEMINI, events(...CANDIDATES).replaceAll("\n", "\r\n")],
    ["gemini", GEMINI, JSON.stringify(CANDIDATES)],
  ])("is charged by its own counts: %s %#", async (api, cost_usd, reply) => {
    expect(await chargeOf(api, reply)).toMatchObject({ tokens: 120, cost_usd });
  });

  it("counts what is written to the cache, at its own price", async () => {
    const usage = { input_tokens: 100, cache_creation_input_tokens: 50, output_tokens: 20 };
    expect(await chargeOf("anthropic", JSON.stringify({ usage }))).toMatchObject({
      tokens: 170,
      cost_usd: cost(3, 3.75, 15),
    });
  });

  it("costs more in a priority tier", async () => {
    const { cost_usd } = await chargeOf("responses", JSON.stringify({ ...RESPONSE, service_tier: "priority" }));
    expect(cost_usd).toBeGreaterThan(0.002);
  });

  it("is priced as the model that answered, or else as the one asked for, by any API", async () => {
    expect((await chargeOf("chat", JSON.stringify({ ...CHAT, model: "gpt-5.5" }), { model: "best" })).cost_usd).toEqual(
      GPT,
    );
    const asked = { model: "anthropic/claude-sonnet-4-6" };
    expect((await chargeOf("chat", JSON.stringify({ ...CHAT, model: "node-7" }), asked)).cost_usd).toEqual(SONNET);
  });

  it("names a model that has no price", async () => {
    const charge = await chargeOf("chat", JSON.stringify(CHAT), { model: "house-model" });
    expect(charge).toMatchObject({ tokens: 120, cost_usd: 0, unpricedModel: "house-model" });
  });

  it("is asked for its usage, even if the agent asks for none", async () => {
    const { request } = await chargeOf("chat", "{}", { stream: true, stream_options: { include_usage: false } });
    expect(request.body.stream_options).toEqual({ include_usage: true });
  });

  it.each([undefined, { prompt_tokens: 0, completion_tokens: 0 }, { prompt_tokens: -5, completion_tokens: "x" }])(
    "is estimated if its usage is %j",
    async (usage) => {
      const reply = events({ choices: [{ delta: { content: "word".repeat(300) } }] }, { choices: [], usage });
      const { tokens, cost_usd, request } = await chargeOf("chat", reply, {
        messages: [{ content: "word".repeat(1000) }],
      });
      expect([tokens, cost_usd > 0]).toEqual([Math.ceil(request.raw.length / 4) + 300, true]);
    },
  );

  it("is not estimated by the length of an image's base64", async () => {
    const image_url = `data:image/png;base64,${"A".repeat(2_000_000)}`;
    const { tokens } = await chargeOf("responses", "{}", { input: [{ content: [{ image_url }] }] });
    expect(Math.round(tokens / 100)).toBe(16);
  });

  it("is free if it is only the provider's refusal", async () => {
    const reply = events({ type: "error", error: { type: "overloaded_error", message: "Overloaded" } });
    expect(await chargeOf("anthropic", reply)).toMatchObject({ tokens: 0, cost_usd: 0 });
  });
});

describe("a stream", () => {
  const text = "word".repeat(5000);
  describe.each(["agent", "provider", "turn's end"])("that is cut off by the %s", (cutter) => {
    it.each([
      ["anthropic", events(START, { type: "content_block_delta", delta: { text } })],
      ["responses", events({ type: "response.output_text.delta", delta: text })],
      ["chat", events({ choices: [{ delta: { content: text } }], ...CHAT })],
      ["gemini", events({ candidates: [{ content: { parts: [{ text }] } }], usageMetadata: counted })],
    ])("has reached the agent so far, and is charged: %s", async (api, start) => {
      let open;
      const { env } = await provider((response) => {
        open = stream(response);
        open.write(start);
      });
      const { call, charges, proxy } = await proxyFor(env);
      const reader = (await call(api)).body.getReader();
      for (let bytes = 0; bytes < start.length; ) bytes += (await reader.read()).value.length;
      await { agent: () => reader.cancel(), provider: () => void open.destroy(), "turn's end": () => proxy.close() }[
        cutter
      ]();
      await vi.waitUntil(() => charges.length === 1 && open.destroyed, { timeout: 10_000 });
      expect(charges[0].tokens).toBeGreaterThan(5000);
      expect(charges[0].tokens).toBeLessThanOrEqual(5100);
      if (cutter !== "agent") await expect(reader.read()).rejects.toThrow();
    });
  });

  it("is charged for the time in which the model may have reasoned unseen", async () => {
    const { env, requests } = await provider(() => {});
    const { call, charges, proxy } = await proxyFor(env);
    const reply = call("responses").catch(() => {});
    await vi.waitUntil(() => requests.length === 1, { timeout: 10_000 });
    const clock = vi.spyOn(performance, "now").mockReturnValue(performance.now() + 100_000);
    await proxy.close().finally(() => clock.mockRestore());
    await reply;
    expect(charges[0].tokens).toBeGreaterThan(5000);
  });
});

it("an agent that sends many requests at once passes its budget by only one", async () => {
  const { env, requests } = await provider();
  const { call, proxy } = await proxyFor(env, (charges) => (charges.length >= 3 ? "It is spent." : undefined));
  const replies = await Promise.all(Array.from({ length: 20 }, () => call("anthropic")));
  expect(replies.map(({ status }) => status).sort()).toEqual([...Array(3).fill(200), ...Array(17).fill(402)]);
  expect([requests.length, proxy.budgetStop.reason]).toEqual([3, "It is spent."]);
});
