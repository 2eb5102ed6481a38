import { afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { classifyProviderError } from "../../../src/run/agents/runners/output.ts";
import { Throttle } from "../../../src/run/agents/throttle.ts";

const BUSY = { fault: "busy", message: "Overloaded" };

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** Starts as many agents as the throttle allows, up to eight. Returns, for each, the function that gives its reply. */
function fill(throttle) {
  const agents = [];
  while (throttle.waitMs === 0 && agents.length < 8) {
    let end;
    const ended = throttle.track(() => new Promise((resolve) => (end = resolve)));
    agents.push((reply) => {
      end(reply);
      return ended;
    });
  }
  return agents;
}

describe("a throttle", () => {
  it("pauses twice as long each time, up to two minutes, and starts afresh after an answer", async () => {
    const throttle = new Throttle();
    const pauses = [];
    for (const reply of [...Array(7).fill(BUSY), { answer: {} }, BUSY]) {
      await throttle.track(async () => reply);
      pauses.push(throttle.waitMs / 1000);
      vi.advanceTimersByTime(throttle.waitMs);
    }
    expect(pauses).toEqual([5, 10, 20, 40, 80, 120, 120, 0, 5]);
  });

  it("halves the agents at work once for each overload, and lets them back by the minute and by the answer", async () => {
    const throttle = new Throttle();
    for (const end of fill(throttle)) await end(BUSY);
    expect(throttle.waitMs).toBe(5000);
    vi.advanceTimersByTime(5000);
    const second = fill(throttle);
    expect(second).toHaveLength(4);
    for (const end of second) await end(BUSY);
    vi.advanceTimersByTime(10_000);
    const third = fill(throttle);
    expect(third).toHaveLength(2);
    vi.advanceTimersByTime(60_000);
    expect(fill(throttle)).toHaveLength(1);
    await third[0]({ answer: {} });
    expect(fill(throttle)).toHaveLength(2);
  });

  it.each([
    [1, 5],
    [300, 300],
    [1e12, 3600],
  ])("asked to pause for %d s, pauses for %d s", async (retryAfterSeconds, seconds) => {
    const throttle = new Throttle();
    await throttle.track(async () => ({ ...BUSY, retryAfterSeconds }));
    expect(throttle.waitMs).toBe(seconds * 1000);
  });
});

describe("a provider's error", () => {
  it.each([
    ["Selected model is at capacity. Please try a different model.", "busy"],
    ["Rate limit reached on requests per min (RPM). Add a payment method in your billing settings.", "busy"],
    ["Quota exceeded for aiplatform.googleapis.com/online_prediction_requests_per_minute", "busy"],
    ["429 api_error API Error: Quota exceeded for online_prediction_requests_per_base_model", "busy"],
    ["429 Rate limit exceeded for api_key: 1234", "busy"],
    ["Rate limit reached for gpt-5.5 on requests per day (RPD)", "limit"],
    ["unexpected status 402 Payment Required", "credit"],
    ["There's an issue with the selected model (x).", "credentials"],
    ["400 api_error A name may have 500 characters", "crash"],
    ["Could not connect to http://localhost:429/v1", "crash"],
  ])("%j is %s", (message, kind) => {
    expect(classifyProviderError(message)).toBe(kind);
  });
});
