import { beforeAll, describe, expect, it } from "vitest";
import { EDIT_NAMES } from "./author-edits.ts";
import { STEP_NAMES } from "./play.ts";
import { runHistories } from "./run.ts";

const HISTORIES = Number(process.env.GATE_HISTORIES ?? 2500);
const FIRST_SEED = Number(process.env.GATE_FIRST_SEED ?? 0);

const REFUSALS = [
  ...["author", "credited", "pusher", "requester", "no write access", "not an approver", "other content", "dismissed"],
  ...[
    "draft",
    "changes requested",
    "held",
    "hidden history",
    "nobody ordered it",
    "approvers unknown",
    "cannot be met",
  ],
  ...["label kept", "hold kept", "title kept", "description kept", "a set of code owners"],
  "changes requested under a lower recipe",
  ...["the recipe", "a lower recipe", "a repair"].map((need) => `too few for ${need}`),
  ...["everything", "paths", "signals", "labels", "authors", "base"].map((key) => `too few for a rule on ${key}`),
];

const HARMLESS_STEPS = [
  ...["update the branch", "rebase", "restack", "the parent merges", "restack, and then retarget", "vouch"],
  ...["revert to approved content", "approve from a stale page", "GitHub moves a review"],
  ...["set or remove a label", "change the title", "change the description", "mention an agent that does nothing"],
];

const WAYS_OUT = [
  ...["approve", "vouch", "mark it ready", "withdraw a request for changes", "dismiss a request for changes"],
  ...["take back a hold", "lift a hold", "clear a label", "clear a title", "clear a description"],
  ...["add writers", "add admins", "add approvers", "add code owners", "add CODEOWNERS", "lower `approvals`"],
  ...["set `requester_may_approve`", "set `mutual_review`", "correct a team's name"],
  ...["let Swarmgate read a team", "let Swarmgate read the log", "let Swarmgate read the branch's log"],
];

describe("random histories, judged after every step", () => {
  let faults: ReturnType<typeof runHistories>["faults"];
  let counts: Map<string, number>;
  const shortest = (histories) => histories.toSorted((a, b) => a.length - b.length).slice(0, 3);

  beforeAll(() => {
    ({ faults, counts } = runHistories(FIRST_SEED, HISTORIES));
    if (process.env.GATE_HISTORIES) console.log(Object.fromEntries(counts));
  }, 0);

  it.each([
    ["are never green against the rules", "wrongGreens"],
    ["are never blocked against the rules when the facts are complete", "wrongBlocks"],
    ["never turn green by a label, title or description of the author or a requester", "greenByEdit"],
    ["turn green when people do what the check says", "deadEnds"],
  ])("%s", (_name, kind) => {
    expect(shortest(faults[kind]), `${faults[kind].length} in all`).toEqual([]);
  });

  it("end green often, and blocked often", () => {
    expect(counts.get("ended green") / HISTORIES).toBeGreaterThan(0.25);
    expect(counts.get("ended green") / HISTORIES).toBeLessThan(0.75);
    expect(counts.get("green on incomplete facts") / HISTORIES).toBeGreaterThan(0.1);
  });

  it("leave the gate a choice in under one verdict in fifty", () => {
    expect(counts.get("left open") / counts.get("verdicts")).toBeLessThan(0.02);
  });

  it.each([
    ...STEP_NAMES,
    ...REFUSALS,
    ...HARMLESS_STEPS.map((step) => `green after: ${step}`),
    ...EDIT_NAMES.flatMap((edit) => [`the author ${edit}`, `a requester ${edit}`]),
    ...WAYS_OUT.map((way) => `way out: ${way}`),
  ])("include: %s", (name) => {
    expect(counts.get(name)).toBeGreaterThan(5);
  });
});
