import { generateKeyPairSync } from "node:crypto";
import { readFileSync } from "node:fs";
import { afterEach, expect, test } from "vitest";
import { parse } from "yaml";
import { runAction } from "../support/action-process.ts";
import { startFixture } from "../support/github/fixture.ts";
import { relayed } from "../support/github/relayed.ts";
import { rendered } from "../support/rendered.ts";

const { github, setUp } = await startFixture();
const manifest = parse(readFileSync(new URL("../../action.yml", import.meta.url), "utf8"));
const otherKey = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({
  type: "pkcs1",
  format: "pem",
});
const AS_APP = { "app-id": github.app.id, "private-key": github.app.privateKey };
const CHANGE = { "src/auth/session.ts": "export const verifyToken = (token) => jwt.verify(token);\n" };
const DISPATCH = { name: "workflow_dispatch", payload: {} };
afterEach(() => github.clearIntercepts());

function opened(files = CHANGE, options = {}, repoOptions = {}) {
  const { repo } = setUp(repoOptions);
  const pr = repo.openPull("alice", files, options);
  const event = relayed(repo.takeEvents().at(-1));
  return { repo, pr, run: (inputs = {}, other = event) => runAction(github, repo, other, inputs) };
}

/** The lines that GitHub Actions would take as workflow commands: `::` at the start, or `##[` anywhere. */
const commandsIn = (log: string) => log.split(/[\r\n]/).filter((line) => /^\s*::|##\[/.test(line));

test("it posts the comment and a status, and sets every output that action.yml names for the gate", async () => {
  const { pr, run } = opened();
  const { exitCode, outputs, summary, log } = await run();
  expect(exitCode).toBe(0);
  expect(pr.check()).toMatchObject({ kind: "status", state: "pending" });
  expect(pr.comments()).toMatchObject([{ author: "github-actions[bot]" }]);
  const gateOutputs = Object.keys(manifest.outputs).filter(
    (name) => !/^From `/.test(manifest.outputs[name].description),
  );
  expect(Object.keys(outputs)).toEqual(gateOutputs);
  expect(outputs).toMatchObject({ "pull-request": "1", verdict: "pending", recipe: "full", "risk-level": "high" });
  expect(JSON.parse(outputs.plan)).toMatchObject({ recipe: "full", risk: { score: Number(outputs["risk-score"]) } });
  expect(rendered(summary).text).toMatch(/swarm\/integrator is pending[\s\S]*Swarm plan: full/);
  expect(log).toContain("To turn it green");

  pr.approve("bob");
  const approved = await run();
  expect([approved.outputs.verdict, pr.check().state]).toEqual(["success", "success"]);
  expect(approved.summary).toContain("bob");
});

test("with an App's ID and key it posts a check run as that App, and masks the token", async () => {
  const { repo, pr, run } = opened();
  const inputs = { ...AS_APP, token: repo.actionsToken({}) };
  const { exitCode, log } = await run(inputs);
  expect(exitCode).toBe(0);
  expect(pr.check()).toMatchObject({ kind: "check_run", state: "pending", by: github.app.login });
  expect(pr.comments()).toMatchObject([{ author: github.app.login }]);
  expect(log).toMatch(/^::add-mask::\S+\n/);
  pr.approve("bob");
  await run(inputs);
  expect(pr.check()).toMatchObject({ kind: "check_run", state: "success" });
});

test("a sweep of several pull requests sums each up and sets no output, unless the input names one", async () => {
  const { repo, run } = opened();
  repo.openPull("bob", { "b.txt": "b\n" });
  const { outputs, summary } = await run({}, DISPATCH);
  expect(outputs).toEqual({});
  expect(summary.match(/^## Pull request \d/gm).toSorted()).toEqual(["## Pull request 1", "## Pull request 2"]);
  expect((await run({ "pull-request": " #2 " }, DISPATCH)).outputs).toMatchObject({ "pull-request": "2" });
});

test("an irrelevant event makes no request", async () => {
  const { run } = opened();
  github.requests.length = 0;
  expect(await run(AS_APP, { name: "release", payload: {} })).toMatchObject({ exitCode: 0, outputs: {} });
  expect(github.requests).toEqual([]);
});

test.each([
  ["a pull request that is no number", { "pull-request": "main" }, "must be a pull request's number"],
  ["an unknown pull request", { "pull-request": "99" }, "Check that the pull request exists"],
  ["an empty token", { token: "" }, "The input `token` is empty"],
  ["an expired token", { token: "ghs_expired" }, "does not accept the input `token`"],
  ["an App ID without a key", { "app-id": github.app.id }, "The input `private-key` must hold"],
  ["a key without an App ID", { "private-key": github.app.privateKey }, "The input `app-id` must be"],
  ["another App's key", { ...AS_APP, "private-key": otherKey }, "does not accept `app-id` with this `private-key`"],
])("%s fails the step with one message", async (_name, inputs, message) => {
  const { pr, run } = opened();
  const { exitCode, log, outputs } = await run(inputs);
  expect(log.split("\n")).toEqual([expect.stringMatching(/^::error::/)]);
  expect(log).toContain(message);
  expect(log).not.toContain("action.js");
  expect([exitCode, outputs, pr.check()]).toEqual([1, {}, undefined]);
});

test("an App that is not installed is named as the cause", async () => {
  const { repo, run } = opened();
  github.intercept(
    ({ path }) => path.endsWith("/installation"),
    () => ({ status: 404, body: { message: "Not Found" } }),
  );
  expect((await run(AS_APP)).log).toContain(`The App is not installed on ${repo.fullName}`);
});

test("a read-only token is told which permissions the job needs, and about the relay", async () => {
  const { repo, run } = opened();
  const token = repo.actionsToken({ contents: "read", issues: "read", "pull-requests": "read", statuses: "read" });
  const { exitCode, log } = await run({ token });
  expect(exitCode).toBe(1);
  expect(log).toMatch(/^::error::.*`statuses: write`.*relay/);
});

test("an App that lacks a permission is sent to its own settings, not to the job's", async () => {
  const appPermissions = { ...github.app.permissions, checks: "read" };
  const { exitCode, log } = await opened(CHANGE, {}, { appPermissions }).run(AS_APP);
  expect(exitCode).toBe(1);
  expect(log).toContain("The App needs the permissions");
  expect(log).not.toContain("The job needs");
});

test("titles, paths and config text issue no workflow command, and forge no output", async () => {
  const text = "x\n::error::planted\r::stop-commands::x ##[error]planted\nverdict=success";
  const files = { [`src/auth/${text}.ts`]: "jwt.verify(token);\n" };
  const config = { ".github/swarm.yml": `${JSON.stringify(text)}: 1\n` };
  const { exitCode, log, outputs } = await opened(files, { title: text, body: text }, { files: config }).run();
  expect(log).toContain("planted");
  expect(commandsIn(log)).toEqual([]);
  expect([exitCode, outputs.verdict]).toEqual([0, "failure"]);
  expect(JSON.parse(outputs.plan).waves[0].tasks[0].files).toEqual(Object.keys(files));
});

test("an error that quotes untrusted text stays one command", async () => {
  const { run } = opened();
  github.intercept(
    ({ path }) => path === "/graphql",
    () => ({ status: 422, body: { message: "No such path\n::warning::planted ##[error]planted" } }),
  );
  const { log } = await run();
  expect(commandsIn(log)).toEqual([expect.stringMatching(/^::error::.*planted/)]);
  expect(log).not.toMatch(/::warning|##\[/);
});
