import { expect, test, vi } from "vitest";
import { upsertPull } from "../../src/github/pull-writes.ts";
import { code, HONEST, startLoop, writesTest } from "./loop.ts";

const { setUp } = await startLoop();

const hangs = { when: { wave: "I" }, sleep: 80_000 };
const publishTwice = { edit: ({ jobs }) => Object.assign(jobs, { again: jobs.publish }) };

test("at the job's deadline the run is saved, and swarm:continue finishes it", async () => {
  const { repo, issue, labelAndRun, rescript, runComment } = setUp([writesTest, hangs]);
  const edit = ({ jobs }) => Object.assign(jobs.run.steps.find(({ id }) => id === "swarm").with, { minutes: 0.1 });
  const { jobs } = await labelAndRun(issue, "alice", "swarm", { edit });
  expect(jobs.run.outputs.result).not.toBe("");
  expect(runComment(issue)).toMatch(/goes on with a new budget.*0.1 minutes are over/);

  rescript(HONEST);
  await labelAndRun(issue, "alice", "swarm:continue");
  expect(repo.pulls().map(({ draft, head }) => [draft, repo.file("src/a.sh", head)])).toEqual([[false, code("a")]]);
});

test("a cancelled workflow run keeps the finished tasks, with no pull request", async () => {
  const { repo, issue, labelAndRun, roles, runComment } = setUp([writesTest, hangs]);
  const cancel = new AbortController();
  const played = labelAndRun(issue, "alice", "swarm", { cancel: { run: cancel.signal } });
  await vi.waitUntil(() => roles().includes("implementer"), { timeout: 60_000 });
  cancel.abort();
  await played;
  expect(runComment(issue)).toMatch(/The work so far is on swarm\/issue-1.*The workflow run was cancelled/);
  expect([repo.pulls(), repo.file("test/a.test.sh", "swarm/issue-1")]).toEqual([[], expect.any(String)]);
});

test("publishing again opens no second pull request", async () => {
  const { repo, issue, labelAndRun } = setUp();
  expect((await labelAndRun(issue, "alice", "swarm", publishTwice)).results.again).toBe("success");
  expect([repo.pulls().length, repo.branches()]).toEqual([1, ["main", "swarmgate/spend", "swarm/issue-1"]]);
});

test("publishing again posts no second review, and a new label does", async () => {
  const { repo, labelAndRun } = setUp([]);
  const pr = repo.openPull("carol", { "src/a.sh": code("b") });
  expect((await labelAndRun(pr, "alice", "swarm:review", publishTwice)).results.again).toBe("success");
  expect(pr.reviews()).toHaveLength(1);
  await labelAndRun(pr, "alice", "swarm:review");
  expect(pr.reviews()).toHaveLength(2);
});

test("a pull request that a person opened for the work keeps their text, and gets the recipe's label", async () => {
  const { repo, as } = setUp();
  const pr = repo.openPull("carol", { "a.txt": "a\n" }, { branch: "swarm/issue-1", body: "Mine", draft: true });
  const proposal = { head: pr.branch, base: "main", title: "T", body: "Ours", draft: false, labels: ["swarm:team"] };
  expect(await upsertPull(as({ contents: "write", "pull-requests": "write" }), proposal)).toBe(pr.number);
  expect([pr.view().body, pr.draft, pr.view().labels]).toEqual(["Mine", true, ["swarm:team"]]);
});
