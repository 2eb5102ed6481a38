import { describe, expect, it } from "vitest";
import { judge } from "../../src/gate/judge.ts";
import { factsOf } from "./world/facts.ts";
import { opened, stateOf, verdictOn } from "./world/helpers.ts";
import { admin, bob, carol, dave, reader } from "./world/people.ts";
import { World } from "./world/world.ts";

const CONFIG = ".github/swarm.yml";
const repair = { [CONFIG]: "version: 1\n" };
const problems = [{ file: CONFIG, line: 2, message: "Unknown key." }];

function whileBroken(edit) {
  const pr = opened({}, { edit });
  pr.world.config = { ok: false, problems };
  return pr;
}

describe("a broken config on the default branch", () => {
  it.each([
    ["other work", { "a.ts": "a\n" }],
    ["a repair with other work", { ...repair, "a.ts": "a\n" }],
    ["an empty change", {}],
  ])("fails %s, with the line and how to repair it", (_, edit) => {
    expect(verdictOn(whileBroken(edit).approve(admin))).toMatchObject({
      state: "failure",
      problems,
      next: [expect.stringContaining("independent admin")],
    });
  });

  it("is repaired with an admin's approval", () => {
    const pr = whileBroken(repair).approve(bob);
    expect(verdictOn(pr)).toMatchObject({
      title: "Needs 1 independent approval from an admin",
      notes: [expect.stringContaining("is broken"), expect.stringContaining("Until that is repaired")],
    });
    expect(stateOf(pr.approve(admin))).toBe("success");
  });

  it("is not repaired by an admin whom the organisation lists as a machine", () => {
    const facts = factsOf(whileBroken(repair).approve(admin));
    expect(judge({ ...facts, organisationGate: new World({ machine_users: [admin] }).config.value.gate }).state).toBe(
      "pending",
    );
  });

  it("is not repaired by an admin who contributed, or over a writer's request for changes", () => {
    expect(
      stateOf(
        whileBroken(repair)
          .push(admin, { [CONFIG]: "{}\n" })
          .approve(admin),
      ),
    ).toBe("pending");
    expect(stateOf(whileBroken(repair).approve(admin).requestChanges(bob))).toBe("failure");
  });

  it("is not repaired by a change whose other files GitHub may be hiding", () => {
    const pr = whileBroken(repair).approve(admin);
    pr.world.hidden.paths = true;
    expect(stateOf(pr)).toBe("failure");
  });
});

describe("a change to a working config", () => {
  it("does not apply to itself, and needs no admin", () => {
    const pr = opened({ approvals: 2 }, { edit: { [CONFIG]: "gate: { approvals: 1 }\n" } });
    expect(stateOf(pr.approve(admin))).toBe("pending");
    expect(stateOf(pr.approve(bob))).toBe("success");
  });

  it.each([CONFIG, ".github/swarm.yaml"])("fails if it breaks %s", (file) => {
    const pr = opened({}, { edit: { [file]: "gate:\n  approvals: 0\n", "a.ts": "a\n" } }).approve(bob);
    expect(verdictOn(pr)).toMatchObject({ state: "failure", problems: [{ file, line: 2 }], next: { length: 1 } });
  });

  it("is looked for when GitHub does not list every file", () => {
    const pr = opened().approve(bob);
    const broken = () => ({ proposedConfigProblems: () => problems });
    expect(stateOf(pr, broken)).toBe("success");
    pr.world.hidden.paths = true;
    expect(stateOf(pr, broken)).toBe("failure");
  });
});

describe("approvers who cannot approve", () => {
  function naming(approvers, edit = repair) {
    const pr = opened({ approvers }, { edit });
    Object.assign(pr.world.teams, { "acme/former": [reader], "acme/core": [reader, carol] });
    pr.world.codeowners = `* @${reader}\n`;
    return pr;
  }

  it.each([
    ["acme/secret", /cannot be read/],
    [reader, /names `rita`, who has no write access/],
    ["acme/former", /too few people with write access can approve/],
    ["codeowners", /too few people with write access can approve/],
  ])("let an admin approve a change to the config alone: %s", (approvers, why) => {
    expect(verdictOn(naming(approvers).approve(admin))).toMatchObject({
      state: "success",
      notes: [expect.stringMatching(why), expect.anything()],
    });
    expect(stateOf(naming(approvers, { ...repair, "a.ts": "a\n" }).approve(admin))).not.toBe("success");
  });

  it("do not let an admin stand in for a lower recipe that can be met", () => {
    const pr = opened({ approvals: { team: 2 }, approvers: { full: [reader] } }, { edit: repair });
    expect(stateOf(pr.label(bob, "swarm:team").approve(admin))).toBe("pending");
    expect(stateOf(pr.approve(carol))).toBe("success");
  });

  it("do not stand in the way of those who can", () => {
    expect(stateOf(naming([reader, bob]).approve(bob))).toBe("success");
    expect(stateOf(naming([reader, bob]).approve(admin).requestChanges(bob))).toBe("failure");
    expect(stateOf(naming([reader, bob]).approve(admin).requestChanges(dave))).toBe("success");
  });

  it.each([[[bob]], [["acme/core"]], [["codeowners", bob]]])(
    "do not include %j, so an admin's approval is not enough",
    (approvers) => {
      expect(stateOf(naming(approvers).approve(admin))).toBe("pending");
    },
  );
});
