import { describe, expect, it } from "vitest";
import { approvalStatus, opened, stateOf, verdictOn } from "./world/helpers.ts";
import { alice, bob, carol, reader, swarm } from "./world/people.ts";
import { World } from "./world/world.ts";

const mutual = { mutual_review: true };

describe("two people who both contributed", () => {
  it("are told about mutual_review once one of them approves", () => {
    const pr = opened().push(bob).approve(reader);
    expect(verdictOn(pr).next.join()).not.toMatch(/mutual_review/);
    expect(verdictOn(pr.approve(bob))).toMatchObject({
      state: "pending",
      next: [expect.anything(), expect.stringContaining("`gate.mutual_review`"), expect.anything()],
    });
  });

  it("cannot vouch without mutual_review", () => {
    expect(approvalStatus(opened().push(bob).vouch(alice), alice)).toBe("`swarm:vouch` needs `gate.mutual_review`");
  });
});

describe("under mutual_review", () => {
  it("an approval and a vouch pass, and the check says why", () => {
    expect(
      verdictOn(opened(mutual).push(bob).approve(bob).vouch(alice, "Swarm : Vouch").label(bob, "docs")),
    ).toMatchObject({
      state: "success",
      title: "Approved by `bob`, `alice` under `mutual_review`",
      approvals: [
        { by: bob, counted: true, reason: expect.stringMatching(/^approved; wrote .* covers only the others' work$/) },
        { by: alice, counted: true, reason: expect.stringMatching(/^vouched; opened/) },
      ],
    });
  });

  it("an approval alone does not, and the author is told to vouch", () => {
    expect(verdictOn(opened(mutual).push(bob).approve(bob))).toMatchObject({
      state: "pending",
      next: [
        "An approval from anyone with write access.",
        expect.stringMatching(/^The work of `bob` needs an approval from someone else. The author can vouch/),
        expect.anything(),
      ],
    });
  });

  it("a vouch alone does not", () => {
    expect(verdictOn(opened(mutual).push(bob).vouch(alice))).toMatchObject({
      state: "pending",
      next: expect.arrayContaining(["The work of `alice` needs an approval from someone else."]),
    });
  });

  it("a deleted author is not told to vouch", () => {
    const { next } = verdictOn(new World(mutual).open(null, { pushedBy: bob }).approve(bob));
    expect(next).toContain("The work of `bob` needs an approval from someone else.");
  });

  it("a contributor whose approval lapsed is not offered what is already on", () => {
    expect(verdictOn(opened(mutual).push(bob).approve(bob).push(alice)).next.join()).not.toMatch(/mutual_review/);
  });

  it("an independent approval is enough", () => {
    const pr = opened(mutual).push(bob).approve(carol);
    expect(verdictOn(pr).title).toBe("Approved by `carol`");
    expect(verdictOn(pr.approve(bob)).title).toMatch(/under `mutual_review`$/);
  });

  it("a commit that both wrote needs a third person", () => {
    const pr = opened(mutual)
      .push(bob, undefined, { coAuthors: [alice] })
      .approve(bob)
      .vouch(alice);
    expect(stateOf(pr)).toBe("pending");
    expect(stateOf(pr.approve(carol))).toBe("success");
  });

  it("two requesters, or two pushers, cover each other", () => {
    const fixed = opened(mutual).label(bob, "swarm:fix").label(carol, "swarm:fix").push(swarm);
    const unlinked = { author: null, committer: null };
    const pushed = opened(mutual).push(bob, undefined, unlinked).push(carol, undefined, unlinked);
    for (const pr of [fixed, pushed]) {
      expect(stateOf(pr.approve(bob))).toBe("pending");
      expect(stateOf(pr.approve(carol))).toBe("success");
    }
  });

  it("each piece of work needs the full number of approvals", () => {
    const pr = opened({ ...mutual, approvals: 2 })
      .push(bob)
      .push(carol)
      .approve(bob)
      .approve(carol);
    expect(stateOf(pr)).toBe("pending");
    expect(stateOf(pr.vouch(alice))).toBe("success");
  });

  it("a code owner's own work needs another owner", () => {
    const pr = opened({ ...mutual, approvers: "codeowners" }, { edit: { "a.ts": "a\n", "b.md": "b\n" } });
    pr.world.codeowners = "*.ts @bob\n*.md @carol\n";
    expect(stateOf(pr.push(bob, { "a.ts": "b\n" }).approve(bob).approve(carol))).toBe("pending");
  });
});

describe("a vouch", () => {
  const approved = () => opened(mutual).push(bob).approve(bob);

  it("counts only from the author", () => {
    const { state, approvals } = verdictOn(approved().vouch(alice).vouch(carol));
    expect([state, approvals[1]]).toEqual([
      "pending",
      { by: carol, counted: false, reason: "only the author can set `swarm:vouch`" },
    ]);
  });

  it("ends when the label is removed", () => {
    expect(stateOf(approved().label(bob, "docs").vouch(alice).unlabel(alice, "swarm:vouch"))).toBe("pending");
  });

  it("is bound to content as an approval is", () => {
    const pr = approved().vouch(alice);
    expect(stateOf(pr.rebase(bob))).toBe("success");
    expect(approvalStatus(pr.push(bob).approve(bob), alice)).toBe("vouched, but `src/app.ts` changed since");
  });

  it("needs write access", () => {
    expect(approvalStatus(new World(mutual).open(reader).push(bob).vouch(reader), reader)).toBe("has no write access");
  });
});
