import { describe, expect, it } from "vitest";
import { alice, bob, carol, claude, dave, dependabot, machine, unknownBot } from "./world/people.ts";
import { doubtOn, fateOf, opened, stateOf } from "./world/story.ts";
import { World } from "./world/world.ts";

describe("a bot that nobody ordered", () => {
  it.each([unknownBot, machine])("costs one more approval when %s opens or pushes", (bot) => {
    const stories = [new World().open(bot, { pushedBy: alice }), opened().push(bot, undefined, { coAuthors: [dave] })];
    for (const pr of stories) {
      expect([stateOf(pr.approve(bob)), doubtOn(pr)]).toEqual(["pending", expect.stringContaining(bot)]);
      expect(stateOf(pr.approve(carol))).toBe("success");
    }
  });

  it("costs nothing for a clean Update branch, and whoever asked for it stays independent", () => {
    const pr = opened().assign(carol, claude).push(claude).comment(bob, "@formatter update");
    pr.world.land(dave);
    expect(stateOf(pr.updateBranch(unknownBot).approve(bob))).toBe("success");
    expect(fateOf(pr.push(unknownBot).approve(bob), bob)).toMatch(/^ordered/);
  });

  it("is not trusted for using a trusted bot's email", () => {
    expect(doubtOn(opened().push(unknownBot, undefined, { author: dependabot }))).toContain(unknownBot);
  });

  it("is not what a deleted author is", () => {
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
    expect(doubtOn(opened({ trusted_bots: [login] }).push(unknownBot))).toBeUndefined();
  });

  it("is trusted only within its paths, push by push", () => {
    const pr = new World(limited).open(dependabot, { edit: lockfile(1) });
    expect(doubtOn(pr.push(alice).push(dependabot, lockfile(2)))).toBeUndefined();
    expect(doubtOn(pr, () => ({ changedPaths: () => null }))).toContain(dependabot);
    expect(doubtOn(pr.push(dependabot, { ...lockfile(3), "src/x.ts": "x\n" }))).toContain(dependabot);
  });

  it("answers for the whole change when it force-pushes", () => {
    const pr = opened(limited).push(alice, { "src/x.ts": "x\n" });
    const { git } = pr.world;
    const [first] = pr.commits;
    pr.resetTo(dependabot, git.commit([first.oid], { ...first.files, ...lockfile(1) }, first));
    expect(doubtOn(pr)).toContain(dependabot);
  });
});
