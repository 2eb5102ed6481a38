import { expect, test } from "vitest";
import { pending, success, throughBothHosts } from "../support/hosts.ts";

const CHANGE = { "a.txt": "a\n" };

throughBothHosts("A check belongs to a commit", (world) => {
  test("a head that an unapproved pull request shares is not green, until that one closes", async () => {
    const repo = world.repo();
    const pr = repo.openPull("alice", CHANGE);
    pr.approve("bob");
    expect(await repo.gate(pr)).toMatchObject(success());
    const sameHead = repo.openPull("stranger", null, { from: pr.head, fork: true });
    const check = await repo.gate(pr);
    expect(check).toMatchObject(pending(`Pull requests ${pr.number}, ${sameHead.number} share this commit`));
    expect(check.title).toContain(`Pull request ${sameHead.number}`);
    sameHead.close("adam");
    expect(await repo.gate(pr)).toMatchObject(success());
  });

  test("a pull request with the same head is found beyond the first hundred open pull requests", async () => {
    const repo = world.repo();
    const sameHead = repo.openPull("alice", CHANGE);
    for (let i = 0; i < 100; i++) repo.openPull("carol", { "b.txt": `${i}\n` });
    const pr = repo.openPull("alice", null, { from: sameHead.head });
    repo.takeEvents();
    pr.approve("bob");
    expect((await repo.gate(pr)).state).toBe("pending");
    for (const other of [pr, sameHead]) other.close("alice");
  });

  test("a closed pull request leaves no green behind", async () => {
    const repo = world.repo();
    const pr = repo.openPull("alice", CHANGE);
    pr.approve("bob");
    await repo.settle();
    pr.close("alice");
    expect((await repo.gate(pr)).state).toBe("pending");
    pr.reopen("alice");
    expect(await repo.gate(pr)).toMatchObject(success());
  });

  test("a merge group passes while all in it are approved, and fails when an approval ahead is dismissed", async () => {
    const repo = world.repo();
    const [first, second] = [repo.openPull("alice", CHANGE), repo.openPull("alice", { "b.txt": "b\n" })];
    const approval = first.approve("bob");
    second.approve("bob");
    repo.takeEvents();
    const groups = [first.enqueue("alice"), second.enqueue("alice")];
    await repo.settle();
    expect(groups.map((sha) => repo.check(sha).state)).toEqual(["success", "success"]);
    first.dismiss("adam", approval);
    await repo.settle();
    expect(groups.map((sha) => repo.check(sha).state)).toEqual(["failure", "failure"]);
    expect(repo.check(groups[1]).title).toContain(`Pull request ${first.number}`);
  });

  test("a merge without green gets one comment that says so; a green one gets none", async () => {
    const repo = world.repo();
    const [green, bypassed] = [repo.openPull("alice", CHANGE), repo.openPull("alice", { "b.txt": "b\n" })];
    green.approve("bob");
    await repo.settle();
    green.merge("alice");
    bypassed.merge("adam");
    bypassed.comment("adam", "/swarm recheck");
    await repo.settle();
    const notices = (pr) => pr.comments().filter(({ body }) => body.includes("merged while"));
    expect([notices(green).length, notices(bypassed).length]).toEqual([0, 1]);
  });
});
