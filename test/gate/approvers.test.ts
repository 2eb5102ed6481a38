import { describe, expect, it } from "vitest";
import { opened, stateOf, verdictOn } from "./world/helpers.ts";
import { admin, bob, carol, dave, erin, reader } from "./world/people.ts";

function owned(codeowners, gate = {}) {
  const pr = opened({ approvers: "CodeOwners", ...gate }, { edit: { "api/a.ts": "a\n", "docs/b.md": "b\n" } });
  pr.world.codeowners = codeowners;
  pr.world.teams["acme/docs"] = [dave, erin];
  return pr;
}

describe("approvers", () => {
  it("may be logins, in any case", () => {
    const pr = opened({ approvers: ["@Carol", dave] }).approve(bob);
    expect(verdictOn(pr)).toMatchObject({
      title: "Needs 1 independent approval from `Carol` or `dave`",
      approvals: [{ reason: "is not among the approvers" }],
    });
    expect(stateOf(pr.approve(carol))).toBe("success");
  });

  it("may be a team, whose members still need write access", () => {
    const pr = opened({ approvers: "acme/core" });
    pr.world.teams["acme/core"] = [carol, reader];
    expect(stateOf(pr.approve(bob).approve(reader))).toBe("pending");
    expect(stateOf(pr.approve(carol))).toBe("success");
  });

  it("fail the check if a team cannot be read, and name the permission", () => {
    expect(verdictOn(opened({ approvers: [bob, "acme/core"] }).approve(bob))).toMatchObject({
      state: "failure",
      title: expect.stringMatching(/`acme\/core`.*`members: read`/),
      next: [expect.stringContaining("acme/core"), expect.stringContaining("independent admin")],
    });
  });

  it("are named five at a time", () => {
    const needs = (approvers) => verdictOn(opened({ approvers: [...approvers] })).title;
    expect(needs("abcde")).toMatch(/`d` or `e`$/);
    expect(needs("abcdefg")).toMatch(/`d` or `e` and 2 more$/);
  });
});

describe("code owners", () => {
  const both = "/api/ @bob\n/docs/ @acme/docs\n";

  it("each approve their own paths", () => {
    const pr = owned(both).approve(bob).approve(carol);
    expect(verdictOn(pr)).toMatchObject({
      title: "Needs 1 more independent approval from `acme/docs` for `docs/b.md`",
      next: [expect.stringMatching(/^An approval from `acme\/docs`/), expect.stringContaining("bypass")],
    });
    expect(stateOf(pr.approve(erin))).toBe("success");
  });

  it("cannot be replaced by another writer when the owner requested the change", () => {
    const pr = owned("* @bob\n").label(bob, "swarm:fix").approve(bob).approve(carol);
    expect(stateOf(pr)).toBe("pending");
  });

  it("can be replaced by a login listed beside `codeowners`", () => {
    expect(stateOf(owned(both, { approvers: ["codeowners", carol] }).approve(carol))).toBe("success");
  });

  it("still have to give the required number of approvals", () => {
    const pr = owned(both, { approvals: 3 }).approve(bob).approve(dave);
    expect(verdictOn(pr)).toMatchObject({
      title: expect.stringMatching(/^Needs 1 more .* `bob`/),
      next: { length: 3 },
    });
    expect(stateOf(pr.approve(erin))).toBe("success");
  });

  it("leave a change that nobody owns to any writer, or to those listed", () => {
    expect(stateOf(owned("/web/ @bob\n").approve(dave))).toBe("success");
    expect(stateOf(owned("/web/ @bob\n", { approvers: ["codeowners", carol] }).approve(dave))).toBe("pending");
  });

  it("need an admin for files that GitHub does not list", () => {
    const pr = owned("* @bob\n").approve(bob);
    pr.world.hidden.paths = true;
    expect(verdictOn(pr)).toMatchObject({ state: "pending", title: expect.stringMatching(/an admin, for the files/) });
    expect(stateOf(pr.approve(admin))).toBe("success");
  });

  it.each([
    [undefined, /no CODEOWNERS file/],
    ["* bob@example.com\n", /whose address `bob@example.com` is/],
    ["* @acme/secret @bob\n", /`acme\/secret` cannot be read/],
  ])("cannot be resolved from %j", (codeowners, why) => {
    const { state, title } = verdictOn(owned(codeowners).approve(bob));
    expect([state, title]).toEqual(["failure", expect.stringMatching(why)]);
  });

  it("may include an address beside a login", () => {
    expect(stateOf(owned("* carol@example.com @bob\n").approve(bob))).toBe("success");
  });
});
