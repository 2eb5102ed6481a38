import { beforeAll, describe, expect, it } from "vitest";
import { judge } from "../../../src/gate/judge.ts";
import { factsOf } from "../world/facts.ts";
import { expectedResult } from "./oracle.ts";
import { play, STEP_NAMES } from "./play.ts";

const HISTORIES = Number(process.env.GATE_HISTORIES ?? 10_000);

describe("random histories, judged after every step", () => {
  const wrongGreens = [];
  const wrongBlocks = [];
  const counts = new Map();
  const count = (name) => counts.set(name, (counts.get(name) ?? 0) + 1);
  const shortest = (histories) => histories.toSorted((a, b) => a.length - b.length).slice(0, 3);

  beforeAll(() => {
    for (let seed = 0; seed < HISTORIES; seed++) {
      let green = false;
      play(seed, (pr, step, complete, steps) => {
        green = judge(factsOf(pr)).state === "success";
        const { mayPass, mustPass, refusals } = expectedResult(pr);
        if (green && !mayPass) wrongGreens.push([...steps]);
        if (!green && mustPass && complete) wrongBlocks.push([...steps]);
        for (const name of ["verdicts", step, ...(mayPass ? [] : refusals)]) count(name);
        if (mayPass !== mustPass) count("left open");
        if (green) count(complete ? `green after: ${step}` : "green on incomplete facts");
      });
      if (green) count("ended green");
    }
  });

  it("are never green against the rules", () => {
    expect(shortest(wrongGreens), `${wrongGreens.length} wrong greens`).toEqual([]);
  });

  it("are never blocked against the rules when the facts are complete", () => {
    expect(shortest(wrongBlocks), `${wrongBlocks.length} wrong blocks`).toEqual([]);
  });

  it("end green often, and blocked often", () => {
    expect(counts.get("ended green") / HISTORIES).toBeGreaterThan(0.25);
    expect(counts.get("ended green") / HISTORIES).toBeLessThan(0.75);
    expect(counts.get("green on incomplete facts")).toBeGreaterThan(1000);
  });

  it("leave the gate a choice in under one verdict in fifty", () => {
    expect(counts.get("left open") / counts.get("verdicts")).toBeLessThan(0.02);
  });

  it.each([
    ...STEP_NAMES,
    ...["author", "credited", "pusher", "requester", "not eligible", "other content", "dismissed", "too few"],
    ...["draft", "changes requested", "label kept", "hidden history", "nobody ordered it"],
    ...[
      "update the branch",
      "rebase",
      "restack",
      "the parent merges",
      "revert to approved content",
      "approve from a stale page",
      "GitHub moves a review",
      "vouch",
    ].map((step) => `green after: ${step}`),
  ])("include: %s", (name) => {
    expect(counts.get(name)).toBeGreaterThan(20);
  });
});
