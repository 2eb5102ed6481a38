import { describe, expect, it } from "vitest";
import { renderCheck } from "../../src/gate/render.ts";
import { lookupsFor, opened, stateOf, verdictOn } from "./world/helpers.ts";
import { admin, alice, bob, carol, dave, dependabot, erin, reader, unknownBot } from "./world/people.ts";
import { World } from "./world/world.ts";

const rule = (when, more = {}) => ({ rules: [{ name: "Billing", when, approvers: [dave], ...more }] });
const touching = (...paths) => ({ edit: Object.fromEntries(paths.map((path) => [path, "Changed\n"])) });
const ruleOf = (pr) => verdictOn(pr).requirements.find(({ kind }) => kind === "rule");

describe("a rule", () => {
  const billing = () => opened(rule({ paths: ["src/billing/"] }), touching("src/billing/tax.ts"));

  it("holds on top of the recipe, and one approval can serve both", () => {
    expect(verdictOn(billing().approve(bob))).toMatchObject({
      state: "pending",
      title: "Needs 1 independent approval from `dave`, for the rule `Billing`",
    });
    expect(stateOf(billing().approve(dave))).toBe("success");
  });

  it("does not make its approvers those of the recipe", () => {
    const pr = opened({ approvers: [bob], ...rule({}) }).approve(dave);
    expect([stateOf(pr), stateOf(pr.approve(bob))]).toEqual(["pending", "success"]);
  });

  it("lets its approvers request changes only where it matches", () => {
    const blocked = (paths) =>
      stateOf(
        opened({ approvers: [bob], ...rule({ paths }) })
          .approve(bob)
          .requestChanges(dave),
      );
    expect([blocked(["src/"]), blocked(["docs/"])]).toEqual(["failure", "success"]);
  });

  it("takes the recipe's approvers if it names none", () => {
    const pr = opened({ approvers: [bob, carol], ...rule({}, { approvals: 2, approvers: [] }) }).approve(bob);
    expect([stateOf(pr.approve(dave)), stateOf(pr.approve(carol))]).toEqual(["pending", "success"]);
  });

  it("means by `codeowners` the owners of its own paths", () => {
    const pr = opened(rule({ paths: ["src/"] }, { approvers: ["codeowners"] }), touching("src/a.ts", "docs/a.md"));
    pr.world.codeowners = "/src/ @dave\n/docs/ @erin\n";
    expect([stateOf(pr.approve(erin)), stateOf(pr.dismiss(erin).approve(dave))]).toEqual(["pending", "success"]);
  });

  it("shows why it matched, who has met it and who could", () => {
    const pr = opened(
      rule({ paths: ["src/"], base: ["main"] }, { approvals: 2, approvers: [alice, dave, erin, reader] }),
    );
    expect(ruleOf(pr.approve(dave))).toMatchObject({
      why: "the base is `main`, and it changes `src/app.ts`",
      met: false,
      approved_by: [dave],
      could_approve: [erin],
    });
    expect(renderCheck(verdictOn(pr)).summary).toContain("not met; approved by `dave`; `erin` could approve");
  });

  it("costs no more requests", () => {
    const when = { paths: ["src/"], signals: ["migration"], labels: ["hot"], authors: [alice], base: ["main"] };
    const asked = (gate) => lookupsFor(opened(gate).label(bob, "migration").label(bob, "hot").approve(dave));
    expect(asked(rule(when))).toEqual(asked({}));
  });

  it("needs the extra approval too, since the unknown requester may be its approver", () => {
    const pr = new World(rule({}, { approvers: [dave, erin] })).open(unknownBot).approve(bob).approve(dave);
    expect([stateOf(pr), stateOf(pr.approve(erin))]).toEqual(["pending", "success"]);
  });
});

