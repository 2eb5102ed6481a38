import { expect, onTestFinished, test, vi } from "vitest";
import { startApp } from "../../src/app/server.ts";
import { appSettings, metric } from "../support/app.ts";
import { isSnapshot } from "../support/hosts.ts";

const WAIT = { timeout: 45_000, interval: 50 };
const ALWAYS = { times: Infinity };
const EXCEEDED = { message: "API rate limit exceeded" };
const GRAPHQL_EXCEEDED = { errors: [{ type: "RATE_LIMITED", ...EXCEEDED }] };
const spentFor = (seconds) => ({
  "x-ratelimit-remaining": "0",
  "x-ratelimit-reset": String(Math.ceil(Date.now() / 1000) + seconds),
});
const retryAfter = (seconds, status = 403) => ({ status, headers: { "retry-after": String(seconds) }, body: EXCEEDED });

const isFor =
  (repo) =>
  ({ path, body }) =>
    path.startsWith(`/repos/${repo.fullName}/`) || body.variables?.owner === repo.owner;
const isTokenFor =
  (repo) =>
  ({ path }) =>
    path === `/app/installations/${repo.installationId}/access_tokens`;

/** What the whole App does at a rate limit, with either queue. `settings` gives those for an empty queue. */
export function rateLimitContract({ github, setUp }, settings) {
  /** The App has no retries, so a job that is done in the end has not used one. */
  async function start() {
    const app = await startApp(appSettings(github, await settings()), []);
    onTestFinished(app.stop);
    const jobs = (ending) => metric(app.url, new RegExp(`^swarmgate_job_duration_seconds_count.*"${ending}"`));
    const until = (condition) => vi.waitFor(async () => expect(await condition()).toBe(true), WAIT);
    const deliverLast = (repo) => github.deliver(app.url, repo.takeEvents().at(-1));
    async function green(repo = setUp().repo) {
      const done = await jobs("done");
      const pr = repo.openPull("alice", { [`${done}.txt`]: "a\n" });
      pr.approve("bob");
      await deliverLast(repo);
      await until(async () => (await jobs("done")) > done);
      expect(pr.check().state).toBe("success");
      return { repo, pr };
    }
    return { app, jobs, until, deliverLast, green };
  }

  /** Answers every matching request with `reply`, and returns a function that counts them. */
  function refuse(match, reply) {
    let count = 0;
    github.intercept(match, () => ++count && reply, ALWAYS);
    return () => count;
  }

  test.each([
    ["a 403 with retry-after", isFor, retryAfter(60)],
    ["a 429 with retry-after", isFor, retryAfter(60, 429)],
    ["a 429 that names no time", isFor, { status: 429, body: {} }],
    ["a secondary limit that names no time", isFor, { status: 403, body: { message: "A secondary rate limit" } }],
    ["a spent hour", isFor, { status: 403, headers: spentFor(1800), body: EXCEEDED }],
    ["a limit on new tokens", isTokenFor, retryAfter(60)],
  ])("after %s, an installation holds no place and sends nothing, and others go on", async (_limit, match, reply) => {
    const { app, jobs, until, deliverLast, green } = await start();
    const other = await green();
    const { repo } = setUp();
    const refused = refuse(match(repo), reply);
    repo.openPull("alice", { "a.txt": "a\n" });
    const event = repo.takeEvents().at(-1);
    const deliverFor = (number) => {
      event.payload.pull_request.number = number;
      return github.deliver(app.url, event);
    };
    await deliverFor(1);
    await until(async () => (await jobs("rate_limited")) === 1);
    await app.idle();
    const before = refused();
    for (let number = 2; number <= 20; number++) await deliverFor(number);

    other.pr.requestChanges("bob");
    await deliverLast(other.repo);
    await until(() => other.pr.check().state === "failure");
    await until(async () => (await metric(app.url, /^swarmgate_queue_jobs.*waiting/)) === 20);
    // At most the job's read, its second look at the head, and its try to reset the check.
    expect(before).toBeLessThanOrEqual(3);
    expect(refused()).toBe(before);
  });

  test.each([
    ["a REST read", ({ path }) => path.endsWith("/activity"), () => retryAfter(1)],
    ["GraphQL, by a secondary limit", isSnapshot, () => ({ ...retryAfter(1, 200), body: GRAPHQL_EXCEEDED })],
    ["GraphQL, for the hour", isSnapshot, () => ({ status: 200, headers: spentFor(3), body: GRAPHQL_EXCEEDED })],
  ])(
    "a job that is limited on %s resets a passing check, and is done once the limit lifts",
    async (_, match, reply) => {
      const { jobs, until, deliverLast, green } = await start();
      const { repo, pr } = await green();
      github.intercept(match, reply, { times: 2 });
      pr.edit("alice", { title: "New" });
      await deliverLast(repo);
      await until(async () => (await jobs("done")) === 2);
      expect(repo.checkHistory(pr.head).join(" ")).toMatch(/^success (pending )+success$/);
      expect(await jobs("rate_limited")).toBeGreaterThanOrEqual(2);
    },
  );

  test("while only GraphQL is limited, it is asked once, and every event still resets its passing check", async () => {
    const { app, jobs, until, deliverLast, green } = await start();
    const first = await green();
    const second = await green(first.repo);
    const refused = refuse(({ path }) => path === "/graphql", {
      status: 200,
      headers: spentFor(1800),
      body: GRAPHQL_EXCEEDED,
    });
    for (const [index, { repo, pr }] of [first, second].entries()) {
      pr.requestChanges("bob");
      await deliverLast(repo);
      await until(async () => (await jobs("rate_limited")) === index + 1);
      expect(pr.check()).toMatchObject({ state: "pending", summary: expect.stringContaining("rate limit") });
    }
    await app.idle();
    expect(refused()).toBe(1);
  });

  test("catching up goes on past a limited installation, and comes back to it", async () => {
    const { app, jobs, until } = await start();
    const repos = [setUp().repo, setUp().repo];
    const [limited, other] = repos.map((repo) => repo.openPull("alice", { "a.txt": "a\n" }));
    github.intercept(
      ({ path }) => path === "/app/installations",
      () => ({ status: 200, body: repos.map(({ installationId: id }) => ({ id })) }),
    );
    const lift = github.intercept(isTokenFor(repos[0]), () => retryAfter(1), ALWAYS);
    await app.sweep();
    await until(async () => other.check() !== undefined && (await jobs("rate_limited")) > 0);
    expect(limited.check()).toBeUndefined();
    lift();
    await until(() => limited.check() !== undefined);
  });
}
