import { expect, test } from "vitest";
import { config, throughBothHosts } from "../support/hosts.ts";

const CHANGE = { "a.txt": "a\n" };
const bypassComments = (pr) => pr.comments().filter(({ body }) => body.includes("swarmgate:bypass"));

throughBothHosts("Merges", (world) => {
  test("the approved pull request that installs Swarmgate has no check, and gets no bypass comment", async () => {
    const repo = world.repo();
    const pr = repo.openPull("alice", config("gate: { approvals: { pair: 2 } }\n"));
    pr.approve("bob");
    repo.takeEvents();
    pr.merge("alice", { method: "squash", deleteBranch: true });
    expect([await repo.settle(), pr.check(), pr.comments()]).toEqual([true, undefined, []]);
  });

  test("nor does one that was merged before the check caught up with its approval, or the log with the merge", async () => {
    const repo = world.repo();
    const pr = repo.openPull("alice", CHANGE);
    await repo.settle();
    const start = repo.tip();
    pr.approve("bob");
    pr.merge("adam");
    const body = [
      {
        ref: "refs/heads/main",
        before: "0".repeat(40),
        after: start,
        timestamp: "2020-01-01T00:00:00Z",
        activity_type: "branch_creation",
      },
    ];
    world.github.intercept(
      ({ query }) => query.ref === "refs/heads/main",
      () => ({ status: 200, body }),
      { times: 100 },
    );
    expect([await repo.settle(), pr.check().state, bypassComments(pr)]).toEqual([true, "pending", []]);
  });

  test("the bypass comment names who merged, the commit and what was missing, whatever is approved later", async () => {
    const repo = world.repo(config("gate: { rules: [{ name: Notes, when: { paths: [a.txt] }, approvers: [carol] }] }"));
    const pr = repo.openPull("alice", CHANGE);
    pr.approve("bob");
    const commit = pr.merge("adam");
    pr.approve("carol");
    await repo.settle();
    const [comment, ...more] = bypassComments(pr);
    expect(more).toEqual([]);
    expect(comment.body).toContain(`Merged by \`adam\` as \`${commit.slice(0, 7)}\``);
    expect(comment.body).toContain("Needs 1 independent approval from `carol`, for the rule `Notes`");
  });
});

throughBothHosts("A merge queue that the token may not read", (world) => {
  function queueOfTwo() {
    const repo = world.repo();
    repo.hideMergeQueue();
    const [first, second] = [repo.openPull("alice", CHANGE), repo.openPull("alice", { "b.txt": "b\n" })];
    const approval = first.approve("bob");
    second.approve("bob");
    repo.takeEvents();
    const groups = [first.enqueue("alice"), second.enqueue("alice")];
    return { repo, first, second, approval, groups, states: () => groups.map((sha) => repo.check(sha)?.state) };
  }

  test("groups pass while all in them are approved, and fail when an approval ahead is dismissed", async () => {
    const { repo, first, approval, states } = queueOfTwo();
    expect([await repo.settle(), ...states()]).toEqual([true, "success", "success"]);
    first.dismiss("adam", approval);
    await repo.settle();
    expect(states()).toEqual(["failure", "failure"]);
  });

  test("a group passes once the one ahead has merged", async () => {
    const { repo, states } = queueOfTwo();
    repo.mergeQueued(1);
    await repo.settle();
    expect(states()[1]).toBe("success");
  });

  test("a group that holds an earlier head does not pass on an approval of the new one", async () => {
    const { repo, first, states } = queueOfTwo();
    first.push("alice", { "a.txt": "other\n" });
    first.approve("bob");
    await repo.settle();
    expect(states()).toEqual(["failure", "failure"]);
  });

  test("a branch that only has a group's name gets no green", async () => {
    const { repo, first } = queueOfTwo();
    const commit = repo.push(
      "alice",
      { "unseen.txt": "a\n" },
      { branch: `gh-readonly-queue/main/pr-${first.number}-${repo.tip().slice(0, 12)}` },
    );
    await repo.settle();
    expect(repo.check(commit)).toBeUndefined();
  });

  test("a group waits if GitHub does not show who made the one ahead", async () => {
    const { repo, first, states } = queueOfTwo();
    world.github.intercept(
      ({ query }) => query.ref?.includes(`/pr-${first.number}-`),
      () => ({ status: 200, body: [] }),
      { times: 100 },
    );
    await repo.settle();
    expect(states()).toEqual(["pending", "pending"]);
  });
});
