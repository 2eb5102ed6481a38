import { generateKeyPairSync } from "node:crypto";
import { createAppAuth } from "@octokit/auth-app";
import { describe, expect, it } from "vitest";
import { numberedFiles, startFixture } from "./fixture.ts";
import { replyErrors } from "./rest/openapi.ts";

const { github, client, setUp } = await startFixture();
const refused = (request, status) => expect(request).rejects.toMatchObject({ status });
const name = "swarm/integrator";

describe("access", () => {
  it("describes the App, its installation and its repositories", async () => {
    const { repo, app, at } = setUp();
    expect((await app.apps.getAuthenticated()).data.slug).toBe("swarmgate");
    expect((await app.apps.getRepoInstallation(at)).data.id).toBe(repo.installationId);
    expect((await app.paginate(app.apps.listInstallations)).map(({ id }) => id)).toContain(repo.installationId);
    expect(await app.paginate(app.apps.listReposAccessibleToInstallation)).toMatchObject([
      { full_name: repo.fullName },
    ]);
    expect((await app.repos.get(at)).data.default_branch).toBe("main");
  });

  it("refuses a JWT signed with another key, and an unknown token", async () => {
    const privateKey = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({
      type: "pkcs8",
      format: "pem",
    });
    const { token } = await createAppAuth({ appId: github.app.id, privateKey })({ type: "app" });
    await refused(client(token).apps.getAuthenticated(), 401);
    await refused(client("unknown").repos.get(setUp().at), 401);
  });

  it("mints a token with no more than was asked for, or granted", async () => {
    const { repo, app, at } = setUp();
    const mint = (permissions) =>
      app.apps.createInstallationAccessToken({ installation_id: repo.installationId, permissions });
    const narrow = client((await mint({ contents: "read" })).data.token);
    expect((await narrow.git.getTree({ ...at, tree_sha: repo.tip() })).data.tree).toHaveLength(1);
    await refused(narrow.pulls.list(at), 403);
    await refused(mint({ administration: "write" }), 422);
  });

  it("hides a private repository from outsiders, but not a public one", async () => {
    await refused(setUp().app.repos.get(setUp().at), 404);
    await refused(client().repos.get(setUp().at), 404);
    expect((await client().pulls.list(setUp({ isPublic: true }).at)).data).toEqual([]);
  });

  it("folds roles into permissions", async () => {
    const { repo, app, at } = setUp({ collaborators: { tom: "triage", mia: "maintain" } });
    repo.openIssue("olga");
    const level = async (username) => (await app.repos.getCollaboratorPermissionLevel({ ...at, username })).data;
    expect(await level("tom")).toMatchObject({ permission: "read", role_name: "triage" });
    expect(await level("mia")).toMatchObject({ permission: "write", role_name: "maintain" });
    expect(await level("olga")).toMatchObject({ permission: "none" });
    await refused(level("nobody"), 404);
  });

  it("lists a team with its children, but not for GITHUB_TOKEN", async () => {
    const { repo, app } = setUp({ teams: { core: ["alice"], db: ["bob"] }, childTeams: { core: ["db"] } });
    const team = { org: repo.owner, team_slug: "core" };
    expect((await app.teams.listMembersInOrg(team)).data.map(({ login }) => login)).toEqual(["alice", "bob"]);
    await refused(client(repo.actionsToken({ contents: "read" })).teams.listMembersInOrg(team), 404);
  });
});

