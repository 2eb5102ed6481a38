import { setTimeout as sleep } from "node:timers/promises";
import nock from "nock";
import { afterAll, afterEach, expect, test, vi } from "vitest";
import * as z from "zod";
import { readActivity } from "../../src/github/activity.ts";
import { postCheck } from "../../src/github/check.ts";
import { upsertComment } from "../../src/github/comments.ts";
import { connect } from "../../src/github/connect.ts";
import { readHead } from "../../src/github/open-pulls.ts";
import { readPullPatches } from "../../src/github/pull-writes.ts";
import { Repo } from "../../src/github/repo.ts";
import { GitHubError, nullOnStatus, RateLimitError } from "../../src/github/retry.ts";
import { freePort } from "../support/loopback.ts";

vi.mock("node:timers/promises", () => ({ setTimeout: vi.fn(async () => {}) }));

const API = `http://127.0.0.1:${await freePort()}`;
const PULL = "/repos/acme/widgets/pulls/1";
const FILES = `${PULL}/files`;
const COMMENTS = "/repos/acme/widgets/issues/1/comments";
const HEAD = { head: { sha: "abc" } };
const LIMITED = { message: "API rate limit exceeded" };
const LOST = Object.assign(new Error("socket hang up"), { code: "ECONNRESET" });

const repo = new Repo(connect("token", API), "acme/widgets");
const query = () => repo.graphql("{ viewer { login } }", {}, z.object({ viewer: z.object({ login: z.string() }) }));
const comment = () => upsertComment(repo, 1, [], { topic: "plan", body: "Hello", wanted: true });
const failureOf = (request: Promise<unknown>) =>
  request.then(
    () => expect.unreachable(),
    (error) => error,
  );
const nextPage = (path: string) => ({ link: `<${API}${path}?page=2>; rel="next"` });
const waits = () => vi.mocked(sleep).mock.calls.map(([ms]) => ms);
const limitResetsIn = (seconds: number) => ({
  "x-ratelimit-remaining": "0",
  "x-ratelimit-reset": String(Math.floor(Date.now() / 1000) + seconds),
});

nock.disableNetConnect();
afterEach(() => {
  nock.cleanAll();
  vi.mocked(sleep).mockClear();
});
afterAll(() => nock.restore());

test("a read is retried after a 500, a lost connection and a proxy's HTML page", async () => {
  nock(API).get(PULL).reply(500).get(PULL).replyWithError(LOST).get(PULL).reply(200, "<html>Wait</html>");
  nock(API).get(PULL).reply(200, HEAD);
  expect(await readHead(repo, 1)).toBe("abc");
});

test.each([
  ["a 500", (request) => request.reply(500, { message: "Server Error" }), "Server Error"],
  ["a 502 with no body", (request) => request.reply(502), /failed: \w/],
  ["no network", (request) => request.replyWithError(LOST), "socket hang up"],
])("after four tries, %s is an error, and is not taken for a refusal", async (_failure, answer, message) => {
  answer(nock(API).get(PULL).times(4));
  const fifth = nock(API).get(PULL).reply(200, HEAD);
  const error = await failureOf(nullOnStatus([403, 404, 500, 502], readHead(repo, 1)));
  expect(error).toBeInstanceOf(GitHubError);
  expect(error.message).toMatch(message);
  expect(fifth.isDone()).toBe(false);
});

test("an error names the request, with its parameters filled in", async () => {
  nock(API).get(PULL).reply(404, { message: "Not Found" }).get(FILES).query(true).reply(403, { message: "No" });
  await expect(readHead(repo, 1)).rejects.toMatchObject({ message: `GET ${PULL} failed: Not Found` });
  await expect(readPullPatches(repo, 1)).rejects.toMatchObject({ message: `GET ${FILES} failed: No` });
});

test("a page that fails is requested again, and the pages before it are not", async () => {
  const api = nock(API)
    .get(`${FILES}?per_page=100`)
    .reply(200, [{ filename: "a" }], nextPage(FILES));
  api.get(`${FILES}?page=2`).reply(502).get(`${FILES}?page=2`).reply(200, "<html>Wait</html>");
  api.get(`${FILES}?page=2`).reply(200, [{ filename: "b" }]);
  expect([...(await readPullPatches(repo, 1)).keys()]).toEqual(["a", "b"]);
});

test.each([
  ["a 409", (request) => request.reply(409, { message: "Conflict" })],
  ["a 200 with no body", (request) => request.times(4).reply(200)],
])("%s is an error, though Octokit's paginator takes it for an empty page", async (_failure, answer) => {
  answer(nock(API).get(FILES).query(true));
  await expect(readPullPatches(repo, 1)).rejects.toBeInstanceOf(GitHubError);
});

