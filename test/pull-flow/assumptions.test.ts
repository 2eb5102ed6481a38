// What people see if GitHub does not behave as docs/releasing.md assumes under "The first live trial".
import { expect, test } from "vitest";
import { runAction } from "../support/action-process.ts";
import { isSnapshot, pending, success, throughBothHosts } from "../support/hosts.ts";

const CHANGE = { "a.txt": "a\n" };
const RECHECK = { name: "workflow_dispatch", payload: {} };
const REFUSED = { status: 403, body: { message: "Resource not accessible by integration" } };
const logOf =
  (branch: string) =>
  ({ path, query }) =>
    path.endsWith("/activity") && query.ref.includes(branch);

throughBothHosts("If an assumption about GitHub is false", (world) => {
  const always = (match, reply) => world.github.intercept(match, () => reply, { times: Infinity });

  async function approved() {
    const repo = world.repo();
    const pr = repo.openPull("alice", CHANGE);
    await repo.settle();
    pr.approve("bob");
    return { repo, pr };
  }

  test("a token that may read no activity log counts no approval, and the check says so", async () => {
    const { repo, pr } = await approved();
    pr.approve("carol");
    always(logOf(""), REFUSED);
    const check = await repo.gate(pr);
    expect(check).toMatchObject(pending("No approval can count while GitHub hides the activity log of main"));
    expect(check.details).toContain("it refuses Swarmgate the branch's activity log");
  });

  test("an empty activity log is named", async () => {
    const { repo, pr } = await approved();
    always(logOf(""), { status: 200, body: [] });
    expect(await repo.gate(pr)).toMatchObject(pending("the branch's activity log is empty"));
  });

  test("a late activity log is named, and the recheck that is advised turns the check green", async () => {
    const { repo, pr } = await approved();
    const created = { ref: `refs/heads/${pr.branch}`, before: "0".repeat(40), after: pr.head };
    const body = [{ ...created, timestamp: "2020-01-01T00:00:00Z", activity_type: "branch_creation" }];
    repo.push("carol", { "b.txt": "b\n" });
    pr.updateBranch("alice");
    const catchUp = always(logOf(pr.branch), { status: 200, body });
    const check = await repo.gate(pr);
    expect(check).toMatchObject(pending("activity log does not have the latest push yet"));
    expect(check.details).toContain("Comment /swarm recheck in a minute");
    catchUp();
    pr.comment("bob", "/swarm recheck");
    expect(await repo.gate(pr)).toMatchObject(success());
  });

  test.each([
    ["the log of its branch is hidden", logOf("gh-readonly-queue"), REFUSED],
    ["its branch is not listed", ({ path }) => path.includes("matching-refs"), { status: 200, body: [] }],
  ])("where the queue is hidden and %s, a merge group waits, and says why", async (_name, match, reply) => {
    const { repo, pr } = await approved();
    await repo.settle();
    repo.hideMergeQueue();
    always(match, reply);
    const group = pr.enqueue("alice");
    await repo.settle();
    expect(repo.check(group)).toMatchObject({
      state: "pending",
      title: expect.stringContaining("does not see this group in the merge queue"),
    });
  });

  test("the late event of a merge group that has merged posts nothing on its commit", async () => {
    const { repo, pr } = await approved();
    const group = pr.enqueue("alice");
    repo.mergeQueued(1);
    await repo.settle();
    expect(repo.check(group)).toBeUndefined();
  });

  test("a field that the token may not read resets the check, which names the field", async () => {
    const { repo, pr } = await approved();
    await repo.settle();
    const errors = [{ ...REFUSED.body, type: "FORBIDDEN", path: ["repository", "pullRequest", "isInMergeQueue"] }];
    always(isSnapshot, { status: 200, body: { data: null, errors } });
    pr.comment("bob", "/swarm recheck");
    expect([await repo.settle(), pr.check().state]).toEqual([false, "pending"]);
    const said =
      world.name === "App"
        ? pr.check().summary
        : (await runAction(world.github, repo, RECHECK, { "pull-request": 1 })).log;
    expect(said).toContain("isInMergeQueue");
  });
});
