import { expect, test } from "vitest";
import { code, startLoop, testOf, textOf } from "../label-flow/loop.ts";
import { WORKFLOW } from "../pull-flow/verify-support.ts";
import { workflow } from "../support/action-process.ts";

const { github, setUp } = await startLoop();
const CHANGE = { "src/a.sh": code("a"), "src/unused.sh": code("b"), "test/a.test.sh": testOf("a") };
const lastEvent = (repo) => repo.takeEvents({ all: true }).findLast(({ name }) => name !== "push");
const comment = (pr) => textOf(pr.comments().at(-1).body);
const withRunnerVariables = (env) => ({ edit: ({ jobs }) => Object.assign(jobs.run.steps.at(-1), { env }) });

test("the job that runs the code has no secret, no write access, no stored credentials and no cache", () => {
  const { permissions, jobs } = workflow("swarm-verify");
  expect([permissions, jobs.run.permissions, jobs.run.environment]).toEqual([{}, { contents: "read" }, undefined]);
  expect(jobs.run.steps[0].with).toEqual({ "persist-credentials": false });
  expect(JSON.stringify(jobs)).not.toMatch(/secrets|cache|artifact/);
});

test("the label runs the default branch's commands with no token in reach, and starts no agents", async () => {
  const { repo, play, label, gate, calls } = setUp([], { files: WORKFLOW });
  const pr = repo.openPull("alice", {
    ...CHANGE,
    ".github/swarm.yml": "run: { verify: { test: 'false' } }\n",
    "test/env.test.sh": "! env | grep -E '^(ACTIONS_|INPUT_|GITHUB_(TOKEN|OUTPUT|ENV))'\n",
  });
  await gate(pr);
  const event = label(pr, "bob", "swarm:verify");
  expect((await play("swarm-run", event)).results.run).toBe("skipped");
  const variables = { ACTIONS_RUNTIME_TOKEN: "not-a-token", ACTIONS_CACHE_MODE: "none" };
  const { results, log } = await play("swarm-verify", event, withRunnerVariables(variables));
  expect(results, log).toEqual({ authorise: "success", run: "success", publish: "success" });
  expect(comment(pr)).toMatch(/Swarm plan.*Verify: proven.*No test fails when these are undone: src\/unused.sh:1/);
  expect([pr.comments().length, pr.view().labels, calls(), pr.check().state]).toEqual([1, [], [], "pending"]);
}, 240_000);

test.each(["write", ""])(
  "with verify_pulls a push starts it, but not without the sandbox in the cache mode %j",
  async (mode) => {
    const { repo, play } = setUp([], { files: WORKFLOW, config: { verify_pulls: true } });
    const pr = repo.openPull("alice", CHANGE);
    pr.push("alice", { "b.txt": "b\n" });
    const variables = { ACTIONS_RUNTIME_TOKEN: "not-a-token", ACTIONS_CACHE_MODE: mode };
    const { results } = await play("swarm-verify", lastEvent(repo), withRunnerVariables(variables));
    expect(results).toEqual({ authorise: "success", run: "failure", publish: "success" });
    expect(comment(pr)).toMatch(
      new RegExp(`Verify: no result.*ACTIONS_CACHE_MODE is ${mode || "not set"}.*cache-mode: none`),
    );
  },
  240_000,
);

test("without verify_pulls a push costs no request, and other events start no job", async () => {
  const { repo, play, label } = setUp([], { files: WORKFLOW });
  const pr = repo.openPull("alice", CHANGE);
  github.requests.length = 0;
  const { results, log } = await play("swarm-verify", lastEvent(repo));
  expect(results, log).toEqual({ authorise: "success", run: "skipped", publish: "skipped" });
  expect(github.requests.filter(({ path }) => /^\/(repos|graphql)/.test(path))).toEqual([]);

  expect((await play("swarm-verify", label(pr, "bob", "swarm:review"))).results.authorise).toBe("skipped");
  repo.openPull("olga", CHANGE, { fork: true });
  expect((await play("swarm-verify", lastEvent(repo))).results.authorise).toBe("skipped");
});

test("a /swarm comment picks up a label whose signal was lost, and a lost job is reported", async () => {
  const { repo, play } = setUp([], { files: WORKFLOW });
  const pr = repo.openPull("alice", CHANGE);
  pr.label("bob", "swarm:verify");
  pr.comment("alice", "/swarm recheck");
  await play("swarm-verify", lastEvent(repo), { before: { run: () => "lost" } });
  expect(comment(pr)).toMatch(/Verify: no result.*ended early/);
});
