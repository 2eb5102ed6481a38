import { readFileSync } from "node:fs";
import { execa } from "execa";
import { expect, test, vi } from "vitest";
import { parse } from "yaml";
import { HONEST, plans, SECRET, startLoop, writesTest } from "../label-flow/loop.ts";
import { built } from "../support/build.ts";
import { scratch, scratchRepository } from "../support/scratch.ts";
import { capOf, fileOf, MONTH, part, recorded, writeRecord } from "./record.ts";

const { github, setUp } = await startLoop();
// The record's times are the real clock's, and a merge must come after them.
github.advance(Date.now() / 1000 + 3600 - github.now);

const costing = (cost_usd: number, script = HONEST) =>
  [...script, { when: {} }].map((entry) => ({ ...entry, usage: { tokens: 1000, cost_usd } }));
const setCap = ({ repo }, cap: number) => {
  const config = JSON.parse(repo.file(".github/swarm.yml"));
  repo.push("alice", { ".github/swarm.yml": JSON.stringify({ run: { ...config.run, ...capOf(cap).run } }) });
};
const spend = ({ repo }, flags: string[], cwd = scratch().root) =>
  execa(process.execPath, [built("cli"), "spend", ...flags], {
    cwd,
    env: { PATH: process.env.PATH, GITHUB_API_URL: github.url, GITHUB_TOKEN: repo.userToken("bob") },
    extendEnv: false,
    reject: false,
  });

test("a run stops at what is left of the month, goes on once the cap is raised, and each part counts once", async () => {
  const fixture = setUp(costing(1), capOf(10));
  const { repo, issue, labelAndRun, roles, runComment } = fixture;
  writeRecord(fixture, fileOf(part(9)));
  await labelAndRun(issue, "alice", "swarm");
  expect(roles()).toHaveLength(1);
  expect(runComment(issue)).toContain("The run has spent the $1.00 that was left of the monthly cap.");
  expect((await labelAndRun(issue, "alice", "swarm:continue")).results.run).toBe("skipped");

  setCap(fixture, 50);
  const edit = ({ jobs }) => Object.assign(jobs, { again: jobs.publish });
  await labelAndRun(issue, "alice", "swarm:continue", { edit });
  const runCost = roles().length;
  expect((await recorded(fixture)).slice(1)).toMatchObject([
    { kind: "start", status: "budget_exhausted", cost_usd: 1, tokens: 1000 },
    { kind: "continue", status: "completed", cost_usd: runCost - 1 },
  ]);

  const [pull] = repo.pulls();
  await labelAndRun(pull, "bob", "swarm:review");
  pull.merge("bob");
  const all = roles().length;
  expect(all).toBeGreaterThan(runCost);
  const { stdout } = await spend(fixture, ["--repo", repo.fullName, "--json"]);
  expect(JSON.parse(stdout)).toMatchObject({
    cap: { month: MONTH, monthly_cost_usd: 50, left_usd: 41 - all },
    total: { runs: 3, cost_usd: 9 + all },
    merged: { pulls: [{ number: 2, issue: 1, runs: 2, cost_usd: all }], all_in_cost_usd: 9 + all },
  });
}, 240_000);

test("a run that goes on within its old budget may spend all that is left, and no more", async () => {
  const fixture = setUp(costing(1, [plans("Add a"), ...HONEST]), capOf(3));
  await fixture.labelAndRun(fixture.issue, "alice", "swarm:team");
  await fixture.labelAndRun(fixture.issue, "alice", "swarm:continue");
  expect(await recorded(fixture)).toMatchObject([
    { recipe: "team", status: "awaiting_plan_approval", cost_usd: 1 },
    { recipe: "team", status: "budget_exhausted", cost_usd: 2 },
  ]);
});

test("the run job starts no agent if the cap was reached while it waited", async () => {
  const fixture = setUp(HONEST, capOf(10));
  const before = { run: () => writeRecord(fixture, fileOf(part(10))) };
  await fixture.labelAndRun(fixture.issue, "alice", "swarm", { before, fails: ["run"] });
  expect(fixture.runComment(fixture.issue)).toContain("because the monthly cap of $10.00 is reached");
  expect([fixture.roles(), (await recorded(fixture))[1].status]).toEqual([[], "not_started"]);
});

test("a job whose machine dies counts with its budget", async () => {
  const fixture = setUp(HONEST, capOf(10, { max_cost_usd: 4 }));
  await fixture.labelAndRun(fixture.issue, "alice", "swarm", { before: { run: () => "lost" }, fails: ["run"] });
  expect(fixture.runComment(fixture.issue)).toMatch(/ended without a result.*whole budget of \$4\.00/);
  expect(await recorded(fixture)).toMatchObject([{ status: "unreported", assumed_usd: 4 }]);
});

