import { execFileSync } from "node:child_process";
import { createHmac } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { describe, expect, it, onTestFinished } from "vitest";
import { startFixture } from "./fixture.ts";
import { relayed } from "./relayed.ts";
import { GitHubStandIn } from "./stand-in.ts";

const { github, setUp } = await startFixture();
const git = (repo, ...args) =>
  execFileSync("git", ["--git-dir", repo.gitDir, ...args], { encoding: "utf8", stdio: "pipe" }).trim();

describe("stories", () => {
  it.each([
    { rebase: false, history: ["Merge branch 'main' into change-1", "Two", "One"] },
    { rebase: true, history: ["Two", "One"] },
  ])("updates a branch in a repository that git finds sound (rebase: $rebase)", ({ rebase, history }) => {
    const { repo } = setUp({ files: { "a/x": "1\n2\n3\n4\n5\n", "a.b": "", "a-b/y": "" } });
    const pr = repo.openPull("alice", { "a/x": "one\n2\n3\n4\n5\n" }, { message: "One" });
    pr.push("alice", { "a-b/y": null }, { message: "Two" });
    repo.push("bob", { "a/x": "1\n2\n3\n4\nfive\n" });
    pr.updateBranch("bob", { rebase });
    expect(git(repo, "show", `${pr.branch}:a/x`)).toBe("one\n2\n3\n4\nfive");
    expect(git(repo, "ls-tree", "--name-only", pr.branch)).toBe("a.b\na");
    expect(git(repo, "log", "--format=%s", `main..${pr.branch}`).split("\n")).toEqual(history);
    expect(git(repo, "fsck", "--strict", "--no-dangling")).toBe("");
  });

  it("stops at a conflict until an edit resolves it", () => {
    const { repo } = setUp();
    const pr = repo.openPull("alice", { a: "ours" });
    repo.push("bob", { a: "theirs" });
    expect(() => pr.updateBranch("bob")).toThrow("conflict in a");
    expect(git(repo, "show", `${pr.updateBranch("bob", { edit: { a: "both" } })}:a`)).toBe("both");
  });

  it("refuses an author's own approval", () => {
    expect(() => setUp().repo.openPull("alice", { a: "1" }).approve("alice")).toThrow("their own pull request");
  });

  it("moves every pull request that shares a branch", () => {
    const { repo } = setUp();
    repo.push("bob", null, { branch: "release" });
    const first = repo.openPull("alice", { a: "1" });
    const second = repo.openPull("bob", null, { branch: first.branch, base: "release" });
    const pushed = first.push("alice", { a: "2" });
    expect([first.head, second.head]).toEqual([pushed, pushed]);
  });

  it("advances the clock at each action and write, but not at a read", async () => {
    const { repo, app, at } = setUp();
    const start = github.now;
    const issue = repo.openIssue("alice");
    await app.issues.listComments({ ...at, issue_number: issue.number });
    await app.checks.create({ ...at, name: "c", head_sha: repo.tip() });
    github.advance(10);
    expect(github.now - start).toBe(12);
    expect(github.requests.slice(-2).map(({ write }) => write)).toEqual([false, true]);
  });
});

describe("events", () => {
  it("hands over each subscribed event once, with the state at that time", () => {
    const { repo } = setUp();
    const pr = repo.openPull("alice", { a: "1" });
    const before = pr.head;
    pr.push("bob", { a: "2" });
    pr.approve("rita");
    expect(repo.takeEvents().filter(({ name }) => name !== "push")).toMatchObject([
      { name: "pull_request", payload: { action: "opened", pull_request: { head: { sha: before } } } },
      { payload: { action: "synchronize", before, after: pr.head, sender: { login: "bob" } } },
      {
        name: "pull_request_review",
        payload: { review: { state: "approved" }, installation: { id: repo.installationId } },
      },
    ]);
    expect(repo.takeEvents()).toEqual([]);
  });

  it("signs a delivery, and sends none that the App did not ask for", async () => {
    const server = createServer(async (request, response) => {
      const digest = createHmac("sha256", github.app.webhookSecret)
        .update(await text(request))
        .digest("hex");
      response.end(
        `${request.headers["x-github-event"]} ${request.headers["x-hub-signature-256"] === `sha256=${digest}`}`,
      );
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close());
    const url = `http://127.0.0.1:${server.address().port}`;
    const { repo } = setUp();
    repo.openPull("alice", { a: "1" }, { title: "Café" });
    const event = repo.takeEvents().at(-1);
    expect(await (await github.deliver(url, event)).text()).toBe("pull_request true");
    await expect(github.deliver(url, { ...event, name: "star" })).rejects.toThrow("does not subscribe");
  });

  it.each([
    { fork: false, pull_requests: [{ number: 1 }] },
    { fork: true, pull_requests: [] },
  ])("relays a pull request's number only from the same repository (fork: $fork)", ({ fork, pull_requests }) => {
    const { repo } = setUp();
    const pr = repo.openPull("alice", { a: "1" }, { fork });
    const { workflow_run } = relayed(repo.takeEvents().at(-1)).payload;
    expect(workflow_run).toMatchObject({
      event: "pull_request",
      head_sha: pr.head,
      head_branch: pr.branch,
      pull_requests,
    });
  });
});

describe("intercepts", () => {
  const isList = ({ path }) => path.endsWith("/pulls");

  it("fakes an error as many times as asked", async () => {
    const { app, at } = setUp();
    github.intercept(isList, () => ({ status: 502 }), { times: 2 });
    const status = async () => (await app.pulls.list(at).catch((error) => error)).status;
    expect([await status(), await status(), await status()]).toEqual([502, 502, 200]);
  });

  it.each([
    { when: "before", seen: 1 },
    { when: "after", seen: 0 },
  ])("runs a step $when the reply is computed", async ({ when, seen }) => {
    const { repo, app, at } = setUp();
    github.intercept(isList, () => repo.openPull("alice", { a: "1" }), { when });
    expect((await app.pulls.list(at)).data).toHaveLength(seen);
    expect((await app.pulls.list(at)).data).toHaveLength(1);
  });
});

it("fails on closing if it could not answer a request", async () => {
  const other = await GitHubStandIn.start();
  await fetch(`${other.url}/emojis`);
  await expect(other.close()).rejects.toThrow("GET /emojis");
});
