import { describe, expect, it } from "vitest";
import { opened, stateOf, verdictOn } from "./world/helpers.ts";
import { alice, bob, carol, dave, machine, reader, unknownBot } from "./world/people.ts";

const stricter = { approvals: { pair: 1, full: 2 } };
const labelled = (gate = stricter) => opened(gate).label(dave, "security").approve(bob);

describe("the recipe", () => {
  it("sets the number of approvals", () => {
    expect(stateOf(opened(stricter).label(dave, "api").approve(bob))).toBe("success");
    expect(verdictOn(labelled())).toMatchObject({
      state: "pending",
      notes: ["The recipe is `full`, which needs 2 approvals."],
    });
  });

  it("never needs fewer approvals than a lower recipe", () => {
    expect(stateOf(labelled({ approvals: { pair: 2, full: 1 } }))).toBe("pending");
  });

  it("sets the approvers, and inherits a lower recipe's if it names none", () => {
    expect(stateOf(labelled({ approvers: { pair: [bob], full: [carol] } }))).toBe("pending");
    expect(stateOf(labelled({ approvers: { pair: [carol], full: [bob] } }).approve(carol))).toBe("success");
    expect(stateOf(labelled({ approvers: { pair: [carol], full: [] } }))).toBe("pending");
  });
});

it.each([
  ["a no-break space", "do\u00a0not merge", "do not merge"],
  ["a separate accent", "bloque\u0301", "bloqu\u00e9"],
])("a hold label holds though the config spells it with %s", (_name, configured, onGitHub) => {
  const pr = opened({ block_labels: [configured] }).approve(bob);
  expect(stateOf(pr)).toBe("success");
  expect(stateOf(pr.label(dave, onGitHub))).toBe("pending");
});

describe("a label that raised the requirement", () => {
  it.each([alice, reader, machine, unknownBot, null])("still counts when %s removes it", (by) => {
    expect(verdictOn(labelled().unlabel(by, "security"))).toMatchObject({
      state: "pending",
      notes: [expect.anything(), expect.stringMatching(/^The label `security` still counts/)],
    });
  });

  it("stops counting when an independent writer removes it, until they contribute", () => {
    const pr = labelled().unlabel(carol, "security");
    expect(stateOf(pr)).toBe("success");
    expect(stateOf(pr.push(carol).approve(bob))).toBe("pending");
  });

  it("goes by its last removal", () => {
    const again = (first, last) =>
      labelled().unlabel(first, "security").label(dave, "security").unlabel(last, "security");
    expect([stateOf(again(alice, carol)), stateOf(again(carol, alice))]).toEqual(["success", "pending"]);
  });

  it("still counts if it chose the approvers", () => {
    expect(stateOf(labelled({ approvers: { full: [carol] } }).unlabel(alice, "security"))).toBe("pending");
  });

  it("is not mentioned when it is back, or when it changed nothing", () => {
    expect(verdictOn(labelled().unlabel(alice, "security").label(alice, "security")).notes).toHaveLength(1);
    expect(verdictOn(labelled({}).unlabel(alice, "security")).notes).toEqual([
      "The recipe is `pair`, which needs 1 approval.",
    ]);
    expect(verdictOn(labelled().label(alice, "docs").unlabel(alice, "docs")).notes).toHaveLength(1);
  });
});
