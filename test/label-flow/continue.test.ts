import { expect, test, vi } from "vitest";
import { code, HONEST, plans, SECRET, startLoop, textOf, writesTest } from "./loop.ts";

const { github, setUp } = await startLoop();

const asks = { when: { wave: "I" }, status: "blocked", notes: "Which letter?" };
const files = (artifact) => Object.values(artifact.files).map((content) => Buffer.from(content, "base64").toString());

test("a wrong plan is made again with a writer's comment, and built once it is approved", async () => {
  const script = [plans("The right way", { prompt: "CORRECTION" }), plans("The wrong way"), ...HONEST];
  const { repo, issue, labelAndRun, label, swarm, runComment, roles, prompts, gate } = setUp(script);
  await labelAndRun(issue, "alice", "swarm:team");
  expect(runComment(issue)).toMatch(/awaits approval of its plan.*set swarm:continue.*The wrong way/);

  issue.comment("carol", "CORRECTION");
  const event = label(issue, "carol", "swarm:continue");
  issue.comment("olga", "An OUTSIDER, afterwards");
  await swarm(event);
  expect(runComment(issue)).toMatch(/awaits approval of its plan.*The right way/);
  expect([roles(), repo.branches()]).toEqual([
    ["planner", "planner"],
    ["main", "swarmgate/spend"],
  ]);

  issue.edit("olga", { title: "EDITED" });
  await labelAndRun(issue, "bob", "swarm:continue");
  const [pr] = repo.pulls();
  expect(pr.view()).toMatchObject({ title: "Add a", labels: ["swarm:team"] });
  expect(prompts() + pr.view().body).not.toMatch(/OUTSIDER|EDITED/);
  expect(roles().slice(2)).toEqual(["tester", "implementer", "reviewer", "architect"]);

  // Correcting the plan made Carol a requester. Bob approved it unchanged.
  for (const [who, state] of Object.entries({ alice: "pending", carol: "pending", bob: "success" })) {
    pr.approve(who);
    await gate(pr);
    expect(pr.check().state, who).toBe(state);
  }
});

test("unfinished work is a draft with the reason, and continuing builds on a person's commit and makes it ready", async () => {
  const { repo, issue, labelAndRun, rescript, roles, prompts, runComment } = setUp([writesTest, asks]);
  await labelAndRun(issue, "alice", "swarm");
  const [pr] = repo.pulls();
  expect(pr.draft).toBe(true);
  expect(textOf(pr.view().body)).toMatch(/Unfinished: the run is blocked.*Which letter\?/);
  expect(runComment(issue)).toContain("Draft pull request: #2. Answer in a comment");

  pr.push("bob", { "NOTES.md": "Mine\n" });
  repo.push("bob", { "README.md": "The base moves on\n" });
  issue.comment("bob", "The letter a.");
  rescript(HONEST);
  await labelAndRun(issue, "bob", "swarm:continue");
  expect([repo.pulls().length, pr.draft]).toEqual([1, false]);
  expect(["NOTES.md", "src/a.sh"].map((path) => repo.file(path, pr.head))).toEqual(["Mine\n", code("a")]);
  expect(pr.view().body).not.toContain("Unfinished");
  expect(roles().filter((role) => role === "tester")).toHaveLength(1);
  expect(prompts()).toContain("The letter a.");
});

test("once the saved run has expired it starts afresh, and leaves the branch that a person pushed to alone", async () => {
  const { repo, issue, labelAndRun, rescript, runComment } = setUp([writesTest, asks]);
  await labelAndRun(issue, "alice", "swarm");
  const pushedByPerson = repo.pulls()[0].push("bob", { "NOTES.md": "Mine\n" });
  repo.actions.expireArtifacts();
  rescript(HONEST);
  let meanwhile;
  await labelAndRun(issue, "alice", "swarm:continue", { before: { run: () => (meanwhile = runComment(issue)) } });
  expect(meanwhile).toContain("starts afresh");
  expect(repo.tip("swarm/issue-1")).toBe(pushedByPerson);
  expect(repo.pulls().at(-1)).toMatchObject({ branch: "swarm/issue-1-2", draft: false });
});

