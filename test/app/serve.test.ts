import { generateKeyPairSync } from "node:crypto";
import { join } from "node:path";
import { execa } from "execa";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { serveEnvironment } from "../support/app.ts";
import { built } from "../support/build.ts";
import { startFixture } from "../support/github/fixture.ts";
import { freePort } from "../support/loopback.ts";
import { scratch } from "../support/scratch.ts";

const { github, setUp } = await startFixture();
const { privateKey, webhookSecret, login } = github.app;
const otherKey = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({
  type: "pkcs1",
  format: "pem",
});
const CHANGE = { "src/auth/session.ts": "export const verifyToken = (token) => jwt.verify(token);\n" };
const WAIT = { timeout: 60_000 };
afterEach(() => github.clearIntercepts());

async function serve(variables = {}) {
  const env = { ...serveEnvironment(github, await freePort()), ...variables };
  const child = execa(process.execPath, [built("cli"), "serve"], { env, extendEnv: false, reject: false, all: true });
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await child;
  });
  let log = "";
  child.all.on("data", (chunk) => {
    log += chunk;
  });
  return { child, port: env.PORT, log: () => log, url: `http://127.0.0.1:${env.PORT}/api/github/webhooks` };
}

/** Without `sweep`, the first sweep finds no installation, so that only deliveries have an effect. */
async function listening(variables = {}, { sweep = false } = {}) {
  const isListing = ({ path }) => path === "/app/installations";
  if (!sweep) github.intercept(isListing, () => ({ status: 200, body: [] }));
  const server = await serve(variables);
  await vi.waitFor(() => expect(server.log()).toContain(server.url), WAIT);
  return server;
}

function opened() {
  const { repo } = setUp();
  const pr = repo.openPull("alice", CHANGE);
  return { repo, pr, event: repo.takeEvents().find(({ name }) => name === "pull_request") };
}

test("at its start it catches up on what happened while it was down", async () => {
  const { pr } = opened();
  await listening({}, { sweep: true });
  await vi.waitFor(() => expect([pr.check()?.state, pr.comments().length]).toEqual(["pending", 1]), WAIT);
});

test.each([
  ["no webhook secret", { WEBHOOK_SECRET: undefined }, "WEBHOOK_SECRET is not set"],
  ["a blank webhook secret", { WEBHOOK_SECRET: " \n" }, "WEBHOOK_SECRET is not set"],
  ["no key", { PRIVATE_KEY: undefined }, "PRIVATE_KEY must hold"],
  ["half a key", { PRIVATE_KEY: privateKey.slice(0, 800) }, "PRIVATE_KEY must hold"],
  ["another App's key", { PRIVATE_KEY: otherKey }, "does not accept APP_ID with this private key"],
  ["a missing key file", { PRIVATE_KEY: undefined, PRIVATE_KEY_PATH: "none.pem" }, "none.pem, which cannot be read"],
  ["a client ID for the App ID", { APP_ID: "Iv23abc" }, "APP_ID must be the App ID"],
  ["a Redis address without a scheme", { REDIS_URL: "localhost:6379" }, "REDIS_URL must be"],
  [
    "a Redis that is not there",
    { REDIS_URL: `redis://:hunter2@127.0.0.1:${await freePort()}` },
    "Cannot reach the server at REDIS_URL",
  ],
  ["a port that is no number", { PORT: "http" }, "PORT must be a number"],
  ["a port that is taken", { PORT: new URL(github.url).port }, "Cannot listen on 127.0.0.1"],
  ["an API address without a scheme", { GITHUB_API_URL: new URL(github.url).host }, "GITHUB_API_URL must be"],
])("it refuses to start with %s, in one line", async (_problem, variables, message) => {
  const { exitCode, all } = await (await serve(variables)).child;
  expect(all.split("\n")).toEqual([expect.stringContaining(message)]);
  expect(exitCode).toBe(2);
});

test("a signed delivery gives the comment and a pending check, and an independent approval turns it green", async () => {
  const { url, log } = await listening();
  const { repo, pr, event } = opened();
  expect((await github.deliver(url, event)).ok).toBe(true);
  await vi.waitFor(() => expect(pr.comments()).toHaveLength(1), WAIT);
  expect(pr.comments()).toMatchObject([{ author: login, body: expect.stringContaining("Swarm plan: `full`") }]);
  expect(pr.check()).toMatchObject({ kind: "check_run", state: "pending", by: login });

  pr.approve("bob");
  for (const next of repo.takeEvents()) await github.deliver(url, next);
  await vi.waitFor(() => expect(log()).toContain('"state":"success"'), WAIT);
  expect([pr.check().state, pr.comments().length]).toEqual(["success", 1]);
});

test("a delivery that is badly signed, unsigned or too large is refused, and stays out of the log", async () => {
  const { url, log } = await listening({ WEBHOOK_SECRET: "another secret" });
  const { pr, event } = opened();
  event.payload.pull_request.title = "Words of a stranger";
  const headers = { "content-type": "application/json", "x-github-event": event.name, "x-github-delivery": event.id };
  const post = async (body) => (await fetch(url, { method: "POST", headers, body })).status;

  expect((await github.deliver(url, event)).status).toBe(400);
  expect(await post(JSON.stringify(event.payload))).toBe(400);
  expect(await post(Buffer.alloc(26 * 1024 * 1024))).toBe(413);
  expect((await fetch(new URL("/probot", url))).status).toBe(404);
  expect([pr.check(), pr.comments()]).toEqual([undefined, []]);
  await vi.waitFor(() => expect(log()).toContain("signature does not match"), WAIT);
  expect(log()).not.toContain("Words of a stranger");
});

test.each([
  ["a key with \\n for its line breaks", () => ({ PRIVATE_KEY: privateKey.replaceAll("\n", "\\n") })],
  ["a key in Base64", () => ({ PRIVATE_KEY: Buffer.from(privateKey).toString("base64") })],
  [
    "a key file and a secret as Windows saves them",
    () => {
      const { root, write } = scratch();
      write({ "app.pem": privateKey.replaceAll("\n", "\r\n") });
      return {
        PRIVATE_KEY: undefined,
        PRIVATE_KEY_PATH: join(root, "app.pem"),
        WEBHOOK_SECRET: `${webhookSecret}\r\n`,
      };
    },
  ],
])("it works with %s", async (_format, variables) => {
  const { url } = await listening(variables());
  const { pr, event } = opened();
  await github.deliver(url, event);
  await vi.waitFor(() => expect(pr.check()?.state).toBe("pending"), WAIT);
});

test("it starts while GitHub is down, and fails jobs without logging a credential or a payload", async () => {
  const { url, log } = await listening({ GITHUB_API_URL: `http://127.0.0.1:${await freePort()}` });
  await github.deliver(url, opened().event);
  await vi.waitFor(() => expect(log()).toContain('"msg":"Failed"'), WAIT);
  expect(log()).toContain("starting anyway");
  expect(log()).not.toContain("Update files");
  expect(log()).not.toMatch(new RegExp(`eyJ|PRIVATE KEY|${webhookSecret}`));
});

test("on SIGTERM it finishes the running job, and exits 0", async () => {
  const { url, child } = await listening();
  const { pr, event } = opened();
  github.intercept(
    ({ path }) => path === "/graphql",
    () => child.kill("SIGTERM"),
  );
  await github.deliver(url, event);
  expect((await child).exitCode).toBe(0);
  expect([pr.check().state, pr.comments().length]).toEqual(["pending", 1]);
});
