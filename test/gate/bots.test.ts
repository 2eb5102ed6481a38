import { describe, expect, it } from "vitest";
import { approvalStatus, extraApprovalNote, opened, stateOf } from "./world/helpers.ts";
import { alice, bob, carol, claude, dave, dependabot, machine, unknownBot } from "./world/people.ts";
import { World } from "./world/world.ts";

describe("a bot with no known requester", () => {
  it.each([unknownBot, machine])("costs one more approval when %s opens or pushes", (bot) => {
    const pulls = [new World().open(bot, { pushedBy: alice }), opened().push(bot, undefined, { coAuthors: [dave] })];
    for (const pr of pulls) {
      expect([stateOf(pr.approve(bob)), extraApprovalNote(pr)]).toEqual(["pending", expect.stringContaining(bot)]);
      expect(stateOf(pr.approve(carol))).toBe("success");
    }
  });

  it("costs nothing for a clean Update branch, and whoever asked for it stays independent", () => {
    const pr = opened().assign(carol, claude).push(claude).comment(bob, "@formatter update");
    pr.world.land(dave);
    expect(stateOf(pr.updateBranch(unknownBot).approve(bob))).toBe("success");
    expect(approvalStatus(pr.push(unknownBot).approve(bob), bob)).toMatch(/^ordered/);
  });

  it("is not trusted for using a trusted bot's email", () => {
    expect(extraApprovalNote(opened().push(unknownBot, undefined, { author: dependabot }))).toContain(unknownBot);
  });

  it("is not assumed when the author's account was deleted", () => {
    expect(stateOf(new World().open(null, { pushedBy: alice }).approve(bob))).toBe("success");
  });
});

describe("a trusted bot", () => {
  const lockfile = (version) => ({ "package-lock.json": `${version}\n` });
  const limited = { trusted_bots: [{ login: dependabot, paths: ["*.json"] }] };

  it("needs one approval", () => {
    expect(stateOf(new World().open(dependabot).approve(bob))).toBe("success");
  });

  it.each(["Formatter", "formatter[bot]"])("may be written %s", (login) => {
    expect(extraApprovalNote(opened({ trusted_bots: [login] }).push(unknownBot))).toBeUndefined();
  });

  it("is trusted only within its paths, push by push", () => {
    const pr = new World(limited).open(dependabot, { edit: lockfile(1) });
    expect(extraApprovalNote(pr.push(alice).push(dependabot, lockfile(2)))).toBeUndefined();
    expect(extraApprovalNote(pr, () => ({ changedPaths: () => null }))).toContain(dependabot);
    expect(extraApprovalNote(pr.push(dependabot, { ...lockfile(3), "src/x.ts": "x\n" }))).toContain(dependabot);
  });

  it("has the whole change checked against its paths when it force-pushes", () => {
    const pr = opened(limited).push(alice, { "src/x.ts": "x\n" });
    const { git } = pr.world;
    const [first] = pr.commits;
    pr.resetTo(dependabot, git.commit([first.oid], { ...first.files, ...lockfile(1) }, first));
    expect(extraApprovalNote(pr)).toContain(dependabot);
  });
});
