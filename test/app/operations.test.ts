import { once } from "node:events";
import { createServer, request } from "node:http";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { startApp } from "../../src/app/server.ts";
import { appSettings, metric } from "../support/app.ts";
import { startFixture } from "../support/github/fixture.ts";
import { isSnapshot } from "../support/hosts.ts";

const WAIT = { timeout: 60_000 };
const { github, setUp } = await startFixture();
afterEach(() => github.clearIntercepts());

async function start(settings = {}, retryDelaysMs = []) {
  const app = await startApp(appSettings(github, settings), retryDelaysMs);
  onTestFinished(app.stop);
  return app;
}

function opened() {
  const { repo } = setUp();
  const pr = repo.openPull("alice", { "a.txt": "a\n" });
  return { repo, pr, event: repo.takeEvents().at(-1) };
}

test("a delivery is acknowledged while GitHub has yet to answer, and a burst of events costs one more job", async () => {
  const app = await start();
  const { pr, event } = opened();
  let answer;
  const answered = new Promise((resolve) => {
    answer = resolve;
  });
  github.intercept(isSnapshot, () => answered);
  for (let count = 0; count < 20; count++) expect((await github.deliver(app.url, event)).status).toBe(200);
  expect(pr.check()).toBeUndefined();
  expect(await metric(app.url, /^swarmgate_queue_jobs/)).toBe(2);
  answer();
  await app.idle();
  expect([pr.check().state, pr.comments().length]).toEqual(["pending", 1]);
  expect(await metric(app.url, /^swarmgate_deliveries_total\{event="pull_request"/)).toBe(20);
  expect(await metric(app.url, /^swarmgate_verdicts_total\{state="pending"/)).toBe(2);
});

test("its health and its metrics can be read, and name no repository", async () => {
  const app = await start();
  const { repo, event } = opened();
  await github.deliver(app.url, event);
  await app.idle();
  expect(await (await fetch(new URL("/healthz", app.url))).text()).toBe("ok\n");
  const text = await (await fetch(new URL("/metrics", app.url))).text();
  expect(text).toContain('swarmgate_job_duration_seconds_count{kind="pull",ending="done"} 1');
  expect(text).not.toContain(repo.owner);
});

test("a comment whose creation failed is there after the retry, once", async () => {
  const app = await start({}, [10]);
  const { pr, event } = opened();
  github.intercept(
    ({ method, path }) => method === "POST" && path.endsWith("/comments"),
    () => ({ status: 502, body: {} }),
  );
  await github.deliver(app.url, event);
  await vi.waitFor(
    async () => expect(await metric(app.url, /^swarmgate_job_duration_seconds_count.*"done"/)).toBe(1),
    WAIT,
  );
  expect(pr.comments()).toHaveLength(1);
});

test("a failing request for an installation token gets four tries, not four for each try of the outer request", async () => {
  const app = await start();
  let tries = 0;
  github.intercept(
    ({ path }) => path.endsWith("/access_tokens"),
    () => ++tries && { status: 502, body: {} },
    { times: Infinity },
  );
  await github.deliver(app.url, opened().event);
  await app.idle();
  // The job makes three requests: for the pull request, then for its head commit, then to reset the check.
  expect(tries).toBe(3 * 4);
});

const REVIEW = { action: "submitted", pull_request: { number: 1, head: { sha: "abc" } } };
const SOURCE = { installation: { id: 1 }, repository: { full_name: "acme/widgets" } };

test.each([
  ["null", null, "its top level"],
  ["a number", 5, "its top level"],
  ["a string", "text", "its top level"],
  ["a list", [], "its top level"],
  ["an empty object", {}, "action"],
  ["an action that is an object", { ...REVIEW, ...SOURCE, action: { toString: 1 } }, "action"],
  ["no pull request", { action: "submitted", ...SOURCE }, "pull_request"],
  ["no installation", { ...REVIEW, repository: SOURCE.repository }, "installation"],
  ["an installation's id as text", { ...REVIEW, ...SOURCE, installation: { id: "one" } }, "installation.id"],
  ["no repository", { ...REVIEW, installation: SOURCE.installation }, "repository"],
])("a signed delivery with %s gets a 400 that names the place, and queues nothing", async (_shape, payload, place) => {
  const app = await start();
  const response = await github.deliver(app.url, { name: "pull_request_review", id: "1", payload });
  expect([response.status, (await response.json()).error]).toEqual([400, expect.stringContaining(`at ${place}.`)]);
  expect(await metric(app.url, /^swarmgate_(queue_jobs|job_duration_seconds_count)/)).toBe(0);
});

test("a new installation's open pull requests get their check without an event of their own", async () => {
  const app = await start();
  const { repo, pr } = opened();
  // GitHub sends this one to every App, subscribed or not.
  github.app.events.push("installation");
  await github.deliver(app.url, {
    name: "installation",
    id: "1",
    payload: { action: "created", installation: { id: repo.installationId } },
  });
  await app.idle();
  expect(pr.check().state).toBe("pending");
});

test("after downtime it asks again for the deliveries that never arrived, and only those", async () => {
  const app = await start();
  const delivery = (id, guid, status_code, hoursAgo = 1) => ({
    id,
    guid,
    redelivery: [10, 9, 7, 6].includes(id),
    status_code,
    delivered_at: new Date(Date.now() - hoursAgo * 3600_000).toISOString(),
  });
  const pages = [
    [
      delivery(11, "unsendable", 0),
      delivery(10, "old", 500),
      delivery(9, "delivered-later", 200),
      delivery(8, "lost", 0),
      delivery(7, "failed-thrice", 500),
      delivery(6, "failed-thrice", 500),
    ],
    [
      delivery(5, "failed-thrice", 500),
      delivery(4, "delivered-later", 502),
      delivery(3, "refused", 503),
      delivery(2, "old", 0, 100),
    ],
  ];
  const asked = [];
  const always = { times: Infinity };
  const link = `<${github.url}/app/hook/deliveries?cursor=1>; rel="next"`;
  github.intercept(
    ({ path }) => path === "/app/installations",
    () => ({ status: 200, body: [] }),
  );
  github.intercept(
    ({ path }) => path === "/app/hook/deliveries",
    ({ query }) => ({ status: 200, headers: { link }, body: pages[query.cursor ?? 0] }),
    always,
  );
  github.intercept(
    ({ path }) => path.endsWith("/attempts"),
    ({ path }) => asked.push(path.split("/")[4]) && { status: path.includes("/11/") ? 422 : 202, body: {} },
    always,
  );
  app.startCatchUp();
  await app.idle();
  expect(asked).toEqual(["11", "8", "3"]);
});

test("it works where Enterprise Server puts the REST and GraphQL APIs", async () => {
  const server = createServer((incoming, response) => {
    const path = /^\/api(?:\/v3(?!\/graphql)(\/.*)|(\/graphql))$/.exec(incoming.url)?.slice(1).join("");
    if (!path) return response.writeHead(404).end();
    const { method, headers } = incoming;
    incoming.pipe(
      request(github.url + path, { method, headers }, (reply) =>
        reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
      ),
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const app = await start({ baseUrl: `http://127.0.0.1:${server.address().port}/api/v3` });
  const { pr, event } = opened();
  pr.approve("bob");
  await github.deliver(app.url, event);
  await app.idle();
  expect([pr.check().state, pr.comments().length]).toEqual(["success", 1]);
});
