import { afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { command } from "../../../src/run/agents/runners/command.ts";
import { EXIT_GRACE_MS, watchAnswer } from "../../../src/run/agents/watch-answer.ts";
import { TASK } from "./workspace.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

describe("a `command` program that does not exit", () => {
  it.each([
    [['{"status":"success"}\n', "\r\n"], true],
    [['thinking\n{"status":', '"blocked","notes":"Which?"}'], true],
    [['{"status":"busy"}\n'], true],
    [['{"status":"partial"}\n', "still working\n"], false],
    [['{"status":"partial"}\n{"status":"succ'], false],
    [['{"step":1,"status":"success"}\n'], false],
    [["thinking\n"], false],
  ])("after printing %j is ended: %s", async (chunks, isEnded) => {
    const { readLine } = await command.prepareTurn({ turn: { task: TASK }, model: null });
    const end = vi.fn();
    const watch = watchAnswer(readLine, 1000, end);
    for (const chunk of chunks) watch.add(chunk);
    vi.advanceTimersByTime(EXIT_GRACE_MS - 1);
    expect(end).not.toHaveBeenCalled();
    vi.runAllTimers();
    expect(end).toHaveBeenCalledTimes(Number(isEnded));
  });
});