test("a branch's pushes are read a page at a time, and asking twice for the next page skips none", async () => {
  const path = "/repos/acme/widgets/activity";
  const pushTo = (after) => [
    { ref: "refs/heads/main", before: "a", after, timestamp: "2025-01-01T00:00:00Z", activity_type: "push" },
  ];
  nock(API).get(path).query({ ref: "refs/heads/main", per_page: 100 }).reply(200, pushTo("c"), nextPage(path));
  const later = nock(API).get(`${path}?page=2`).reply(200, pushTo("b"));
  const first = await readActivity(repo, "main");
  expect([first.items[0].after, later.isDone()]).toEqual(["c", false]);
  const second = { items: [{ after: "b" }], next: undefined };
  expect(await readActivity(repo, "main", first.next)).toMatchObject(second);
  expect(await readActivity(repo, "main", first.next)).toMatchObject(second);
});

test.each([401, 403, 404, 422])("a %i is not retried", async (status) => {
  nock(API).get(PULL).reply(status, { message: "No" }).get(PULL).reply(200, HEAD);
  await expect(readHead(repo, 1)).rejects.toMatchObject({ status });
});

test.each([
  ["a 403 with retry-after", 403, LIMITED, { "retry-after": "7" }, 7000],
  ["a 429 with retry-after", 429, LIMITED, { "retry-after": "3" }, 3000],
  ["a secondary limit that names no time", 403, { message: "You have exceeded a secondary rate limit" }, {}, 60_000],
])("%s is waited out", async (_limit, status, body, headers, ms) => {
  nock(API).get(PULL).reply(status, body, headers).get(PULL).reply(200, HEAD);
  expect(await readHead(repo, 1)).toBe("abc");
  expect(waits()).toEqual([ms]);
});

test("an hourly limit that is about to reset is waited out", async () => {
  nock(API).get(PULL).reply(403, LIMITED, limitResetsIn(50)).get(PULL).reply(200, HEAD);
  expect(await readHead(repo, 1)).toBe("abc");
  expect(waits()).toEqual([expect.toSatisfy((ms) => ms > 0 && ms <= 50_000)]);
});

test.each([403, 429])(
  "a long limit (%i) fails at once, and is never taken for a missing permission",
  async (status) => {
    nock(API).get(PULL).reply(status, LIMITED, limitResetsIn(1800)).get(PULL).reply(200, HEAD);
    await expect(nullOnStatus([status], readHead(repo, 1))).rejects.toThrow("Try again in 30 min");
    expect(waits()).toEqual([]);
  },
);

test("a GraphQL error inside a 200 is tried again, and its partial data is never used", async () => {
  const partial = { data: { viewer: { login: "partial" } }, errors: [{ message: "Something went wrong" }] };
  nock(API).post("/graphql").reply(200, partial);
  nock(API)
    .post("/graphql")
    .reply(200, { data: { viewer: { login: "whole" } } });
  expect(await query()).toEqual({ viewer: { login: "whole" } });
  nock(API).post("/graphql").times(4).reply(200, partial);
  await expect(query()).rejects.toThrow("Something went wrong");
});

test("GraphQL's refusals and limits inside a 200 count as REST's do", async () => {
  const answer = (type, headers = {}) =>
    nock(API)
      .post("/graphql")
      .reply(200, { errors: [{ type, message: "No" }] }, headers);
  answer("NOT_FOUND");
  await expect(query()).rejects.toMatchObject({ status: 404 });
  answer("FORBIDDEN");
  await expect(query()).rejects.toMatchObject({ status: 403 });
  answer("RATE_LIMITED", limitResetsIn(1800));
  await expect(query()).rejects.toBeInstanceOf(RateLimitError);
});

test.each([
  ["a 502", (request) => request.reply(502)],
  ["a lost connection", (request) => request.replyWithError(LOST)],
])("a new comment is not sent twice after %s, since the first may have landed", async (_failure, answer) => {
  answer(nock(API).post(COMMENTS));
  const second = nock(API).post(COMMENTS).reply(201, {});
  await expect(comment()).rejects.toBeInstanceOf(GitHubError);
  expect(second.isDone()).toBe(false);
});

test("a new comment that hit a rate limit is sent again", async () => {
  const api = nock(API).post(COMMENTS).reply(429, LIMITED, { "retry-after": "1" }).post(COMMENTS).reply(201, {});
  await comment();
  expect(api.isDone()).toBe(true);
});

test.each([
  ["status", "/repos/acme/widgets/statuses/abc"],
  ["check_run", "/repos/acme/widgets/check-runs"],
])("a %s is sent again after a 502, since only the newest counts", async (kind, path) => {
  const api = nock(API).post(path).reply(502).post(path).reply(201, {});
  await postCheck(repo, { kind }, "abc", { state: "pending", title: "Waiting", summary: "" }, null);
  expect(api.isDone()).toBe(true);
});
