import { chmodSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, test } from "vitest";
import { connect } from "../../src/github/connect.ts";
import { Repo } from "../../src/github/repo.ts";
import { adviceFor, causeOf } from "../../src/label-flow/handover/advice.ts";
import { pushWork } from "../../src/label-flow/handover/push.ts";
import { Remote } from "../../src/label-flow/handover/remote.ts";
import { saveRun } from "../../src/label-flow/handover/saved-run.ts";
import { RunRepository } from "../../src/run/workspace/run-repository.ts";
import { settingsOf } from "../support/github/model/settings.ts";
import { scratchRepository } from "../support/scratch.ts";
import { SECRET, startLoop } from "./loop.ts";
import { addRuleset, gitIn, pattern, SIGNED, signatures } from "./strict-rules.ts";

const { github } = await startLoop();
const WORKFLOW = ".github/workflows/ci.yml";
const BRANCH = "swarm/issue-1";

/** A clone in which the test makes a run's commits, and the publish job's push of them. */
function setUp() {
  const repo = github.createRepo({ files: { [WORKFLOW]: "old\n", "a.txt": "a\n", gone: "x\n", swap: "file\n" } });
  const local = scratchRepository();
  const token = repo.actionsToken({ contents: "write" });
  const api = new Repo(connect(token, github.url), repo.fullName);
  const start = repo.tip();
  const fetch = (branch: string) => local.git("fetch", "--quiet", repo.gitDir, branch);
  fetch("main");
  local.git("reset", "--hard", start);
  const request = {
    kind: "start",
    number: 1,
    branch: BRANCH,
    start,
    base: start,
    defaultBranch: { name: "main", tip: start },
  };
  async function publish(more = {}) {
    const runRequest = { ...request, ...more };
    const author = { name: "A", email: "a@example.com" };
    const state = {
      author,
      start: runRequest.start,
      head: local.git("rev-parse", "HEAD"),
      status: "completed",
      drafts: {},
      purpose: runRequest.kind === "fix" ? "fix" : "build",
    };
    const folder = join(local.root, ".git", "saved");
    await saveRun(folder, new RunRepository(join(local.root, ".git"), author), state, state.start);
    const unpack = (repository) =>
      repository.git(["fetch", "--quiet", join(folder, "work.bundle"), "refs/saved/*:refs/saved/*"]);
    const remote = new Remote(`${github.url}/${repo.fullName}.git`, token, {});
    return pushWork(api, remote, runRequest, { state, unpack }, { protected_paths: [], sign_off: false }, false);
  }
  return { repo, local, api, start, fetch, publish };
}

test("signed copies keep modes, deletions, links, binary files and messages, and are made once", async () => {
  const { repo, local, api, publish } = setUp();
  addRuleset(repo, [SIGNED], "~DEFAULT_BRANCH");
  const at = (path: string) => join(local.root, path);
  local.commit("First\n\nWith a body.", { "b.txt": "\ufeffé\r\n", empty: "" });
  for (const path of ["gone", "swap"]) rmSync(at(path));
  mkdirSync(at("swap"));
  writeFileSync(at("swap/logo.png"), Buffer.from([0x89, 0, 0xff]));
  chmodSync(at("a.txt"), 0o755);
  symlinkSync("a.txt", at("link"));
  local.git("add", "--all");
  local.commit("Second");

  expect(await publish()).toMatchObject({ branch: BRANCH, notes: [] });
  expect(await signatures(api, BRANCH)).toEqual([true, true]);
  expect(gitIn(repo, "log", "-2", "--format=%T %B", BRANCH)).toBe(local.git("log", "-2", "--format=%T %B"));
  const tip = repo.tip(BRANCH);
  await publish();
  expect([repo.tip(BRANCH), repo.branches()]).toEqual([tip, ["main", BRANCH]]);

  local.commit("Third", { "c.txt": "c\n" });
  await publish({ resumes: true });
  expect(gitIn(repo, "rev-parse", `${BRANCH}^`)).toBe(tip);
});

test("a signature rule that cannot be read is met once the push is refused", async () => {
  const { repo, local, api, publish } = setUp();
  settingsOf(repo).protection[BRANCH] = { signatures: true };
  local.commit("Add", { "b.txt": "b\n" });
  await publish();
  expect(await signatures(api, BRANCH)).toEqual([true]);
});

test("classic protection of the base branch gets signed commits", async () => {
  const { repo, local, api, publish } = setUp();
  settingsOf(repo).protection.main = { signatures: true };
  local.commit("Add", { "b.txt": "b\n" });
  await publish();
  expect(await signatures(api, BRANCH)).toEqual([true]);
});

test.each([
  ["the repository's setting", (repo) => Object.assign(settingsOf(repo), { webCommitSignOff: true })],
  ["a rule", (repo) => addRuleset(repo, [pattern("commit_message", "contains", "Signed-off-by:")])],
])("where %s asks for a sign-off, each commit gets its author's", async (_name, arrange) => {
  const { repo, local, publish } = setUp();
  arrange(repo);
  local.commit("First", { "b.txt": "b\n" });
  local.commit("Second\n\nSigned-off-by: A <a@example.com>", { "c.txt": "c\n" });
  await publish();
  const log = (format: string) => gitIn(repo, "log", `--format=${format}`, `main..${BRANCH}`).split(/\n+/);
  expect(log("%(trailers)")).toEqual(log("Signed-off-by: %an <%ae>"));
});

