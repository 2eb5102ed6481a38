import { execa } from "execa";
import { describe, expect, it } from "vitest";
import { scratch } from "../scratch.ts";
import { STEPS } from "../standard-actions.mjs";
import { startFixture } from "./fixture.ts";

const { github, client, setUp } = await startFixture();
const refused = (request, status) => expect(request).rejects.toMatchObject({ status });

describe("git over HTTP", () => {
  async function cloned() {
    const { repo } = setUp();
    const pr = repo.openPull("alice", { "a.txt": "a\n" });
    const local = scratch();
    local.git("init", "--initial-branch=main");
    const remote = (token, command, ...args) =>
      execa(
        "git",
        [command, `${github.url.replace("//", `//x-access-token:${token}@`)}/${repo.fullName}.git`, ...args],
        {
          cwd: local.root,
          env: { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1", GIT_TERMINAL_PROMPT: "0" },
          extendEnv: false,
        },
      );
    const [reader, writer] = ["read", "write"].map((contents) => repo.actionsToken({ contents }));
    await remote(reader, "fetch", "--depth=1", pr.head);
    local.git("checkout", "FETCH_HEAD");
    repo.takeEvents();
    return { ...local, repo, pr, remote, reader, writer, target: `HEAD:refs/heads/${pr.branch}` };
  }

  it("serves a fork's commits at the pull request's ref, and only to a live token that may read", async () => {
    const { repo, git, remote, reader } = await cloned();
    const fork = repo.openPull("olga", { "b.txt": "b\n" }, { fork: true });
    await remote(reader, "fetch", `refs/pull/${fork.number}/head`);
    expect(git("rev-parse", "FETCH_HEAD")).toBe(fork.head);
    await expect(remote(repo.actionsToken({ issues: "write" }), "fetch", "main")).rejects.toThrow("403");
    github.revoke(reader);
    await expect(remote(reader, "fetch", "main")).rejects.toThrow("Authentication failed");
  });

  it("moves a branch and its pull request for a push, and creates a new one", async () => {
    const { repo, pr, git, commit, remote, writer, target } = await cloned();
    commit("More", { "b.txt": "b\n" });
    await remote(writer, "push", target, "HEAD:refs/heads/swarm/new");
    expect([pr.head, repo.tip("swarm/new")]).toEqual(Array(2).fill(git("rev-parse", "HEAD")));
    expect(repo.takeEvents().map(({ name, payload }) => `${name} ${payload.sender.login}`)).toEqual(
      ["push", "pull_request", "push"].map((name) => `${name} github-actions[bot]`),
    );
  });

  it("refuses a push from a reader, and a workflow from anyone but a person", async () => {
    const { repo, pr, commit, remote, reader, writer, target } = await cloned();
    const before = pr.head;
    commit("More", { ".github/workflows/ci.yml": "on: push\n" });
    await expect(remote(reader, "push", target)).rejects.toThrow("403");
    await expect(remote(writer, "push", target)).rejects.toThrow("without `workflows` permission");
    expect(pr.head).toBe(before);
    await remote(repo.userToken("bob"), "push", target);
    expect(pr.head).not.toBe(before);
  });
});

describe("pull requests", () => {
  const rights = { contents: "write", "pull-requests": "write" };
  const wanted = { head: "work", base: "main", title: "Work", draft: true };

  it("lets Actions open one only if the setting allows, and only one for a branch", async () => {
    const [closed, open] = [false, true].map((actionsMayOpenPulls) => setUp({ actionsMayOpenPulls }));
    const create = ({ repo, at }) => client(repo.actionsToken(rights)).pulls.create({ ...at, ...wanted });
    for (const { repo } of [closed, open]) repo.push("alice", { "a.txt": "a\n" }, { branch: "work" });
    await refused(create(closed), 403);
    const { node_id } = (await create(open)).data;
    await refused(create(open), 422);
    expect(open.repo.pulls()[0].draft).toBe(true);
    await client(open.repo.actionsToken(rights)).graphql(
      `mutation { markPullRequestReadyForReview(input: { pullRequestId: "${node_id}" }) { clientMutationId } }`,
    );
    expect(open.repo.pulls()[0].draft).toBe(false);
  });

  it("takes inline comments only on lines of the diff, and lists them as threads", async () => {
    const lines = Array.from({ length: 20 }, (_, n) => `${n}\n`).join("");
    const { repo, app, at, query } = setUp({ files: { "a.txt": lines } });
    repo.openPull("alice", { "a.txt": `${lines}end\n` });
    const review = (path, line) =>
      app.pulls.createReview({
        ...at,
        pull_number: 1,
        event: "COMMENT",
        body: "Hm",
        comments: [{ path, line, body: "Why" }],
      });
    await refused(review("a.txt", 17), 422);
    await refused(review("b.txt", 1), 422);
    await review("a.txt", 18);
    const fields = "reviewThreads(first: 5) { nodes { isResolved line comments(first: 5) { nodes { body } } } }";
    const { issueOrPullRequest } = await query(`issueOrPullRequest(number: 1) { ... on PullRequest { ${fields} } }`);
    expect(issueOrPullRequest.reviewThreads.nodes).toEqual([
      { isResolved: false, line: 18, comments: { nodes: [{ body: "Why" }] } },
    ]);
  });
});

it("adds and removes labels for a token that may write", async () => {
  const { repo, at } = setUp();
  const issue = repo.openIssue("alice");
  const [reader, writer] = ["read", "write"].map((issues) => client(repo.actionsToken({ issues })).issues);
  const on = { ...at, issue_number: 1 };
  await refused(reader.addLabels({ ...on, labels: ["a"] }), 403);
  await writer.addLabels({ ...on, labels: ["a", "swarm:fix"] });
  await writer.removeLabel({ ...on, name: "swarm:fix" });
  await refused(writer.removeLabel({ ...on, name: "swarm:fix" }), 404);
  expect(issue.view().labels).toEqual(["a"]);
});

it("builds a branch from trees and commits, and moves it only forwards", async () => {
  const { repo, at } = setUp();
  const { git } = client(repo.actionsToken({ contents: "write" }));
  const commit = async (content, parents) => {
    const tree = (await git.createTree({ ...at, tree: [{ path: "a", mode: "100644", type: "blob", content }] })).data
      .sha;
    return (await git.createCommit({ ...at, tree, parents, message: content })).data.sha;
  };
  const on = { ...at, ref: "heads/notes" };
  await refused(git.getRef(on), 404);
  const first = await commit("one", []);
  await git.createRef({ ...at, ref: "refs/heads/notes", sha: first });
  await refused(git.createRef({ ...at, ref: "refs/heads/notes", sha: first }), 422);
  await git.updateRef({ ...on, sha: await commit("two", [first]) });
  await refused(git.updateRef({ ...on, sha: await commit("three", [first]) }), 422);
  expect(repo.file("a", (await git.getRef(on)).data.object.sha)).toBe("two");
});

it("combines the newest statuses", async () => {
  const { repo, app, at } = setUp();
  const combined = async () => (await app.repos.getCombinedStatusForRef({ ...at, ref: "main" })).data;
  expect(await combined()).toMatchObject({ state: "pending", total_count: 0 });
  for (const state of ["success", "error"]) await app.repos.createCommitStatus({ ...at, sha: repo.tip(), state });
  expect(await combined()).toMatchObject({ state: "failure", statuses: [{ state: "error" }] });
});

describe("Actions", () => {
  it("dispatches only a workflow of the default branch, with its own inputs", async () => {
    const { repo, at } = setUp({
      files: { ".github/workflows/a.yml": "on: { workflow_dispatch: { inputs: { n: {} } } }" },
    });
    const dispatch = (workflow_id, inputs, actions = "write") =>
      client(repo.actionsToken({ actions })).actions.createWorkflowDispatch({
        ...at,
        workflow_id,
        ref: "main",
        inputs,
      });
    await refused(dispatch("b.yml", {}), 404);
    await refused(dispatch("a.yml", { m: "1" }), 422);
    await refused(dispatch("a.yml", {}, "read"), 403);
    await dispatch("a.yml", { n: "1" });
    expect(repo.takeEvents({ all: true })).toMatchObject([
      { name: "workflow_dispatch", payload: { inputs: { n: "1" } } },
    ]);
  });

  it("carries an artifact to a later run, without hidden files, until it expires", async () => {
    const { repo, at } = setUp();
    const { root, write, git } = scratch();
    write({ "out/a.txt": "a", "out/.hidden": "b" });
    const [first, second] = [1, 2].map(() => repo.actions.startRun("a.yml"));
    const env = (id) => ({ GITHUB_API_URL: github.url, GITHUB_RUN_ID: id, GITHUB_WORKSPACE: root });
    const upload = () => STEPS["upload-artifact"]({ name: "work", path: "out" }, env(first));
    await upload();
    await expect(upload()).rejects.toThrow("already exists");

    const token = repo.actionsToken({ actions: "read" });
    const { actions } = client(token);
    const { artifacts } = (await actions.listArtifactsForRepo({ ...at, name: "work" })).data;
    expect(artifacts).toMatchObject([{ expired: false, workflow_run: { id: first, head_branch: "main" } }]);
    expect((await actions.getWorkflowRun({ ...at, run_id: first })).data.path).toBe(".github/workflows/a.yml");

    const download = (key) =>
      STEPS["download-artifact"]({ name: "work", path: "in", "run-id": first, "github-token": key }, env(second));
    await expect(download(undefined)).rejects.toThrow("not found");
    await expect(download(repo.actionsToken({}))).rejects.toThrow("not accessible");
    await download(token);
    git("init");
    expect(git("ls-files", "--others", "in")).toBe("in/a.txt");
    repo.actions.expireArtifacts();
    await expect(download(token)).rejects.toThrow("expired");
  });
});
