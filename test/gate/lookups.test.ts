import { describe, expect, it } from "vitest";
import { lookupsFor, opened } from "./world/helpers.ts";
import { alice, bob, carol, dave, dependabot, swarm, unknownBot } from "./world/people.ts";
import { World } from "./world/world.ts";

describe("what the gate asks GitHub", () => {
  const usual = (pr) => ["baseLog main 0", "canWrite bob", "headLog 0", `mergeBase ${pr.baseTip} ${pr.head}`];

  it("is only the branch's log and the list of writers before anyone reviews", () => {
    expect(lookupsFor(opened())).toEqual(["headLog 0", "writers"]);
  });

  it("is the two logs for an approval on the head, however far the base has moved", () => {
    const pr = opened().push(alice).amend(alice);
    pr.world.land(dave);
    expect(lookupsFor(pr.approve(bob))).toEqual(usual(pr));
    pr.world.land(dave);
    pr.world.land(dave);
    expect(lookupsFor(pr)).toEqual(usual(pr));
  });

  it("adds the issue and its labeller for the swarm's pull request", () => {
    const world = new World();
    const pr = world.openBySwarm(world.issue().label(alice, "swarm")).approve(bob);
    const forSwarm = () => [...usual(pr), "canWrite alice", "timeline 1"];
    expect(lookupsFor(pr)).toEqual(forSwarm().sort());
    // A later push may have been ordered on another pull request from the branch.
    expect(lookupsFor(pr.push(swarm).approve(bob))).toEqual([...forSwarm(), "pullsFromBranch swarm/issue-1"].sort());
  });

  it("adds nothing for Dependabot", () => {
    const pr = new World().open(dependabot).approve(bob);
    expect(lookupsFor(pr)).toEqual(usual(pr));
  });

  it("compares nothing for a reviewer's plain commit", () => {
    expect(lookupsFor(opened().push(bob).approve(bob))).toEqual(["canWrite bob", "headLog 0", "writers"]);
  });

  it("compares nothing for a co-author who suggested nothing", () => {
    expect(lookupsFor(opened({}, { coAuthors: [bob] }).approve(bob)).join()).not.toMatch(/changedPaths/);
  });

  it("does not follow through later rebases what the base still has", () => {
    const pr = opened();
    pr.world.land(dave);
    const { head } = pr.updateBranch(bob);
    expect(lookupsFor(pr.rebase(alice).approve(bob))).not.toContain(`mergeBase ${head} ${pr.baseTip}`);
  });

  it("reads no base log for a bot's new branch", () => {
    expect(lookupsFor(new World().open(unknownBot).label(bob, "docs")).join()).not.toMatch(/baseLog|changedSince/);
  });

  it("does not check the listed approvers for ordinary work", () => {
    expect(lookupsFor(opened({ approvers: [bob, carol] }))).toEqual(["headLog 0", "writers"]);
  });
});