describe("pull requests and git data", () => {
  it("lists renames, removals, and no patch for binary, large or mode-only changes", async () => {
    const { repo, app, at } = setUp({
      files: { "a.txt": "same\n", "gone.txt": "bye\n", link: "x\n", "run.sh": "ls\n" },
    });
    const pr = repo.openPull("alice", {
      "a.txt": null,
      "b/é x.txt": "same\n",
      "big.txt": "line\n".repeat(20_001),
      "gone.txt": null,
      link: { content: "run.sh", mode: "120000" },
      "logo.png": Buffer.from([0, 1, 2]),
      "run.sh": { content: "ls\n", mode: "100755" },
      "z.txt": "diff --git a/z b/z\n",
    });
    const { data } = await app.pulls.listFiles({ ...at, pull_number: pr.number });
    expect(data.map((it) => [it.filename, it.previous_filename, it.status, it.changes, it.patch])).toEqual([
      ["b/é x.txt", "a.txt", "renamed", 0, undefined],
      ["big.txt", undefined, "added", 20_001, undefined],
      ["gone.txt", undefined, "removed", 1, "@@ -1 +0,0 @@\n-bye"],
      ["link", undefined, "changed", 2, expect.stringContaining("+run.sh")],
      ["logo.png", undefined, "added", 0, undefined],
      ["run.sh", undefined, "modified", 0, undefined],
      ["z.txt", undefined, "added", 1, "@@ -0,0 +1 @@\n+diff --git a/z b/z"],
    ]);
  });

  it("stops at 3,000 files, 100 a page, while the count stays true", async () => {
    const { repo, app, at } = setUp();
    const pull = { ...at, pull_number: repo.openPull("alice", numberedFiles(3001)).number };
    expect((await app.pulls.listFiles({ ...pull, per_page: 500 })).data).toHaveLength(100);
    expect(await app.paginate(app.pulls.listFiles, { ...pull, per_page: 100 })).toHaveLength(3000);
    expect((await app.pulls.get(pull)).data.changed_files).toBe(3001);
  });

  it("compares a fork's head from the merge base, with 300 files on the first page only", async () => {
    const { repo, app, at } = setUp();
    const start = repo.tip();
    const pr = repo.openPull("olga", numberedFiles(301), { fork: true, count: 260 });
    const basehead = `${repo.push("bob", { "other.txt": "x" })}...${pr.head}`;
    const compare = async (paging) => (await app.repos.compareCommitsWithBasehead({ ...at, basehead, ...paging })).data;
    const whole = await compare({});
    expect(whole).toMatchObject({ status: "diverged", total_commits: 260, merge_base_commit: { sha: start } });
    expect([whole.files.length, whole.commits.length, whole.commits.at(-1).sha]).toEqual([300, 250, pr.head]);
    const last = await compare({ per_page: 100, page: 3 });
    expect([last.files, last.commits.length]).toEqual([undefined, 60]);
  });

  it("finds a fork's pull request by its head", async () => {
    const { repo, app, at } = setUp();
    repo.openPull("alice", { a: "1" }, { branch: "fix" });
    const { number } = repo.openPull("olga", { a: "2" }, { branch: "fix", fork: true });
    expect((await app.pulls.list({ ...at, head: "olga:fix" })).data).toMatchObject([{ number }]);
  });

  it("serves trees and blobs, and truncates on demand", async () => {
    const { repo, app, at } = setUp({ files: { "src/a.ts": "hello" } });
    const tree = async () => (await app.git.getTree({ ...at, tree_sha: repo.tip(), recursive: "1" })).data;
    const { tree: entries, truncated } = await tree();
    expect([truncated, ...entries.map(({ mode, path }) => `${mode} ${path}`)]).toEqual([
      false,
      "040000 src",
      "100644 src/a.ts",
    ]);
    expect((await app.git.getBlob({ ...at, file_sha: entries[1].sha })).data.content).toBe("aGVsbG8=\n");
    await refused(app.git.getBlob({ ...at, file_sha: "1".repeat(40) }), 404);
    repo.truncateTrees();
    expect(await tree()).toMatchObject({ truncated: true, tree: [{ path: "src" }] });
  });

  it("names real pushers, by cursor, on the head repository, after the branch is gone", async () => {
    const { repo, app, at } = setUp();
    const pr = repo.openPull("olga", { a: "1" }, { fork: true });
    pr.push("bob", { a: "2" }, { author: "olga", committer: "olga" });
    pr.push("olga", { a: "3" }, { force: true });
    pr.merge("alice", { deleteBranch: true });
    const { owner, name } = (await app.pulls.get({ ...at, pull_number: pr.number })).data.head.repo;
    const activity = async (where) =>
      (await app.paginate(app.repos.listActivities, { ...where, direction: "asc", per_page: 3 })).map(
        (it) => `${it.actor.login} ${it.activity_type}`,
      );
    const fork = { owner: owner.login, repo: name, ref: pr.branch };
    expect(await activity(fork)).toEqual([
      "olga branch_creation",
      "bob push",
      "olga force_push",
      "alice branch_deletion",
    ]);
    expect(await activity(at)).toEqual(["founder branch_creation", "alice pr_merge"]);
    pr.hideActivity();
    await refused(activity(fork), 404);
  });

  it("lists reviews and suggestions", async () => {
    const { repo, app, at } = setUp();
    const pr = repo.openPull("alice", { a: "1\n" });
    pr.suggest("bob", "a", "2\n");
    const pull = { ...at, pull_number: pr.number };
    expect((await app.pulls.listReviews(pull)).data).toMatchObject([{ state: "COMMENTED" }]);
    expect((await app.pulls.listReviewComments(pull)).data).toMatchObject([
      { user: { login: "bob" }, body: "```suggestion\n2\n```" },
    ]);
  });
});

