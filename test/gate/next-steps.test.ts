import { describe, expect, it } from "vitest";
import { opened, stateOf, verdictOn } from "./world/helpers.ts";
import { admin, alice, bob, carol, dave, dependabot, erin, unknownBot } from "./world/people.ts";
import { World } from "./world/world.ts";

const steps = (pr) => verdictOn(pr).next.join("\n");

describe("the way to lift a hold", () => {
  const gate = { block_labels: ["hold"] };

  it("names whoever set it, and not the author who set it again and took that back", () => {
    const pr = opened(gate).approve(carol).label(bob, "hold").unlabel(alice, "hold");
    pr.label(alice, "hold").unlabel(alice, "hold");
    expect(steps(pr)).toMatch(/`bob`, who set it, or an independent writer must set it and remove it again/);
    expect(stateOf(pr.label(bob, "hold").unlabel(bob, "hold"))).toBe("success");
  });

  it("asks for another writer if a bot set it and everyone contributed", () => {
    const pr = opened(gate).label(unknownBot, "hold");
    expect(verdictOn(pr).next[0]).toBe("To lift the hold `hold`, an independent writer must remove the label.");
    expect(steps(pr)).not.toMatch(/No writer is independent/);
    for (const login of [admin, bob, carol, dave, erin]) pr.push(login);
    expect(steps(pr)).toMatch(/No writer is independent of this change. Give one more person write access/);
  });
});

describe("a vouch", () => {
  const gate = { mutual_review: true };

  it.each([
    ["the author is a bot", () => new World(gate).open(dependabot).push(bob)],
    ["the author is not among the approvers", () => opened({ ...gate, approvers: [bob, carol] }).push(bob)],
    [
      "it counts already",
      () =>
        opened({ ...gate, approvals: 2 })
          .push(bob)
          .vouch(alice),
    ],
    ["the author shares the work", () => opened(gate, { coAuthors: [bob] })],
  ])("is not suggested where %s", (_name, history) => {
    const next = steps(history().approve(bob));
    expect(next).toMatch(/The work of `bob` needs an approval from someone else/);
    expect(next).not.toMatch(/swarm:vouch/);
  });
});

describe("an approval that cannot count because GitHub hides a log", () => {
  it("brings the advice to let the token read the base's log", () => {
    const pr = opened().approve(bob);
    pr.world.hidden.baseLog = true;
    expect(verdictOn(pr).next[0]).toMatch(/^No approval can count while GitHub hides the activity log of `main`/);
  });

  it("brings the advice to push a new commit after a force push back to an earlier head", () => {
    const pr = opened();
    const first = pr.head;
    pr.world.hidden.headLog = true;
    pr.push(alice).resetTo(alice, first).approve(bob).approve(carol);
    expect(verdictOn(pr).next[0]).toMatch(/The author must push a new commit/);
    expect(steps(pr.push(alice, {}))).not.toMatch(/new commit/);
    expect(stateOf(pr.approve(bob).approve(carol))).toBe("success");
  });
});
