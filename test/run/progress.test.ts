import { afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { liveProgress, plainProgress, statusLine } from "../../src/run/progress.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function screen() {
  const written = [];
  return { written, stream: { write: (text) => written.push(text), isTTY: true, columns: 200, rows: 40 } };
}

describe("a run's progress", () => {
  it("names the wave, the agents, the wait and the spend", () => {
    const agent = (role, isWaiting) => ({ role, isWaiting, isInWave: true });
    const state = {
      waves: [
        { id: "T", status: "completed" },
        { id: "I", status: "pending" },
      ],
      spent: { total: { tokens: 1200, cost_usd: 0.5, seconds: 9 } },
    };
    const agents = new Set([agent("implementer", false), agent("implementer", false), agent("fixer", true)]);
    expect(statusLine({ state, agents })).toBe(
      "Wave I; at work: 2 × implementer; waiting for the provider: fixer; spent: 1,200 tokens, $0.50",
    );
    expect(statusLine({ state, agents: new Set() })).toBe("spent: 1,200 tokens, $0.50");
  });

  it("is logged when it changes, and every minute of a long turn", () => {
    const { stream, written } = screen();
    const progress = plainProgress(stream);
    const end = progress.begin("I implementer: Add a");
    progress.status("Wave I");
    progress.status("Wave I");
    vi.advanceTimersByTime(61_000);
    end("done");
    vi.advanceTimersByTime(600_000);
    expect(written).toEqual([
      "  start  I implementer: Add a\n",
      "  status Wave I\n",
      "  status Wave I\n",
      "  still  I implementer: Add a (60 s)\n",
      "  done   I implementer: Add a (61 s)\n",
    ]);
  });

  it("logs the spend of a turn at work once a minute, and not at each request", () => {
    const { stream, written } = screen();
    const progress = plainProgress(stream);
    progress.begin("I implementer: Add a");
    for (const tokens of [120, 240]) progress.spend(`spent: ${tokens} tokens`);
    vi.advanceTimersByTime(61_000);
    expect(written.filter((line) => line.includes("status"))).toEqual(["  status spent: 240 tokens\n"]);
  });

  it("keeps agents' text from becoming a command in the Actions log", () => {
    const { stream, written } = screen();
    const progress = plainProgress(stream);
    const text = "::error::a\n::stop-commands::b\r##[group]c\u001b[2J";
    progress.note(text);
    progress.status(text);
    const end = progress.begin(text);
    vi.advanceTimersByTime(60_000);
    end(text);
    expect(written).toHaveLength(6);
    for (const line of written) expect(line.slice(0, -1)).not.toMatch(/^\s*::|##\[|\p{Cc}/u);
  });

  it("stands below the activities in a terminal", () => {
    const { stream, written } = screen();
    const progress = liveProgress(stream);
    const end = progress.begin("I implementer: Add a");
    progress.status("Wave I; spent: 0 tokens");
    expect(written.join("")).toMatch(/Add a[\s\S]*Wave I; spent: 0 tokens/);
    end("done");
  });
});
