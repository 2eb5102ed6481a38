import { Queue as BullQueue } from "bullmq";
import { execa } from "execa";
import { Redis } from "ioredis";
import { afterAll, afterEach, expect, onTestFinished, test, vi } from "vitest";
import { redisQueue } from "../../src/app/queue/redis.ts";
import { startApp } from "../../src/app/server.ts";
import { appSettings, metric, serveEnvironment } from "../support/app.ts";
import { built } from "../support/build.ts";
import { startFixture } from "../support/github/fixture.ts";
import { isSnapshot } from "../support/hosts.ts";
import { freePort } from "../support/loopback.ts";
import { startValkey } from "../support/valkey.ts";
import { job, manualWorker, queueContract } from "./queue-contract.ts";
import { rateLimitContract } from "./rate-limit-contract.ts";

const WAIT = { timeout: 80_000, interval: 200 };
const valkey = await startValkey();
const { github, setUp } = await startFixture();
afterAll(valkey.stop);
afterEach(() => github.clearIntercepts());

let apps = 0;
const fail = (error) => expect.unreachable(error.message);
queueContract((options) => redisQueue(valkey.url, ++apps, options, fail));

async function emptyValkey() {
  const server = await startValkey();
  onTestFinished(server.stop);
  return server;
}

rateLimitContract({ github, setUp }, async () => ({ redisUrl: (await emptyValkey()).url }));

test("jobs that release b8061d1 left waiting, delayed or paused are taken, and merge with new events", async () => {
  const { url } = await emptyValkey();
  const { repo } = setUp();
  const pulls = ["a", "b", "c", "d"].map((name) => repo.openPull("alice", { [name]: "a\n" }));
  const swept = setUp().repo;
  pulls.push(swept.openPull("alice", { a: "a\n" }));

  // The names, keys, data and options are those that the release wrote, so none is imported.
  const redis = new Redis(url);
  const prefix = `{swarmgate-${github.app.id}}`;
  const old = new BullQueue("jobs-v1", { connection: redis, prefix });
  onTestFinished(() => old.close().finally(() => redis.disconnect()));
  const add = async ({ installationId: installation, fullName: repository }, key, target, more = {}) => {
    const background = target.kind === "sweep";
    await redis.sadd(`${prefix}:${background ? "swept" : "backlog"}:${installation}`, `${repository} ${key}`);
    await old.add(
      target.kind,
      { installation, repository, target, background },
      {
        priority: background ? 1_000_001 : 1,
        deduplication: { id: `${repository} ${key}`, keepLastIfActive: true, replace: !background },
        attempts: 6,
        backoff: { type: "custom" },
        removeOnComplete: true,
        removeOnFail: true,
        ...more,
      },
    );
  };
  const [first, second, third, fourth] = pulls;
  await add(repo, "pull 1", { kind: "pull", number: 1, head: first.head, labelled: false });
  await add(repo, "pull 2", { kind: "pull", number: 2, head: second.head }, { delay: 200 });
  await add(repo, `commit ${third.head}`, { kind: "commit", head: third.head });
  await add(repo, "pull 4", { kind: "pull", number: 4, head: fourth.head }, { delay: 3600_000 });
  await add(swept, "sweep", { kind: "sweep" });
  await redis.set(`${prefix}:pause:${swept.installationId}`, "", "PX", 1000);

  const app = await startApp(appSettings(github, { redisUrl: url }));
  onTestFinished(app.stop);
  await github.deliver(app.url, repo.takeEvents().at(-1));
  await vi.waitFor(async () => {
    expect(pulls.map((pr) => pr.check()?.state)).toEqual(Array(5).fill("pending"));
    expect(await metric(app.url, /^swarmgate_queue_jobs/)).toBe(0);
  }, WAIT);
});

test("two replicas never work on one pull request at once, and only one gets a claim", async () => {
  const { work, started, untilStarted } = manualWorker();
  const id = ++apps;
  const replicas = await Promise.all([1, 2].map(() => redisQueue(valkey.url, id, { work, retryDelaysMs: [] }, fail)));
  await replicas[0].add(job(1));
  await untilStarted(1);
  await replicas[1].add(job(1, { head: "b" }));
  await replicas[1].add(job(2));
  await untilStarted(2);
  expect(started.map(({ number }) => number)).toEqual([1, 2]);
  started[0].end("done");
  await untilStarted(3);
  for (const { end } of started) end("done");
  expect(await Promise.all(replicas.map((queue) => queue.claim("sweep", 60_000)))).toContain(false);
  await Promise.all(replicas.map((queue) => queue.close()));
});

test("a replica that is killed during a job has its job finished by another", async () => {
  const env = { ...serveEnvironment(github, await freePort()), REDIS_URL: valkey.url };
  github.intercept(
    ({ path }) => path === "/app/installations",
    () => ({ status: 200, body: [] }),
  );
  const killed = execa(process.execPath, [built("cli"), "serve"], { env, extendEnv: false, reject: false });
  onTestFinished(() => void killed.kill("SIGKILL"));
  await vi.waitFor(() => fetch(`http://127.0.0.1:${env.PORT}/healthz`), WAIT);

  const { repo } = setUp();
  const pr = repo.openPull("alice", { "a.txt": "a\n" });
  github.intercept(isSnapshot, () => void killed.kill("SIGKILL"));
  await github.deliver(`http://127.0.0.1:${env.PORT}/api/github/webhooks`, repo.takeEvents().at(-1));
  await killed;
  expect(pr.check()).toBeUndefined();

  const survivor = await startApp(appSettings(github, { redisUrl: valkey.url }));
  onTestFinished(survivor.stop);
  await vi.waitFor(() => expect([pr.check()?.state, pr.comments().length]).toEqual(["pending", 1]), WAIT);
});

test("while Redis is down the server is unhealthy and fails deliveries, and then it recovers", async () => {
  const first = await startValkey();
  const app = await startApp(appSettings(github, { redisUrl: first.url }));
  const health = async () => (await fetch(new URL("/healthz", app.url))).status;
  const { repo } = setUp();
  const pr = repo.openPull("alice", { "a.txt": "a\n" });
  const event = repo.takeEvents().at(-1);
  expect(await health()).toBe(200);

  await first.stop();
  await vi.waitFor(async () => expect(await health()).toBe(503), WAIT);
  expect((await github.deliver(app.url, event)).status).toBe(500);

  const second = await startValkey(first.port);
  onTestFinished(() => app.stop().finally(second.stop));
  await vi.waitFor(async () => expect(await health()).toBe(200), WAIT);
  expect((await github.deliver(app.url, event)).status).toBe(200);
  await vi.waitFor(() => expect(pr.check()?.state).toBe("pending"), WAIT);
});
