import { expect, test } from "vitest";
import { runWorkflow } from "../support/act.ts";
import { workflow } from "../support/action-process.ts";
import { startFixture } from "../support/github/fixture.ts";
import { relayed } from "../support/github/relayed.ts";

const { github, setUp } = await startFixture();

function opened(options = {}) {
  const { repo } = setUp();
  const pr = repo.openPull("alice", { "a.txt": "a\n" }, options);
  const secrets = { GITHUB_TOKEN: repo.actionsToken(workflow("swarm-gate").jobs.judge.permissions) };
  const run = async (event, name = "swarm-gate", settings = { secrets }) => {
    const { exitCode, log } = await runWorkflow(github, repo, name, event, settings);
    expect(exitCode, log).toBe(0);
    return log;
  };
  return { repo, pr, run, latest: () => repo.takeEvents().at(-1) };
}

test("a fork's pull request is signalled, gets its comment and a pending status, and an approval turns it green", async () => {
  const { pr, run, latest } = opened({ fork: true });
  const event = latest();
  expect(await run(event, "swarm-signal", {})).toContain("Job succeeded");
  await run(relayed(event));
  expect(pr.check()).toMatchObject({ kind: "status", state: "pending" });
  expect(pr.comments()).toHaveLength(1);
  pr.approve("bob");
  await run(relayed(latest()));
  expect(pr.check().state).toBe("success");
});

test("only a /swarm comment starts the job", async () => {
  const { pr, run, latest } = opened();
  pr.comment("bob", "Looks fine");
  expect(await run(latest())).not.toContain("Set up job");
  pr.comment("bob", "/swarm recheck");
  expect(await run(latest())).toContain("Set up job");
  expect(pr.check().state).toBe("pending");
});

test("a manual run looks at just the pull request that it names", async () => {
  const { repo, pr, run } = opened();
  const second = repo.openPull("bob", { "b.txt": "b\n" });
  await run({ name: "workflow_dispatch", payload: { inputs: { "pull-request": "2" } } });
  expect([pr.check(), second.check().state]).toEqual([undefined, "pending"]);
});

test("the hardened workflow posts a check run as the App, with a GITHUB_TOKEN that has no rights", async () => {
  const { pr, run, latest } = opened();
  await run(relayed(latest()), "swarm-gate-app", {
    vars: { SWARMGATE_APP_ID: github.app.id },
    secrets: { SWARMGATE_PRIVATE_KEY: github.app.privateKey },
  });
  expect(pr.check()).toMatchObject({ kind: "check_run", state: "pending", by: github.app.login });
});
