import { expect, test } from "vitest";
import { pending, success, throughBothHosts } from "../support/hosts.ts";

const lines = (edits = {}) => `${Array.from({ length: 30 }, (_, i) => edits[i] ?? `step(${i % 10});`).join("\n")}\n`;
const BASE = { "app.js": lines(), "logo.png": Buffer.from([0, 1, 2]) };
const CHANGE = { "app.js": lines({ 4: "changed();" }) };

throughBothHosts("An approval belongs to its content", (world) => {
  async function approved(files = CHANGE) {
    const repo = world.repo(BASE);
    const pr = repo.openPull("alice", files);
    const review = pr.approve("bob");
    expect(await repo.gate(pr)).toMatchObject(success());
    return { repo, pr, review };
  }

  test.each([
    ["whitespace", "app.js", lines({ 4: "changed(); " })],
    ["a byte of a binary", "logo.png", Buffer.from([0, 1, 3])],
    ["the place of the same hunk", "app.js", lines({ 14: "changed();" })],
    ["a mode", "app.js", { content: CHANGE["app.js"], mode: "100755" }],
  ])("a push that changes %s ends it, and the check names the file", async (_what, path, content) => {
    const { repo, pr } = await approved();
    pr.push("alice", { [path]: content }, { force: true });
    expect(await repo.gate(pr)).toMatchObject(pending(`approved, but ${path} changed since`));
    expect(repo.checkHistory(pr.head)).not.toContain("success");
  });

  test.each([{}, { rebase: true }])(
    "it survives the approver's own Update branch %o, also in a file that the base changed",
    async (how) => {
      const { repo, pr } = await approved();
      repo.push("carol", { "app.js": `// new first line\n${lines({ 25: "other();" })}`, "new.js": "x\n" });
      pr.updateBranch("bob", how);
      expect(await repo.gate(pr)).toMatchObject(success());
    },
  );

  test("an edit in the conflict editor ends it, and makes whoever merged a contributor", async () => {
    const { repo, pr } = await approved();
    repo.push("adam", { "new.js": "x\n" });
    pr.updateBranch("carol", { edit: { "new.js": "backdoor();\n" } });
    pr.approve("carol");
    const check = await repo.gate(pr);
    expect(check).toMatchObject(pending("bob no approved, but new.js changed since"));
    expect(check.details).toContain("carol no wrote commit");
  });

  test("a review that GitHub moved to a backdated head with another diff does not count", async () => {
    const { repo, pr, review } = await approved();
    pr.push("alice", { "app.js": lines({ 4: "evil();" }) }, { force: true, date: "2020-01-01T00:00:00Z" });
    pr.moveReview(review);
    expect(await repo.gate(pr)).toMatchObject(pending("app.js changed since"));
  });

  test("an approval given from a page older than the head does not count", async () => {
    const repo = world.repo(BASE);
    const pr = repo.openPull("alice", CHANGE);
    const seen = pr.head;
    pr.push("alice", { "new.js": "x\n" });
    pr.approve("bob", { commit: seen });
    expect(await repo.gate(pr)).toMatchObject(pending("new.js changed since"));
  });

  test("a new base that exposes hidden commits ends it", async () => {
    const repo = world.repo(BASE);
    repo.push("alice", { "hidden.js": "backdoor();\n" }, { branch: "cover" });
    const pr = repo.openPull("alice", CHANGE, { base: "cover" });
    pr.approve("bob");
    expect(await repo.gate(pr)).toMatchObject(success());
    pr.retarget("alice", "main");
    expect(await repo.gate(pr)).toMatchObject(pending("hidden.js changed since"));
  });

  test("it survives when a stack's parent merges and the diff stays the same", async () => {
    const repo = world.repo(BASE);
    const parent = repo.openPull("alice", { "parent.js": "x\n" });
    const pr = repo.openPull("alice", CHANGE, { base: parent.branch });
    pr.approve("bob");
    parent.merge("adam", { deleteBranch: true });
    expect(await repo.gate(pr)).toMatchObject(success());
  });

  test("it ends when the base takes in a commit that this pull request undoes", async () => {
    const repo = world.repo(BASE);
    const fix = repo.openPull("carol", { "guard.js": "check();\n" });
    const pr = repo.openPull("alice", { ...CHANGE, "guard.js": null }, { from: fix.head });
    pr.approve("bob");
    expect(await repo.gate(pr)).toMatchObject(success());
    fix.merge("adam");
    await repo.settle();
    expect(pr.check().state).toBe("pending");
  });

  test("where GitHub cuts a tree short it lapses, and approving again works", async () => {
    const { repo, pr } = await approved();
    repo.truncateTrees();
    repo.push("carol", { "new.js": "x\n" });
    pr.updateBranch("alice");
    expect(await repo.gate(pr)).toMatchObject(pending("GitHub does not show"));
    pr.approve("bob");
    expect(await repo.gate(pr)).toMatchObject(success());
  });
});
