import { expect, test } from "vitest";
import { config, pending, success, throughBothHosts } from "../support/hosts.ts";

const CHANGE = { "src/greet.ts": "export const greeting = 'hi';\n" };
const MORE = { "src/wave.ts": "export const wave = true;\n" };
const COPILOT = "copilot-swe-agent[bot]";
const JULES = "google-labs-jules[bot]";
const SWARM_COMMIT = {
  author: "github-actions[bot]",
  message: "Greet\n\nWritten by the implementer of Swarmgate run 20200101-ab12.",
  date: "2020-01-01T00:00:00Z",
};

throughBothHosts("Following the work", (world) => {
  /** Only the last event is delivered. Each one makes the gate read everything afresh. */
  function afterApproval(repo, pr, who) {
    repo.takeEvents();
    pr.approve(who);
    return repo.gate(pr);
  }

  test.each(["the same commits", "a cherry-pick"])(
    "the requester cannot approve %s in another pull request",
    async (how) => {
      const repo = world.repo();
      const issue = repo.openIssue("rita");
      issue.label("alice", "swarm");
      const original = repo.openPull(world.self, CHANGE, { branch: `swarm/issue-${issue.number}`, ...SWARM_COMMIT });
      original.label("bob", "swarm:fix");
      original.push(world.self, MORE, { ...SWARM_COMMIT, message: "Wave" });
      original.close("carol");
      const isCopy = how === "a cherry-pick";
      const pr = isCopy
        ? repo.openPull("carol", CHANGE, SWARM_COMMIT)
        : repo.openPull("carol", null, { from: original.head });
      if (isCopy) pr.push("carol", MORE, { ...SWARM_COMMIT, message: "Wave" });
      expect(await afterApproval(repo, pr, "alice")).toMatchObject(pending("alice no ordered this change"));
      expect(await afterApproval(repo, pr, "bob")).toMatchObject(pending("set swarm:fix on pull request 2"));
      expect(await afterApproval(repo, pr, "adam")).toMatchObject(success());
    },
  );

  test("a squash of an agent's pull request into somebody's branch keeps its requester", async () => {
    const repo = world.repo();
    const pr = repo.openPull("carol", CHANGE);
    const original = repo.openPull(COPILOT, MORE, { base: pr.branch });
    original.copilotStarted("alice");
    original.merge("carol", { method: "squash", deleteBranch: true });
    expect(await afterApproval(repo, pr, "alice")).toMatchObject(pending("alice no ordered this change"));
    expect(await afterApproval(repo, pr, "bob")).toMatchObject(success());
  });

  test("an agent's commit from nowhere needs one more approval", async () => {
    const repo = world.repo();
    const pr = repo.openPull("carol", CHANGE, SWARM_COMMIT);
    expect(await afterApproval(repo, pr, "alice")).toMatchObject(pending("no event shows who ordered"));
    expect(await afterApproval(repo, pr, "bob")).toMatchObject(success());
  });

  const order = "@jules rewrite this";
  test.each([
    [
      "an inline comment",
      (pr) => pr.reviewComment("bob", { comments: [{ path: "src/greet.ts", line: 1, body: order }] }),
    ],
    ["a review", (pr) => pr.reviewComment("bob", { body: order })],
    ["the description", (pr) => pr.edit("bob", { body: order })],
    ["the title", (pr) => pr.edit("bob", { title: order })],
    ["an issue", (pr, repo) => pr.edit("alice", { body: `Closes #${repo.openIssue("bob", { body: order }).number}` })],
  ])("an order in %s counts, whatever the author edits afterwards", async (_, give) => {
    const repo = world.repo(config(`gate:\n  trusted_bots: ["${JULES}"]`));
    const pr = repo.openPull("alice", CHANGE);
    give(pr, repo);
    pr.push(JULES, MORE);
    pr.edit("alice", { title: "Greet", body: "Nothing to see" });
    pr.comment("carol", "Thanks, @jules");
    expect(await afterApproval(repo, pr, "bob")).toMatchObject(pending("bob no ordered this change"));
    expect(await afterApproval(repo, pr, "carol")).toMatchObject(success());
  });

  test("trusting Copilot does not clear whoever started it", async () => {
    const repo = world.repo(config(`gate:\n  trusted_bots: ["${COPILOT}"]`));
    const pr = repo.openPull(COPILOT, CHANGE);
    pr.copilotStarted("alice");
    expect(await afterApproval(repo, pr, "alice")).toMatchObject(pending("alice no ordered this change"));
    expect(await afterApproval(repo, pr, "bob")).toMatchObject(success());
  });

  const code = (first, last) => `${first}\nconst b = 2;\nconst c = 3;\nconst d = 4;\n${last}\n`;
  const packages = Array.from({ length: 8000 }, (_, i) => `"package-${i}": {\n  "dev": true\n},\n`).join("");
  const lock = (first, last) => `${first}\n${packages}${last}\n`;
  test.each([
    [
      "renamed the file",
      { "a.ts": code("a", "e") },
      { "a.ts": code("A", "e") },
      { "a.ts": null, "b.ts": code("a", "E") },
    ],
    [
      "changed a huge lockfile too",
      { "x.lock": lock("a", "z") },
      { "x.lock": lock("A", "z") },
      { "x.lock": lock("a", "Z") },
    ],
  ])("Update branch stays clean, and approvals stand, after main %s", async (_, files, change, onMain) => {
    const repo = world.repo({ ...files, ...config("gate:\n  approvals: 2") });
    const pr = repo.openPull("alice", change);
    pr.approve("carol");
    repo.push("adam", onMain);
    pr.updateBranch("bob");
    expect(await afterApproval(repo, pr, "bob")).toMatchObject(success());
  });

  test("a push that was merged with the last release does not count against the next", async () => {
    const repo = world.repo(config('gate:\n  trusted_bots: ["release[bot]"]'));
    const first = repo.openPull("release[bot]", { VERSION: "1\n" }, { branch: "release" });
    first.push("bob", { "NOTES.md": "Notes\n" });
    first.merge("alice", { method: "squash" });
    const next = repo.openPull("release[bot]", { VERSION: "2\n" }, { branch: "release", from: "main" });
    expect(await afterApproval(repo, next, "bob")).toMatchObject(success());
    next.push("bob", { "NOTES.md": "More notes\n" }, { author: "alice", committer: "alice" });
    expect(await afterApproval(repo, next, "bob")).toMatchObject(pending("bob no pushed"));
  });

  test("a reviewer may restack a child after its parent's squash, and only then retarget it", async () => {
    const repo = world.repo();
    const parent = repo.openPull("alice", CHANGE);
    const child = repo.openPull("alice", MORE, { base: parent.branch });
    parent.merge("carol", { method: "squash" });
    repo.push("bob", MORE, { branch: child.branch, from: "main", author: "alice" });
    child.retarget("bob", "main");
    expect(await afterApproval(repo, child, "bob")).toMatchObject(success());
  });
});