describe("a rule's conditions", () => {
  const matches = (when, opening = {}) => ruleOf(opened(rule(when), opening)) !== undefined;

  it("must all match, and any item of a list will do", () => {
    expect(matches({ paths: ["docs/", "src/"], base: ["main", "next"] })).toBe(true);
    expect(matches({ paths: ["docs/"], base: ["main"] })).toBe(false);
    expect(matches({ paths: ["**", "!src/"] })).toBe(false);
  });

  it.each([
    ["main", "main", true],
    ["main", "feature/main", false],
    ["release/*", "release/1.2", true],
    ["release/", "release/1.2", true],
    ["refs/heads/main", "main", true],
  ])("base %s matches %s: %s", (pattern, base, expected) => {
    const world = new World(rule({ base: [pattern] }));
    world.land(bob, base);
    expect(ruleOf(world.open(alice, { base })) !== undefined).toBe(expected);
  });

  it("find a signal in the diff, the title or a label", () => {
    const gate = rule({ signals: ["migration"] });
    expect(ruleOf(opened(gate))).toBeUndefined();
    expect(ruleOf(opened(gate, touching("db/migrations/0002_tax.sql"))).why).toBe(
      "the `migration` signal in `db/migrations/0002_tax.sql`",
    );
    expect(ruleOf(opened(gate).rename(alice, "migration: tax").rename(alice, "Tax")).why).toMatch(/an earlier title/);
    expect(ruleOf(opened(gate).label(bob, "Migration").unlabel(alice, "Migration")).why).toBe("the label `migration`");
  });

  it("keep a label until an independent writer removes it", () => {
    const pr = opened(rule({ labels: ["hot"] }))
      .label(alice, "HOT")
      .approve(bob)
      .unlabel(alice, "HOT");
    expect(verdictOn(pr)).toMatchObject({
      state: "pending",
      notes: [expect.anything(), expect.stringMatching(/still counts/)],
    });
    expect(stateOf(pr.label(carol, "hot").unlabel(carol, "hot"))).toBe("success");
  });

  it("find an author among all who wrote or ordered, by login or team", () => {
    const gate = { ...rule({ authors: ["acme/interns", "dependabot"] }), requester_may_approve: [erin] };
    const world = () => Object.assign(new World(gate), { teams: { "acme/interns": ["Erin"] } });
    const ordered = world();
    expect(ruleOf(ordered.openBySwarm(ordered.issue().label(erin, "swarm"))).why).toBe("`erin` wrote or ordered it");
    expect(ruleOf(world().open(alice).push(erin))).toBeDefined();
    expect(ruleOf(world().open(dependabot))).toBeDefined();
    const updated = world().open(alice);
    updated.world.land(bob);
    expect(ruleOf(updated.updateBranch(erin))).toBeUndefined();
  });

  it.each([
    [{ paths: ["docs/"] }, { paths: true }],
    [{ signals: ["migration"] }, { paths: true }],
    [{ authors: [erin] }, { headLog: true }],
    [{ authors: ["acme/unreadable"] }, {}],
  ])("%j matches where GitHub hides what would tell", (when, hidden) => {
    const pr = opened(rule(when));
    Object.assign(pr.world.hidden, hidden);
    expect(ruleOf(pr)).toBeDefined();
  });
});

describe("a blocking label", () => {
  const held = (by = bob) =>
    opened({ block_labels: ["do-not-merge"] })
      .approve(carol)
      .label(by, "Do-Not-Merge");

  it("holds an approved pull request back", () => {
    expect(verdictOn(held())).toMatchObject({ state: "pending", title: "Held back by the label `do-not-merge`" });
  });

  it.each([
    [alice, alice, "success"],
    [reader, reader, "success"],
    [bob, dave, "success"],
    [bob, alice, "pending"],
    [bob, reader, "pending"],
    [null, null, "pending"],
  ])("set by %s and removed by %s: %s", (setter, remover, state) => {
    expect(stateOf(held(setter).unlabel(remover, "Do-Not-Merge"))).toBe(state);
  });

  it("is not cleared when the author removes somebody else's, sets it, and removes her own", () => {
    const pr = held().unlabel(alice, "Do-Not-Merge").label(alice, "do-not-merge").unlabel(alice, "do-not-merge");
    expect(stateOf(pr)).toBe("pending");
    expect(stateOf(pr.label(bob, "do-not-merge").unlabel(bob, "do-not-merge"))).toBe("success");
  });
});

describe("an organisation's rule", () => {
  it("is not waived for a change to the config, even where it cannot be met", () => {
    const pr = opened(rule({}, { approvers: [reader] }), { edit: { ".github/swarm.yml": "version: 1\n" } }).approve(
      admin,
    );
    expect(stateOf(pr)).toBe("success");
    pr.world.organisationGate = pr.world.config.value.gate;
    expect(verdictOn(pr)).toMatchObject({
      state: "pending",
      next: expect.arrayContaining([expect.stringMatching(/organisation's config, and can be changed only there/)]),
    });
    pr.world.config = { ok: false, problems: [{ message: "Broken." }] };
    expect(stateOf(pr)).toBe("pending");
  });
});

describe("the check's title", () => {
  it("names the requirement that is hardest to meet", () => {
    expect(verdictOn(opened(rule({}))).title).toBe("Needs 1 independent approval from `dave`, for the rule `Billing`");
    expect(verdictOn(opened({ approvals: 2, ...rule({}) })).title).toMatch(/^Needs 2 .* anyone with write access$/);
  });
});
