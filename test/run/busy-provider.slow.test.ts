import { describe, expect, it, onTestFinished, vi } from "vitest";
import { Throttle } from "../../src/run/agents/throttle.ts";
import { HONEST_PAIR, honestTeam, project, writesCode, writesTest } from "./project.ts";

const LONG_WAIT = '{"status":"busy","retry_after_seconds":3000}';
const busy = (when) => ({ when, status: "busy", notes: "529 Overloaded", usage: { tokens: 10 } });

/** A clock that jumps over each pause. `onPause` gets the time since the start. */
function fakeClock(onPause = (_seconds) => {}) {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"], shouldAdvanceTime: true });
  const began = performance.now();
  const { sleep } = Throttle.prototype;
  const spy = vi.spyOn(Throttle.prototype, "sleep").mockImplementation(function (signal) {
    const slept = sleep.call(this, signal);
    if (onPause((performance.now() - began) / 1000) !== "hold") vi.advanceTimersByTime(Math.ceil(this.waitMs));
    return slept;
  });
  onTestFinished(() => {
    spy.mockRestore();
    vi.useRealTimers();
  });
}

describe("a busy provider", () => {
  it("is waited for through ten minutes of overload, with no try used and no edit lost", async () => {
    const { start, calls, rescript } = project([
      writesTest("a"),
      { ...writesCode("a"), ...busy({ wave: "I", call: 1 }) },
      busy({ wave: "I" }),
    ]);
    fakeClock((seconds) => void (seconds >= 600 && rescript([])));
    const run = await start();
    expect(run).toMatchObject({ status: "completed", changed: ["src/a.js", "test/a.test.js"], remarks: [] });
    expect(run.spent.total.seconds).toBeGreaterThan(600);
    const turns = calls({ wave: "I" });
    expect(turns.length).toBeGreaterThanOrEqual(10);
    expect(run.spent.roles.implementer.tokens).toBe((turns.length - 1) * 10 + 1000);
    expect(run.spent.roles.implementer.seconds).toBeLessThan(90);
    expect(new Set(turns.map(({ role, attempt }) => `${role} ${attempt}`))).toEqual(new Set(["implementer 1"]));
    expect(turns.map(({ prompt }) => prompt.includes("provider was busy")).slice(0, 2)).toEqual([false, true]);
  });

  it("stops the run when its time is spent, and a resume goes on with the edits", async () => {
    const script = [writesTest("a"), { ...writesCode("a"), ...busy({ wave: "I" }) }];
    const { start, rescript } = project(script, { run: { budget: { max_wall_seconds: 150 } } });
    fakeClock();
    const stopped = await start();
    expect(stopped.status).toBe("budget_exhausted");
    expect(stopped.reason).toMatch(/150 seconds is spent\. The model provider was busy.*\n529 Overloaded/);
    rescript([]);
    expect(await stopped.resume()).toMatchObject({ status: "completed", changed: ["src/a.js", "test/a.test.js"] });
  });

  it("is not waited for once the run is cancelled", async () => {
    const { start, calls } = project([{ ...writesTest("a"), print: LONG_WAIT }]);
    const cancel = new AbortController();
    fakeClock(() => {
      setImmediate(() => cancel.abort());
      return "hold";
    });
    const run = await start("pair", { signal: cancel.signal });
    expect([run.status, calls().length, Object.keys(run.drafts).length]).toEqual(["cancelled", 1, 1]);
  });

  it("is not waited for once another agent has stopped the run", async () => {
    const { start, calls } = project([
      { when: { title: "test a" }, print: LONG_WAIT, afterCalls: 3 },
      { when: { title: "test b" }, status: "blocked", afterCalls: 3, sleep: 1500 },
      ...honestTeam("a", "b"),
    ]);
    expect((await start("team")).status).toBe("blocked");
    expect(calls({ title: "test a" })).toHaveLength(1);
  });

  it("shows in the log, with the wave and the spend", async () => {
    const { cli } = project([busy({ wave: "I", call: 1 }), ...HONEST_PAIR]);
    const { stderr, exitCode } = await cli(["--title", "Add a", "--recipe", "pair", "--yes"]);
    expect(exitCode, stderr).toBe(0);
    expect(stderr).toContain("status Wave T; at work: tester; spent: 0 tokens, $0.00");
    expect(stderr).toContain("The model provider is busy, so the implementer waits 5 s. 529 Overloaded");
    expect(stderr).toContain("status Wave I; waiting for the provider: implementer; spent: 1,010 tokens, $0.01");
    expect(stderr).not.toContain("not ok");
  });
});