describe("issues", () => {
  it("creates, edits and deletes comments of up to 65,536 characters", async () => {
    const { repo, app, at } = setUp();
    const pr = repo.openPull("alice", { a: "1" });
    const post = (body) => app.issues.createComment({ ...at, issue_number: pr.number, body });
    await refused(post("x".repeat(65_537)), 422);
    const { id } = (await post("x".repeat(65_536))).data;
    await app.issues.updateComment({ ...at, comment_id: id, body: "short" });
    expect(pr.comments()).toEqual([{ id, author: "swarmgate[bot]", body: "short" }]);
    await app.issues.deleteComment({ ...at, comment_id: id });
    expect((await app.issues.listComments({ ...at, issue_number: pr.number })).data).toEqual([]);
  });

  it("keeps a timeline", async () => {
    const { repo, app, at } = setUp();
    const issue = repo.openIssue("rita");
    issue.label("alice", "swarm");
    issue.unlabel("bob", "swarm");
    issue.assign("alice", "copilot[bot]");
    issue.comment("rita", "stays");
    issue.deleteComment("bob", issue.comment("rita", "goes"));
    const pr = repo.openPull("copilot[bot]", { a: "1" }, { body: `Closes #${issue.number}` });
    pr.copilotStarted("alice");
    const timeline = ({ number }) => app.paginate(app.issues.listEventsForTimeline, { ...at, issue_number: number });
    expect((await timeline(issue)).map(({ actor, event }) => `${actor.login} ${event}`)).toEqual([
      "alice labeled",
      "bob unlabeled",
      "alice assigned",
      "rita commented",
      "bob comment_deleted",
      "copilot[bot] cross-referenced",
    ]);
    expect(await timeline(pr)).toMatchObject([
      {
        event: "copilot_work_started",
        actor: { login: "alice" },
        performed_via_github_app: { slug: "copilot-swe-agent" },
      },
    ]);
  });
});

describe("checks", () => {
  it("never reopens a completed run; the newest run decides", async () => {
    const { repo, app, at } = setUp();
    const run = { ...at, name, head_sha: repo.tip() };
    const { id } = (await app.checks.create({ ...run, conclusion: "success" })).data;
    await app.checks.update({ ...at, check_run_id: id, status: "in_progress" });
    expect(repo.check(repo.tip()).state).toBe("success");
    await app.checks.create({ ...run, status: "in_progress", output: { title: "T", summary: "S" } });
    expect(repo.check(repo.tip())).toEqual({
      kind: "check_run",
      state: "pending",
      title: "T",
      summary: "S",
      by: "swarmgate[bot]",
    });
    expect(repo.checkHistory(repo.tip())).toEqual(["success", "success", "pending"]);
    const count = async (filter) =>
      (await app.checks.listForRef({ ...at, ref: "main", check_name: name, filter })).data.total_count;
    expect([await count("latest"), await count("all")]).toEqual([1, 2]);
  });

  it("refuses a person's check run, a long summary, a long description and an unknown commit", async () => {
    const { repo, app, at } = setUp();
    const run = { ...at, name, head_sha: repo.tip() };
    await refused(client(repo.userToken("alice")).checks.create(run), 403);
    await refused(app.checks.create({ ...run, output: { title: "T", summary: "x".repeat(65_536) } }), 422);
    await refused(app.checks.create({ ...run, head_sha: "1".repeat(40) }), 422);
    await refused(
      app.repos.createCommitStatus({ ...at, sha: repo.tip(), state: "pending", description: "x".repeat(141) }),
      422,
    );
  });

  it("needs both a run and a status of the name to pass, and takes 1,000 statuses", async () => {
    const { repo, app, at } = setUp();
    const actions = client(repo.actionsToken({ statuses: "write" }));
    const post = (state) => actions.repos.createCommitStatus({ ...at, sha: repo.tip(), context: name, state });
    for (let n = 1; n < 1000; n++) await post("success");
    await post("pending");
    await refused(post("success"), 422);
    await app.checks.create({ ...at, name, head_sha: repo.tip(), conclusion: "success" });
    expect(repo.check(repo.tip())).toMatchObject({ kind: "status", state: "pending", by: "github-actions[bot]" });
    expect((await actions.repos.listCommitStatusesForRef({ ...at, ref: repo.tip() })).data[0].state).toBe("pending");
  });
});

describe("GitHub's description", () => {
  it("reports an unknown route, a parameter that is not honoured, and a malformed request", async () => {
    const { repo, app, at } = setUp();
    await refused(app.repos.listTags(at), 400);
    await refused(app.repos.listActivities({ ...at, time_period: "day" }), 400);
    await refused(app.pulls.list({ ...at, state: "merged" }), 422);
    await refused(app.repos.createCommitStatus({ ...at, sha: repo.tip(), state: "green" }), 422);
    expect(github.takeProblems()).toEqual(
      [/route is not/, /time_period/, /data\/state/, /data\/state/].map((it) => expect.stringMatching(it)),
    );
  });

  it("finds the error in a reply", () => {
    expect(replyErrors("GET /repos/{owner}/{repo}/pulls", 200, [{ number: 1 }])).toMatchObject([
      { keyword: "required" },
    ]);
  });
});