test("removing the label stops the agent and keeps the work, with no pull request", async () => {
  const { repo, issue, labelAndRun, roles, runComment } = setUp([writesTest, { when: { wave: "I" }, sleep: 80_000 }]);
  const played = labelAndRun(issue, "alice", "swarm");
  await vi.waitUntil(() => roles().includes("implementer"), { timeout: 60_000 });
  issue.unlabel("alice", "swarm");
  await played;
  expect(runComment(issue)).toMatch(/was cancelled.*The work so far is on swarm\/issue-1.*The start label was removed/);
  expect([repo.pulls(), repo.file("test/a.test.sh", "swarm/issue-1")]).toEqual([[], expect.any(String)]);
});

test("work that holds a secret is not published, is kept without it, and says why", async () => {
  const leaks = { when: { wave: "I" }, write: { "src/a.sh": `# ${SECRET}\n${code("a")}` }, notes: SECRET };
  const { repo, issue, labelAndRun, runComment } = setUp([writesTest, leaks]);
  const { log, jobs } = await labelAndRun(issue, "alice", "swarm");
  expect(repo.branches()).toEqual(["main", "swarmgate/spend"]);
  expect(runComment(issue)).toContain("not published, because src/a.sh holds a secret (GitHub token)");
  expect([log, jobs.run.summary, runComment(issue), ...repo.actions.artifacts().flatMap(files)].join()).not.toContain(
    SECRET,
  );

  await labelAndRun(issue, "alice", "swarm:continue");
  const [pr] = repo.pulls();
  expect(repo.file("src/a.sh", pr.head)).toBe(`[a line that held a secret was removed]\n${code("a")}`);
  expect(textOf(pr.view().body)).toContain("Lines were removed from the work");
});

test("work that touches .github is not published, even where the config lets agents write there", async () => {
  const editsGithubFolder = {
    when: { wave: "I" },
    write: { "src/a.sh": code("a"), ".github/FUNDING.yml": "github: olga\n" },
  };
  const run = { protected_paths: [], require_plan_approval: false };
  const { repo, issue, labelAndRun, runComment } = setUp([writesTest, editsGithubFolder], { run });
  await labelAndRun(issue, "alice", "swarm");
  expect(repo.branches()).toEqual(["main", "swarmgate/spend"]);
  expect(runComment(issue)).toContain("not published, because it changes .github/FUNDING.yml");
  expect(repo.actions.artifacts().at(-1).files).toHaveProperty(["work.bundle"]);
});

test("a run that cannot start says what is missing", async () => {
  const { issue, labelAndRun, runComment } = setUp([], { run: { command: ["no-such-agent"] } });
  await labelAndRun(issue, "alice", "swarm", { fails: ["run"] });
  expect(runComment(issue)).toMatch(/could not start.*set swarm:continue.*no-such-agent/);
});

test("a run job whose machine is lost is reported", async () => {
  const { issue, labelAndRun, runComment } = setUp();
  await labelAndRun(issue, "alice", "swarm", { fails: ["run"], before: { run: () => "lost" } });
  expect(runComment(issue)).toContain("ended without a result");
});

test("a pull request is still announced if the gate cannot be started", async () => {
  const { issue, labelAndRun, runComment } = setUp();
  github.intercept(
    ({ path }) => path.endsWith("/dispatches"),
    () => ({ status: 422, body: { message: "Cannot trigger a 'workflow_dispatch' on a disabled workflow" } }),
  );
  const { log } = await labelAndRun(issue, "alice", "swarm", { fails: ["publish"] });
  expect(log).toContain("disabled workflow");
  expect(runComment(issue)).toContain("Pull request: #2.");
});
