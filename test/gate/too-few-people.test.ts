import { describe, expect, it } from "vitest";
import { opened, stateOf, verdictOn } from "./world/helpers.ts";
import { admin, alice, bob, carol, claude, dave, reader, unknownBot } from "./world/people.ts";
import { World } from "./world/world.ts";

const CANNOT = /^Cannot be met/;
const CONFIG = { ".github/swarm.yml": "version: 1\n" };

function team(people, gate = {}) {
  const world = new World(gate);
  for (const login of world.writers) if (!people.includes(login)) world.writers.delete(login);
  return world;
}
const steps = (pr) => verdictOn(pr).next.join("\n");

describe("a requirement that the people who exist cannot meet", () => {
  it("says so to a maintainer who is alone, and that another writer would do", () => {
    const pr = team([alice]).open(alice);
    expect(verdictOn(pr)).toMatchObject({ state: "pending", title: expect.stringMatching(CANNOT) });
    expect(steps(pr)).toMatch(/Give one more person write access/);
    expect(steps(pr)).not.toMatch(/mutual_review|requester_may_approve/);
    pr.world.writers.add(bob);
    expect(stateOf(pr.approve(bob))).toBe("success");
  });

  it("names `requester_may_approve` before anyone has tried to approve", () => {
    const world = team([alice]);
    expect(steps(world.openBySwarm(world.issue().label(alice, "swarm")))).toMatch(
      /requester_may_approve.*List `alice`/,
    );
    expect(steps(team([alice]).open(unknownBot))).toMatch(/requester_may_approve.*List `alice`/);
  });

  it("names `mutual_review` where everyone contributed", () => {
    expect(steps(team([alice, bob]).open(alice).push(bob))).toMatch(/mutual_review/);
  });

  it.each([
    ["the only code owner is the author", { approvers: ["codeowners"] }, "* @alice", { CODEOWNERS: "* @alice @bob\n" }],
    ["the only code owner has no write access", { approvers: ["codeowners"] }, "* @rita", { CODEOWNERS: "* @bob\n" }],
    ["more approvals are needed than there are people", { approvals: 11 }, undefined, CONFIG],
  ])("lets an admin pass the repair where %s", (_name, gate, codeowners, edit) => {
    const world = Object.assign(new World(gate), { codeowners });
    const stuck = world.open(alice).approve(admin);
    expect(verdictOn(stuck).title).toMatch(CANNOT);
    expect(steps(stuck)).toMatch(/an independent admin can approve/);
    const repair = world.open(alice, { branch: "repair", edit }).approve(bob);
    expect([stateOf(repair), stateOf(repair.approve(admin))]).toEqual(["pending", "success"]);
  });

  it("keeps the rules that can be met for that repair", () => {
    const pr = opened({ approvals: 11, rules: [{ name: "Setup", approvers: [dave] }] }, { edit: CONFIG }).approve(
      admin,
    );
    expect([stateOf(pr), stateOf(pr.approve(dave))]).toEqual(["pending", "success"]);
  });

  it("does not hand the config to an admin because the only approver is named as a co-author", () => {
    expect(stateOf(opened({ approvers: [dave] }, { edit: CONFIG, coAuthors: [dave] }).approve(admin))).toBe("pending");
  });

  it("lets admins stand in for the extra approval of a repair, and not for the approver", () => {
    const pr = opened({ approvers: [dave] }, { edit: CONFIG });
    pr.world.hidden.headLog = true;
    pr.world.admins.add(carol);
    pr.approve(admin).approve(carol);
    expect([stateOf(pr), stateOf(pr.approve(dave))]).toEqual(["pending", "success"]);
  });

  it("says how far to lower `approvals`, and offers that only if somebody could approve", () => {
    expect(steps(team([alice, bob, carol], { approvals: 5 }).open(alice))).toMatch(/lower its `approvals` to 2\./);
    expect(steps(team([alice], { approvals: 2 }).open(alice))).not.toMatch(/lower its/);
  });

  it("counts the extra approval that a newcomer brings back", () => {
    const pr = team([alice], { approvals: 2, requester_may_approve: [alice] }).open(unknownBot);
    expect(steps(pr)).toMatch(/Give 2 more people write access/);
  });

  it("tells a maintainer who is alone that nobody can approve their change to the config", () => {
    expect(steps(team([alice]).open(unknownBot))).toMatch(/List `alice` there. With nobody else to approve/);
    expect(steps(team([alice, bob]).open(unknownBot).push(bob))).not.toMatch(/With nobody else/);
  });

  it("is not claimed where GitHub does not list the writers, unless the approvers are named", () => {
    const title = (gate) => {
      const pr = opened(gate);
      pr.world.hidden.writers = true;
      return verdictOn(pr).title;
    };
    expect(title({ approvals: 11 })).toMatch(/^Needs 11/);
    expect(title({ approvers: [reader, carol] })).toMatch(/^Needs 1/);
    expect(title({ approvers: [reader, "ALICE"] })).toMatch(CANNOT);
  });
});

describe("doubt about who ordered the work", () => {
  const ordered = (gate) => {
    const world = new World({ requester_may_approve: [alice], ...gate });
    return world.openByAgent(claude, world.issue().comment(alice, "@claude fix it"));
  };

  it("costs nothing if the approver may approve their own orders", () => {
    expect(verdictOn(ordered({}).approve(alice))).toMatchObject({
      state: "success",
      title: "Approved by `alice` under `requester_may_approve`",
    });
  });

  it("still costs an approval if another approver may be the requester", () => {
    expect(stateOf(ordered({}).approve(bob))).toBe("pending");
    expect(stateOf(ordered({ approvals: 2 }).approve(alice).approve(bob))).toBe("pending");
  });

  it("does not excuse doubt about who pushed", () => {
    const pr = ordered({});
    pr.world.hidden.headLog = true;
    expect(stateOf(pr.approve(alice))).toBe("pending");
  });
});