test.each([[[]], [[SIGNED]]])(
  "a fix that merges the base reaches its pull request, under the rules %j",
  async (rules) => {
    const { repo, local, fetch, publish } = setUp();
    const start = repo.push("carol", { "b.txt": "b\n" }, { branch: "topic" });
    const tip = repo.push("bob", { [WORKFLOW]: "new\n", "key.txt": SECRET });
    addRuleset(repo, rules, "~DEFAULT_BRANCH");
    fetch("topic");
    fetch("main");
    local.git("reset", "--hard", start);
    local.git("merge", "--no-edit", tip);
    local.commit("Fix", { "b.txt": "fixed\n" });
    const fix = { kind: "fix", branch: "topic", start, baseBranch: { name: "main", tip } };
    for (const _attempt of [1, 2]) expect(await publish(fix)).toMatchObject({ branch: "topic" });
    expect(gitIn(repo, "log", "-1", "--format=%P", "topic^")).toBe(`${start} ${tip}`);
    expect(repo.file("b.txt", "topic")).toBe("fixed\n");
  },
);

test("a fix that a rule keeps off its pull request goes to a branch of its own", async () => {
  const { repo, local, publish } = setUp();
  repo.push("carol", null, { branch: "topic" });
  addRuleset(repo, [{ type: "update" }]);
  local.commit("Fix", { "b.txt": "b\n" });
  expect(await publish({ kind: "fix", branch: "topic" })).toMatchObject({ branch: "swarm/fix-1", wasRefused: true });
});

test("after a workflow changed, work that conflicts with the base is refused with advice that publishes it", async () => {
  const { repo, local, start, publish } = setUp();
  local.commit("Change", { "a.txt": "ours\n" });
  repo.push("bob", { [WORKFLOW]: "new\n", "a.txt": "theirs\n" });
  expect(adviceFor(await publish().catch((error) => error), "")).toContain(
    `git push origin ${start}:refs/heads/${BRANCH}`,
  );
  repo.push("bob", null, { branch: BRANCH, from: start });
  expect(await publish()).toMatchObject({ branch: BRANCH });
  expect(repo.file("a.txt", BRANCH)).toBe("ours\n");
});

test("a refusal by a rule says what to change", async () => {
  const { repo, local, publish } = setUp();
  addRuleset(repo, [{ type: "creation" }]);
  local.commit("Add", { "b.txt": "b\n" });
  expect(adviceFor(await publish().catch((error) => error), "")).toContain("exempt the branch from the rule");
});

describe("if an assumption about GitHub is false", () => {
  afterEach(() => github.clearIntercepts());
  const always = (match, reply) => github.intercept(match, () => reply, { times: Infinity });

  /** GitHub makes each commit, and then answers with these fields changed. */
  function alterCommits({ octokit }, fields: object) {
    octokit.hook.before("request", ({ url, method, request }) => {
      const { parseReply } = request;
      if (method === "POST" && url.endsWith("/git/commits"))
        request.parseReply = (data) => parseReply({ ...data, ...fields });
    });
  }

  test.each([
    [
      { verification: { verified: false, reason: "unsigned" } },
      /did not sign .*github-actions\[bot\].*says `unsigned`/,
    ],
    [{ message: "Other" }, /changed a commit's message.*second branch/],
  ])("commits that come back with %j are published with a note", async (fields, note) => {
    const { repo, local, api, publish } = setUp();
    addRuleset(repo, [SIGNED], "~DEFAULT_BRANCH");
    local.commit("Add", { "b.txt": "b\n" });
    alterCommits(api, fields);
    expect((await publish()).notes).toEqual([expect.stringMatching(note)]);
  });

  test("unsigned commits that the branch refuses get advice for GITHUB_TOKEN too", async () => {
    const { repo, local, publish } = setUp();
    addRuleset(repo, [SIGNED]);
    local.commit("Add", { "b.txt": "b\n" });
    always(({ path }) => path.endsWith("/git/refs"), {
      status: 422,
      body: { message: "Commits must have verified signatures." },
    });
    expect(adviceFor(await publish().catch((error) => error), "")).toMatch(/did not sign these.*work\.bundle/);
  });

  test.each([
    [{ data: { repository: { ref: { refUpdateRule: null } } } }],
    [{ data: null, errors: [{ type: "FORBIDDEN", message: "Resource not accessible by integration" }] }],
  ])("classic protection that is hidden as %j is named", async (body) => {
    const { repo, local, publish } = setUp();
    settingsOf(repo).protection.main = { signatures: true };
    local.commit("Add", { "b.txt": "b\n" });
    always((request) => String(request.body?.query).includes("ClassicRules"), { status: 200, body });
    expect((await publish()).notes).toEqual([expect.stringMatching(/not signed, because .* protection of `main`/)]);
  });

  test.each([
    [422, "A new wording", /Remove the cause that it names/],
    [403, "The `acme` organization has an IP allow list enabled", /allowed network/],
  ])("the refusal %i %j is quoted", async (status, message, advice) => {
    const { repo, local, publish } = setUp();
    addRuleset(repo, [SIGNED]);
    local.commit("Add", { "b.txt": "b\n" });
    always(({ path }) => path.endsWith("/git/refs"), { status, body: { message } });
    const error = await publish().catch((thrown) => thrown);
    expect([causeOf(error), adviceFor(error, "")]).toEqual([
      expect.stringContaining(message),
      expect.stringMatching(advice),
    ]);
  });
});
