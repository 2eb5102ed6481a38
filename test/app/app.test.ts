import { readFileSync } from "node:fs";
import { emitterEventNames } from "@octokit/webhooks";
import { Probot } from "probot";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { createApp } from "../../src/app/app.ts";
import { createLog } from "../../src/app/log.ts";
import { targetOf } from "../../src/event-target.ts";
import { CHECK_NAME } from "../../src/gate/verdict.ts";

/** Has the fields of every event, with values for which `targetOf` finds something to do. */
const PAYLOAD = {
  installation: { id: 7 },
  repository: { id: 1, full_name: "acme/widgets", default_branch: "main" },
  label: { name: "swarm" },
  pull_request: { number: 1, head: { sha: "abc" } },
  issue: { number: 1, pull_request: {} },
  comment: { body: "/swarm recheck" },
  check_run: { name: CHECK_NAME, head_sha: "abc" },
  check_suite: { head_sha: "abc" },
  merge_group: { head_sha: "abc", base_ref: "refs/heads/main" },
  workflow_run: { event: "schedule", head_sha: "abc", head_branch: null, head_repository: null, pull_requests: [] },
  ref: "refs/heads/main",
  commits: [{ modified: [".github/swarm.yml"] }],
};

/** Gives the app one event, such as `pull_request.opened`, and returns what it did. */
async function receive(event: string, fields = {}) {
  const [name, action] = event.split(".");
  const done = { jobs: [], counted: [] };
  const probot = new Probot({ githubToken: "unused", log: createLog("fatal") });
  await probot.load(
    createApp({
      queue: { add: async (job) => void done.jobs.push(job) },
      metrics: { deliveries: { inc: ({ event }) => done.counted.push(event) } },
    }),
  );
  await probot.receive({ id: "1", name, payload: { ...PAYLOAD, action, ...fields } });
  return done;
}

/** Every webhook that GitHub sends: `name.action`, or just the name for an event that has no actions. */
const WEBHOOKS = emitterEventNames.filter((event) => !emitterEventNames.some((other) => other.startsWith(`${event}.`)));
const nameOf = (event: string) => event.split(".")[0];
const WITH_TARGET = WEBHOOKS.filter((event) => targetOf(nameOf(event), { ...PAYLOAD, action: event.split(".")[1] }));

test.each(WITH_TARGET)("%s has a handler, which queues its target once", async (event) => {
  const { jobs } = await receive(event);
  const { kind } = targetOf(nameOf(event), { ...PAYLOAD, action: event.split(".")[1] });
  expect(jobs.filter(({ target }) => target.kind === kind)).toMatchObject([
    { installation: 7, repository: "acme/widgets", background: false },
  ]);
});

test("the test above covers every event that app.yml subscribes to or that targetOf reads", () => {
  const subscribed = parse(readFileSync(new URL("../../app.yml", import.meta.url), "utf8")).default_events;
  // `targetOf` returns null for an event that it does not know, and throws for a known one with no payload.
  const isRead = (name: string) => {
    try {
      return targetOf(name, undefined) !== null;
    } catch {
      return true;
    }
  };
  const read = WEBHOOKS.map(nameOf).filter(isRead);
  expect(new Set(WITH_TARGET.map(nameOf))).toEqual(new Set([...subscribed, ...read]));
});

test("a label command on a pull request is queued apart from the pull request's check", async () => {
  const { jobs } = await receive("pull_request.labeled", { label: { name: "swarm:review" } });
  expect(jobs.map(({ target }) => target)).toMatchObject([
    { kind: "pull", number: 1, labelled: false },
    { kind: "issue", number: 1 },
  ]);
});

test.each([
  ["installation.created", [7]],
  ["installation.unsuspend", [7]],
  ["installation.new_permissions_accepted", [7]],
  ["installation_repositories.added", [7]],
  ["installation.deleted", []],
  ["installation_repositories.removed", []],
])("%s sweeps the installations %j", async (event, sweeps) => {
  expect((await receive(event)).jobs).toMatchObject(
    sweeps.map((installation) => ({ installation, target: { kind: "installation" } })),
  );
});

test.each(["pull_request.opened", "pull_request.assigned", "ping"])("%s is counted once", async (event) => {
  expect((await receive(event)).counted).toEqual([nameOf(event)]);
});