test("a cancelled workflow run is recorded with what it had spent", async () => {
  const fixture = setUp(costing(2, [writesTest, { when: { wave: "I" }, sleep: 80_000 }]));
  const cancel = new AbortController();
  const played = fixture.labelAndRun(fixture.issue, "alice", "swarm", { cancel: { run: cancel.signal } });
  await vi.waitUntil(() => fixture.roles().includes("implementer"), { timeout: 60_000 });
  cancel.abort();
  await played;
  expect(await recorded(fixture)).toMatchObject([{ status: "cancelled", cost_usd: 2 }]);
});

test("work that may not be published is recorded, without a cap too", async () => {
  const leaks = { when: { wave: "I" }, write: { "src/a.sh": `echo a\n# ${SECRET}\n` } };
  const fixture = setUp(costing(0.5, [writesTest, leaks]));
  await fixture.labelAndRun(fixture.issue, "alice", "swarm");
  expect(fixture.runComment(fixture.issue)).toContain("The work was not published");
  expect(await recorded(fixture)).toMatchObject([{ status: "blocked", cost_usd: fixture.roles().length / 2 }]);
});

test("under a cap, a record that cannot be written fails the job after the work is published", async () => {
  const fixture = setUp(HONEST, capOf(10));
  const today = `${MONTH}/${new Date().toISOString().slice(8, 10)}.json`;
  const before = { publish: () => writeRecord(fixture, "{", today) };
  await fixture.labelAndRun(fixture.issue, "alice", "swarm", { before, fails: ["publish"] });
  expect(fixture.runComment(fixture.issue)).toMatch(/Pull request: #2\. The monthly cap does not count this run yet/);
});

test("the workflow of b8061d1 keeps the cap, and tokens without dollars are marked as unpriced", async () => {
  const fixture = setUp(costing(0), capOf(10));
  const path = new URL("../compatibility/b8061d1/workflows/token/swarm-run.yml", import.meta.url);
  const file = parse(readFileSync(path, "utf8"));
  await fixture.labelAndRun(fixture.issue, "alice", "swarm", { file });
  expect(await recorded(fixture)).toMatchObject([{ status: "completed", cost_usd: 0, unpriced: true }]);
  writeRecord(fixture, fileOf(part(10)), `${MONTH}/other.json`);
  const { results } = await fixture.labelAndRun(fixture.repo.openIssue("olga"), "alice", "swarm", { file });
  expect(results.run).toBe("skipped");
});

test("swarmgate spend shows months, recipes, requesters and merged pull requests", async () => {
  const fixture = setUp([], capOf(200));
  const { repo } = fixture;
  const merge = (branch, more = {}) => repo.openPull("carol", { [branch]: "x" }, { branch, ...more }).merge("bob");
  merge("swarm/issue-1", { fork: true });
  merge("swarm/issue-1-2");
  merge("swarm/issue-40");
  merge("by-hand");
  const old = { at: "2026-01-05T10:00:00.000Z", requester: "alice" };
  const january = [part(4, { ...old, number: 1, run: "a" }), part(21.5, { ...old, number: 40, recipe: "team" })];
  writeRecord(fixture, fileOf(...january), "2026-01/05.json");
  writeRecord(
    fixture,
    fileOf(
      part(2, { number: 1, run: "a", requester: "alice" }),
      part(0.75, { number: 3, kind: "review", unpriced: true }),
      part(1, { number: 5, kind: "review" }),
      part(0, { recipe: "team", tokens: 0, assumed_usd: 25 }),
    ),
  );
  const { root, git } = scratchRepository();
  await git("remote", "add", "origin", `git@github.com:${repo.fullName}.git`);
  expect((await spend(fixture, [], root)).stdout).toBe(`Spend of ${repo.fullName}
$171.25 of the monthly cap of $200.00 is left for ${MONTH} (UTC).

               Runs  Tokens    Cost
${MONTH}           4   3,000   $3.75* + $25.00 assumed
  By recipe
    pair          3   3,000   $3.75*
    team          1       0   $0.00  + $25.00 assumed
  By requester
    alice         1   1,000   $2.00
    bob           3   2,000   $1.75* + $25.00 assumed

2026-01           2   2,000  $25.50
  By recipe
    team          1   1,000  $21.50
    pair          1   1,000   $4.00
  By requester
    alice         2   2,000  $25.50

All months        5   5,000  $29.25* + $25.00 assumed

Merged pull requests: 2
  #4, for #40     1   1,000  $21.50
  #3, for #1      2   3,000   $6.75*
The median one cost $14.13*. Counting all runs, each merge cost $14.63*.

* Leaves out unpriced tokens, so the real cost may be higher.
Assumed: the budget of a job that reported no spend. Only the cap counts it. Correct it on the branch swarmgate/spend.`);
});

test("swarmgate spend says that nothing is recorded, what is damaged, and that a repository is unknown", async () => {
  const fixture = setUp();
  const flags = ["--repo", fixture.repo.fullName];
  expect(await spend(fixture, flags)).toMatchObject({ exitCode: 0, stdout: expect.stringMatching(/^No spend is/) });
  writeRecord(fixture, "{");
  expect(await spend(fixture, flags)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("is not JSON") });
  const unknown = await spend(fixture, ["--repo", "acme/missing"]);
  expect(unknown).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("no repository acme/missing") });
});
