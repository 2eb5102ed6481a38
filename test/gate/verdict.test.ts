import { describe, expect, it } from "vitest";
import { mergeGroupVerdict } from "../../src/gate/combine-verdicts.ts";
import { CHECK_NAME } from "../../src/gate/verdict.ts";
import { shortSha } from "../../src/gate/wording.ts";
import { opened, verdictOn } from "./world/helpers.ts";
import { bob, carol } from "./world/people.ts";

describe("what the check says", () => {
  it("goes by the name that rulesets require", () => {
    expect(CHECK_NAME).toBe("swarm/integrator");
  });

  it("shortens commit ids as GitHub does", () => {
    expect(shortSha("0123456789abcdef")).toBe("`0123456`");
  });

  it("is only a title for an approved merge group", () => {
    expect(mergeGroupVerdict([{ number: 1, verdict: verdictOn(opened().approve(bob)) }])).toEqual({
      state: "success",
      title: expect.stringMatching(/merge group is approved/),
      approvals: [],
      next: [],
      notes: [],
      problems: [],
      requirements: [],
    });
  });

  it("names a draft", () => {
    expect(verdictOn(Object.assign(opened(), { draft: true })).title).toMatch(/is a draft/);
  });

  it("tells a config that is broken from one that would be", () => {
    const pr = opened({}, { edit: { ".github/swarm.yml": "gate: 1\n", "a.ts": "a\n" } });
    expect(verdictOn(pr)).toMatchObject({
      title: expect.stringMatching(/leaves the config broken/),
      next: [expect.stringContaining("swarmgate validate")],
    });
    pr.world.config = { ok: false, problems: [] };
    expect(verdictOn(pr).title).toMatch(/default branch is broken/);
  });

  it("names the first of several whose work lacks approval", () => {
    const pr = opened({ mutual_review: true, approvals: 2 }).push(bob).push(carol).approve(bob).approve(carol);
    expect(verdictOn(pr).next.join()).toMatch(/The work of `bob` needs/);
  });

  it("does not suggest mutual_review because of a deleted reviewer", () => {
    expect(verdictOn(opened({}, { committer: null }).approve(null)).next.join()).not.toMatch(/mutual_review/);
  });
});
