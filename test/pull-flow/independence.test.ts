import { expect, test } from "vitest";
import { config, pending, success, throughBothHosts } from "../support/hosts.ts";

const CHANGE = { "src/greet.ts": "export const greeting = 'hi';\n" };
const MORE = { "src/wave.ts": "export const wave = true;\n" };
const COPILOT = "copilot-swe-agent[bot]";

throughBothHosts("Independence", (world) => {
  function swarmPull(repo, requester) {
    const issue = repo.openIssue("carol");
    issue.label(requester, "swarm");
    const options = { branch: `swarm/issue-${issue.number}`, body: `Closes #${issue.number}` };
    return { issue, pr: repo.openPull(world.self, CHANGE, options) };
  }

  test("a committer, a co-author and someone who pushed under another's email do not count", async () => {
    const repo = world.repo();
    const pr = repo.openPull("alice", CHANGE, { committer: "bob", coAuthors: ["carol"] });
    pr.push("adam", MORE, { author: "alice", committer: "alice" });
    for (const who of ["bob", "carol", "adam"]) pr.approve(who);
    const { state, details } = await repo.gate(pr);
    expect(state).toBe("pending");
    expect(details).toMatch(/bob no committed commit .* carol no co-wrote commit .* adam no pushed/);
  });

  test("whoever labelled the issue cannot approve, even with the label and the link gone; its writer can", async () => {
    const repo = world.repo();
    const { issue, pr } = swarmPull(repo, "alice");
    pr.approve("alice");
    expect(await repo.gate(pr)).toMatchObject(pending("alice no ordered this change"));
    issue.unlabel("alice", "swarm");
    pr.edit("alice", { body: "Nothing to see" });
    expect(await repo.gate(pr)).toMatchObject(pending("gate.requester_may_approve"));
    pr.approve("carol");
    expect(await repo.gate(pr)).toMatchObject(success());
  });

  test.each([
    ["alice", success()],
    ["bob", pending("bob no ordered this change: set swarm:fix")],
  ])("asking for changes leaves bob independent unless he orders the fix (%s orders)", async (requester, expected) => {
    const repo = world.repo();
    const pr = repo.openPull("alice", CHANGE);
    pr.requestChanges("bob");
    pr.label(requester, "swarm:fix");
    pr.unlabel(world.self, "swarm:fix");
    pr.push(world.self, MORE);
    pr.approve("bob");
    expect(await repo.gate(pr)).toMatchObject(expected);
  });

  test("approving a plan unchanged is no delegation; continuing with new comments is", async () => {
    const repo = world.repo();
    const { issue, pr } = swarmPull(repo, "alice");
    issue.label("bob", "swarm:continue");
    issue.unlabel(world.self, "swarm:continue");
    issue.comment("adam", "Use the other API");
    issue.label("carol", "swarm:continue");
    pr.approve("carol");
    expect(await repo.gate(pr)).toMatchObject(pending("with new comments"));
    pr.approve("bob");
    expect(await repo.gate(pr)).toMatchObject(success());
  });

  test("whoever started Copilot cannot approve its work, and one other person is enough", async () => {
    const repo = world.repo();
    const pr = repo.openPull(COPILOT, CHANGE);
    pr.copilotStarted("alice");
    pr.approve("alice");
    expect(await repo.gate(pr)).toMatchObject(pending("alice no ordered this change"));
    pr.approve("bob");
    expect(await repo.gate(pr)).toMatchObject(success());
  });

  test("whoever assigned the issue to an agent cannot approve its work", async () => {
    const repo = world.repo();
    const issue = repo.openIssue("carol");
    issue.assign("alice", "coder[bot]");
    const pr = repo.openPull("coder[bot]", CHANGE, { body: `Closes #${issue.number}` });
    pr.approve("alice");
    expect(await repo.gate(pr)).toMatchObject(pending("assigned the work to coder[bot]"));
    pr.approve("bob");
    expect(await repo.gate(pr)).toMatchObject(success());
  });

  test.each(["opens", "pushes"])(
    "an unknown bot that %s needs two approvals, whoever it names as co-author",
    async (act) => {
      const repo = world.repo();
      const named = { coAuthors: ["bob"] };
      const pr = act === "opens" ? repo.openPull("mystery[bot]", CHANGE, named) : repo.openPull("alice", CHANGE);
      if (act === "pushes") pr.push("mystery[bot]", MORE, named);
      pr.approve("carol");
      expect(await repo.gate(pr)).toMatchObject(pending("no event shows who ordered the work of mystery[bot]"));
      pr.approve("adam");
      expect(await repo.gate(pr)).toMatchObject(success());
    },
  );

  test("a bot trusted for some paths is an unknown bot outside them", async () => {
    const repo = world.repo(config('gate:\n  trusted_bots: [{ login: "tidy[bot]", paths: "docs/**" }]'));
    const pr = repo.openPull("alice", CHANGE);
    pr.push("tidy[bot]", { "docs/a.md": "a\n" });
    pr.approve("bob");
    expect(await repo.gate(pr)).toMatchObject(success());
    pr.push("tidy[bot]", MORE);
    pr.approve("bob");
    expect(await repo.gate(pr)).toMatchObject(pending("One more approval is needed"));
  });

  test.each([
    ["dependabot[bot]", {}],
    ["stranger", { fork: true }],
  ])("a pull request by %s gets its comment and check, and needs one approval", async (author, options) => {
    const repo = world.repo();
    const pr = repo.openPull(author, CHANGE, options);
    expect(await repo.gate(pr)).toMatchObject(pending("Needs 1 independent approval"));
    expect(pr.comments()).toMatchObject([{ author: world.self }]);
    pr.approve("bob");
    expect(await repo.gate(pr)).toMatchObject(success());
  });

  test("a solo maintainer may be allowed to approve what they ordered, and the check says so", async () => {
    const repo = world.repo(config("gate:\n  requester_may_approve: alice"));
    const { pr } = swarmPull(repo, "alice");
    pr.push(world.self, MORE, { coAuthors: ["alice"] });
    pr.approve("alice");
    expect(await repo.gate(pr)).toMatchObject({
      state: "success",
      title: "Approved by alice under requester_may_approve",
    });
  });

  test("a suggestion that the author applied leaves its suggester independent; one he applied himself does not", async () => {
    const repo = world.repo();
    const pr = repo.openPull("alice", CHANGE);
    pr.applySuggestion("alice", pr.suggest("bob", "src/greet.ts", "export const greeting = 'hello';\n"));
    pr.approve("bob");
    expect(await repo.gate(pr)).toMatchObject(success());
    pr.applySuggestion("bob", pr.suggest("bob", "src/greet.ts", "export const greeting = 'hey';\n"));
    pr.approve("bob");
    expect(await repo.gate(pr)).toMatchObject(pending("bob no wrote commit"));
  });

  function bothContributed(repo) {
    const pr = repo.openPull("alice", CHANGE);
    pr.push("bob", MORE);
    return pr;
  }

  test("a team of two who both contributed is told about mutual review and the bypass list", async () => {
    const repo = world.repo();
    const pr = bothContributed(repo);
    pr.approve("bob");
    pr.label("alice", "swarm:vouch");
    const check = await repo.gate(pr);
    expect(check).toMatchObject(pending("with gate.mutual_review, each approves the others' work"));
    expect(check.details).toContain("bypass");
  });

  test("with mutual review, an approval and the author's vouch pass together, and neither alone", async () => {
    const repo = world.repo(config("gate:\n  mutual_review: true"));
    const pr = bothContributed(repo);
    pr.label("alice", "swarm:vouch");
    expect(await repo.gate(pr)).toMatchObject(pending("The work of alice needs"));
    pr.approve("bob");
    expect(await repo.gate(pr)).toMatchObject({
      state: "success",
      title: "Approved by bob, alice under mutual_review",
    });
    pr.unlabel("alice", "swarm:vouch");
    expect(await repo.gate(pr)).toMatchObject(pending("The work of bob needs"));
  });

  test("where GitHub hides who pushed, one more approval is needed", async () => {
    const repo = world.repo();
    const pr = repo.openPull("stranger", CHANGE, { fork: true });
    pr.hideActivity();
    await repo.settle();
    pr.approve("bob");
    expect(await repo.gate(pr)).toMatchObject(pending("does not show who made every push"));
    pr.approve("carol");
    expect(await repo.gate(pr)).toMatchObject(success());
  });
});
