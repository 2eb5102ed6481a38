import { expect, test } from "vitest";
import { config, failure, pending, success, throughBothHosts } from "../support/hosts.ts";

const CHANGE = { "src/greet.ts": "export const greeting = 'hi';\n" };

throughBothHosts("Approvals", (world) => {
  test("with no review the check waits and says who may approve; an independent writer turns it green", async () => {
    const repo = world.repo();
    const pr = repo.openPull("alice", CHANGE);
    expect(await repo.gate(pr)).toMatchObject({
      state: "pending",
      title: "Needs 1 independent approval from anyone with write access",
      kind: world.name === "App" ? "check_run" : "status",
      by: world.self,
    });
    pr.approve("bob");
    expect(await repo.gate(pr)).toMatchObject({ state: "success", title: "Approved by bob" });
  });

  test("a bot, a machine user, a reader and a deleted account are each refused with the reason", async () => {
    const repo = world.repo(config("gate:\n  machine_users: [Carol]"));
    repo.setPermission("leaver", "write");
    const pr = repo.openPull("alice", CHANGE);
    for (const who of ["helper[bot]", "carol", "rita", "leaver"]) pr.approve(who);
    world.github.deleteAccount("leaver");
    const { state, details } = await repo.gate(pr);
    expect(state).toBe("pending");
    expect(details).toContain("helper[bot] no is a bot");
    expect(details).toContain("carol no is listed in machine_users");
    expect(details).toContain("rita no has no write access");
    expect(details).toContain("unknown no the account was deleted");
  });

  test("one person twice is one approval", async () => {
    const repo = world.repo(config("gate:\n  approvals: 2"));
    const pr = repo.openPull("alice", CHANGE);
    pr.approve("bob");
    pr.approve("bob");
    expect(await repo.gate(pr)).toMatchObject(pending("bob no replaced by their later review"));
    pr.approve("carol");
    expect(await repo.gate(pr)).toMatchObject(success());
  });

  test("a later comment leaves an approval standing", async () => {
    const repo = world.repo();
    const pr = repo.openPull("alice", CHANGE);
    pr.approve("bob");
    pr.reviewComment("bob");
    expect(await repo.gate(pr)).toMatchObject(success());
  });

  test("a dismissal ends an approval, and never revives an earlier one", async () => {
    const repo = world.repo();
    const pr = repo.openPull("alice", CHANGE);
    const approval = pr.approve("bob");
    expect(await repo.gate(pr)).toMatchObject(success());
    pr.dismiss("adam", approval);
    expect(await repo.gate(pr)).toMatchObject(pending("the review was dismissed"));
    pr.approve("carol");
    pr.dismiss("adam", pr.requestChanges("carol"));
    expect(await repo.gate(pr)).toMatchObject(pending("carol no replaced"));
  });

  test("a writer's request for changes fails the check until it is withdrawn; a reader's blocks nothing", async () => {
    const repo = world.repo();
    const pr = repo.openPull("alice", CHANGE);
    pr.approve("bob");
    pr.requestChanges("rita");
    const request = pr.requestChanges("carol");
    expect(await repo.gate(pr)).toMatchObject({ state: "failure", title: "Changes requested by carol" });
    pr.dismiss("adam", request);
    expect(await repo.gate(pr)).toMatchObject(success());
  });

  test("a draft waits even when approved", async () => {
    const repo = world.repo();
    const pr = repo.openPull("alice", CHANGE, { draft: true });
    pr.approve("bob");
    expect(await repo.gate(pr)).toMatchObject(pending("Mark the pull request as ready"));
    pr.markReady("alice");
    expect(await repo.gate(pr)).toMatchObject(success());
  });

  test("an approver who loses write access no longer counts", async () => {
    const repo = world.repo();
    const pr = repo.openPull("alice", CHANGE);
    pr.approve("bob");
    expect(await repo.gate(pr)).toMatchObject(success());
    repo.setPermission("bob", "read");
    await repo.sweep();
    expect(pr.check().state).toBe("pending");
  });

  test("a pull request cannot lower its own requirement, by config or by removing a label", async () => {
    const repo = world.repo(config("gate:\n  approvals: { full: 2 }"));
    const lowering = repo.openPull("alice", config("gate:\n  approvals: 1"));
    lowering.approve("bob");
    expect(await repo.gate(lowering)).toMatchObject(pending("The recipe is full"));

    const pr = repo.openPull("alice", CHANGE);
    pr.label("carol", "Security");
    pr.unlabel("alice", "Security");
    pr.approve("bob");
    expect(await repo.gate(pr)).toMatchObject(pending("The label Security still counts"));
    pr.label("carol", "Security");
    pr.unlabel("carol", "Security");
    expect(await repo.gate(pr)).toMatchObject(success());
  });

  test("a broken config blocks with file, line and fix, and an admin can approve its repair", async () => {
    const repo = world.repo(config("version: 1\ngate:\n  aprovals: 2\n"));
    const pr = repo.openPull("alice", CHANGE);
    pr.approve("bob");
    expect(await repo.gate(pr)).toMatchObject(
      failure(".github/swarm.yml:3: Unknown key gate.aprovals. Did you mean approvals?"),
    );

    const repair = repo.openPull("alice", config("version: 1\n"));
    repair.approve("bob");
    expect(await repo.gate(repair)).toMatchObject(pending("An approval from an admin"));
    repair.approve("adam");
    expect(await repo.gate(repair)).toMatchObject(success());

    repair.merge("adam");
    await repo.settle();
    expect(pr.check().state).toBe("success");
  });

  test("a pull request that would break the config fails with file, line and fix", async () => {
    const repo = world.repo();
    const pr = repo.openPull("alice", config("\ncomment: sometimes\n"));
    pr.approve("bob");
    const check = await repo.gate(pr);
    expect(check).toMatchObject(failure(".github/swarm.yml:2"));
    expect(check.details).toMatch(/always.*risky.*off/);
  });

  test("a team that the token cannot read names the missing permission", async () => {
    const { members: _, ...appPermissions } = world.github.app.permissions;
    const repo = world.repo({}, { teams: { core: ["bob"] }, appPermissions });
    repo.push("adam", config(`gate:\n  approvers: ${repo.owner}/core`));
    const pr = repo.openPull("alice", CHANGE);
    pr.approve("bob");
    expect(await repo.gate(pr)).toMatchObject(failure("members: read"));
  });

  test.runIf(world.name === "App")("approvers may be a team, and differ by recipe", async () => {
    const repo = world.repo({}, { teams: { security: ["carol"] } });
    repo.push("adam", config(`gate:\n  approvers:\n    full: "@${repo.owner}/Security"`));
    const pr = repo.openPull("alice", CHANGE);
    pr.approve("bob");
    expect(await repo.gate(pr)).toMatchObject(success());
    pr.label("tom", "swarm : Full");
    expect(await repo.gate(pr)).toMatchObject(pending("bob no is not among the approvers"));
    pr.approve("carol");
    expect(await repo.gate(pr)).toMatchObject(success());
  });

  test("with code owners, neither the owner who ordered the change nor a non-owner will do", async () => {
    const repo = world.repo({
      ...config("gate:\n  approvers: codeowners"),
      CODEOWNERS: "* @carol\r\n/src/ @alice @adam\r\n",
    });
    const issue = repo.openIssue("rita");
    issue.label("alice", "swarm");
    const pr = repo.openPull(world.self, CHANGE, { branch: `swarm/issue-${issue.number}` });
    for (const who of ["alice", "bob", "carol"]) pr.approve(who);
    expect(await repo.gate(pr)).toMatchObject(pending("An approval from alice or adam for src/greet.ts"));
    pr.approve("adam");
    expect(await repo.gate(pr)).toMatchObject(success());
  });
});
