import { execa } from "execa";
import { afterEach, expect, test } from "vitest";
import { runAction } from "../support/action-process.ts";
import { built } from "../support/build.ts";
import { startFixture } from "../support/github/fixture.ts";
import { freePort } from "../support/loopback.ts";
import { scratch } from "../support/scratch.ts";

const { github, setUp } = await startFixture();
const CHANGE = { "src/auth/session.ts": "export const verifyToken = (token) => jwt.verify(token);\n" };
afterEach(() => github.clearIntercepts());

function opened(files = CHANGE, options = {}) {
  const { repo } = setUp(options);
  const pr = repo.openPull("alice", files, { title: "Check session tokens" });
  const swarmgate = (command, { spec = `${repo.fullName}#1`, flags = [], ...variables } = {}) =>
    execa(process.execPath, [built("cli"), command, "--pr", spec, ...flags], {
      cwd: scratch().root,
      env: { GITHUB_API_URL: github.url, GITHUB_TOKEN: repo.userToken("bob"), ...variables },
      extendEnv: false,
      reject: false,
    });
  return { repo, pr, swarmgate };
}

test("gate exits 1 and says what is missing, then 0 after an independent approval, and never writes", async () => {
  const { pr, swarmgate } = opened();
  github.requests.length = 0;
  pr.approve("rita");
  const waiting = await swarmgate("gate");
  expect(waiting).toMatchObject({ exitCode: 1, stderr: "" });
  expect(waiting.stdout).toMatch(/^swarm\/integrator: pending\n[\s\S]*rita: not counted[\s\S]*To turn it green/);

  pr.approve("bob");
  const passed = await swarmgate("gate", { flags: ["--json"] });
  const verdict = JSON.parse(passed.stdout);
  expect([passed.exitCode, verdict.state]).toEqual([0, "success"]);
  expect(Object.keys(verdict)).toEqual(["state", "title", "approvals", "next", "notes", "problems", "requirements"]);
  expect(verdict.approvals).toContainEqual(expect.objectContaining({ by: "bob", counted: true }));
  expect(github.requests.filter(({ write }) => write)).toEqual([]);
});

test.each([
  ["GITHUB_TOKEN", {}],
  ["an App", { "app-id": github.app.id, "private-key": github.app.privateKey }],
])("gate agrees with the check that %s posted", async (_account, inputs) => {
  const { repo, pr, swarmgate } = opened();
  pr.approve("bob");
  await runAction(github, repo, { name: "schedule", payload: {} }, inputs);
  const { state, title } = pr.check();
  expect(JSON.parse((await swarmgate("gate", { flags: ["--json"] })).stdout)).toMatchObject({ state, title });
});

test("gate fails a bypassed merge, even if it is approved afterwards", async () => {
  const { pr, swarmgate } = opened();
  const commit = pr.merge("alice");
  pr.approve("bob");
  const { exitCode, stdout } = await swarmgate("gate", { flags: ["--json"] });
  expect([exitCode, JSON.parse(stdout)]).toMatchObject([
    1,
    {
      state: "failure",
      title: expect.stringContaining(`Merged by alice as ${commit.slice(0, 7)}, bypassing the gate. Needs 1`),
      approvals: [],
      next: [],
      problems: [],
    },
  ]);
});

test("gate passes an approved merge, and plan still plans it", async () => {
  const { pr, swarmgate } = opened();
  pr.approve("bob");
  pr.merge("alice");
  expect(await swarmgate("gate")).toMatchObject({
    exitCode: 0,
    stdout: expect.stringMatching(/Merged by `alice`.*Approved by `bob`/),
  });
  expect(await swarmgate("plan")).toMatchObject({ exitCode: 0, stdout: expect.stringContaining("session.ts") });
});

test("plan uses the pull request's labels and its default branch's config, and never writes", async () => {
  const config = "risk:\n  rules:\n    - { paths: [notes/], recipe: team, reason: Notes are law. }\n";
  const { repo, pr, swarmgate } = opened({ "notes/a.txt": "a\n" }, { files: { ".github/swarm.yml": config } });
  github.requests.length = 0;
  const text = await swarmgate("plan", { spec: `${github.url}/${repo.fullName}/pull/1/files?w=1` });
  expect(text).toMatchObject({ exitCode: 0, stderr: "", stdout: expect.stringContaining("Notes are law") });
  pr.label("bob", "swarm:full");
  expect(JSON.parse((await swarmgate("plan", { flags: ["--json"] })).stdout).recipe).toBe("full");
  expect(github.requests.filter(({ write }) => write)).toEqual([]);
});

test("a broken config fails gate and stops plan, each naming the line", async () => {
  const { swarmgate } = opened(CHANGE, { files: { ".github/swarm.yml": "version: 1\ncoment: off\n" } });
  const place = expect.stringContaining(".github/swarm.yml:2");
  expect(await swarmgate("gate")).toMatchObject({ exitCode: 1, stdout: place });
  expect(await swarmgate("plan")).toMatchObject({ exitCode: 2, stderr: place });
});

const BAD_INPUTS = {
  "an unknown pull request": [(repo) => ({ spec: `${repo.fullName}#99` }), "There is no pull request"],
  "an unknown repository": [() => ({ spec: "nobody/nothing#1" }), "There is no pull request nobody/nothing#1"],
  "a name without a number": [(repo) => ({ spec: repo.fullName }), "Write it as OWNER/REPO#N"],
  "no token": [() => ({ GITHUB_TOKEN: undefined }), "GITHUB_TOKEN is not set"],
  "a bad token": [() => ({ GITHUB_TOKEN: "ghp_private" }), "does not accept GITHUB_TOKEN"],
  "a token on two lines": [() => ({ GITHUB_TOKEN: "ghp_private\nmore" }), "Set just the token"],
  "a token without rights": [(repo) => ({ GITHUB_TOKEN: repo.actionsToken({}) }), "must be able to read"],
  "no network": [async () => ({ GITHUB_API_URL: `http://127.0.0.1:${await freePort()}` }), "Check the connection"],
  // With no token either, nothing can be sent whatever happens.
  "another server's address": [
    (repo) => ({ spec: `${github.url}/${repo.fullName}/pull/1`, GITHUB_API_URL: undefined, GITHUB_TOKEN: undefined }),
    "Set GITHUB_API_URL",
  ],
};

test.each(Object.keys(BAD_INPUTS))("%s exits 2 with advice and no stack trace", async (name) => {
  const { repo, swarmgate } = opened();
  const [options, advice] = BAD_INPUTS[name];
  for (const command of ["gate", "plan"]) {
    const result = await swarmgate(command, { ...(await options(repo)), flags: ["--json"] });
    expect(result).toMatchObject({ exitCode: 2, stdout: "", stderr: expect.stringContaining(advice) });
    expect(result.stderr).not.toMatch(/^\s+at |ghp_private/m);
  }
});

test("a spent rate limit says how long to wait, and blames neither the token nor the connection", async () => {
  const headers = { "x-ratelimit-remaining": "0", "x-ratelimit-reset": String(Math.floor(Date.now() / 1000) + 1800) };
  github.intercept(
    () => true,
    () => ({ status: 403, headers, body: { message: "API rate limit exceeded" } }),
  );
  expect(await opened().swarmgate("gate")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(/rate limit\. Try again in \d\d min\.$/),
  });
});
