import { describe, expect, it } from "vitest";
import { lookupsFor, opened, stateOf, verdictOn } from "./world/helpers.ts";
import { alice, bob, carol, reader } from "./world/people.ts";
import { World } from "./world/world.ts";

const stricter = { approvals: { team: 2 } };
const FOOTER = "BREAKING CHANGE: `parse` is gone";

describe.each([
  [
    "title",
    (pr, by) => pr.rename(by, "feat!: drop parse"),
    (pr, by, end = "") => pr.rename(by, `feat: drop parse${end}`),
  ],
  ["description", (pr, by) => pr.describe(by, FOOTER), (pr, by, end = "") => pr.describe(by, `Tidies up${end}`)],
])("a %s that asked for more", (_field, raise, lower) => {
  const raised = () => raise(opened(stricter), alice).approve(bob);

  it.each([alice, reader, null])("still counts when %s rewords it", (by) => {
    expect(verdictOn(lower(raised(), by))).toMatchObject({
      state: "pending",
      notes: [
        "The recipe is `team`, which needs 2 approvals.",
        expect.stringMatching(/`public-api` signal. That still counts/),
      ],
    });
  });

  it("stops counting when an independent writer rewords it", () => {
    expect(stateOf(lower(raised(), carol))).toBe("success");
  });

  it("is not cleared by their edit of something else, but by the way that the check names", () => {
    const pr = lower(lower(raised(), alice), carol, ".");
    expect(stateOf(pr)).toBe("pending");
    expect(stateOf(lower(raise(pr, carol), carol))).toBe("success");
  });

  it("is not cleared by a requester, even one who may approve", () => {
    const world = new World({ ...stricter, requester_may_approve: [carol] });
    const pr = raise(world.openBySwarm(world.issue().label(carol, "swarm")), bob).approve(bob);
    expect(stateOf(lower(pr, carol))).toBe("pending");
  });
});

describe("the versions of a description", () => {
  it("count as breaking where one was deleted", () => {
    const pr = opened(stricter).describe(alice, FOOTER).describe(alice, "Tidies up").approve(bob);
    pr.descriptions[1] = { ...pr.descriptions[1], text: null };
    expect(verdictOn(pr)).toMatchObject({
      state: "pending",
      notes: [expect.anything(), expect.stringMatching(/was deleted/)],
    });
  });

  it("do not let the author turn a writer's typo fix into consent by deleting the version before it", () => {
    const pr = opened(stricter)
      .describe(alice, FOOTER)
      .describe(alice, "Tidys up")
      .describe(carol, "Tidies up")
      .approve(bob);
    pr.descriptions[2] = { ...pr.descriptions[2], text: null };
    expect(stateOf(pr)).toBe("pending");
    expect(stateOf(pr.describe(carol, FOOTER).describe(carol, "Tidies up"))).toBe("success");
  });

  it("come with a warning not to save a mention of an agent, where GitHub hides whether work followed", () => {
    const pr = opened(stricter).describe(alice, FOOTER).describe(alice, "@claude tidy up");
    expect(verdictOn(pr).notes[1]).toMatch(/undo that edit.$/);
    pr.world.hidden.headLog = true;
    expect(verdictOn(pr).notes[1]).toMatch(/leave out any mention of an agent/);
  });

  it("are read only where the config makes something of them", () => {
    expect(lookupsFor(opened().approve(bob))).not.toContain("descriptions");
    expect(lookupsFor(opened(stricter).approve(bob))).toContain("descriptions");
  });
});
