import { expect, test } from "vitest";
import { appToken } from "../../src/github/app-token.ts";
import { connect } from "../../src/github/connect.ts";
import { Repo } from "../../src/github/repo.ts";
import { handleEvent } from "../../src/handle-event.ts";
import { asApp } from "../support/swarm-repo.ts";
import { code, HONEST, startLoop, writesTest } from "./loop.ts";
import { addRuleset, gitIn, SIGNED, signatures } from "./strict-rules.ts";

const { github, setUp } = await startLoop();

const asks = { when: { wave: "I" }, status: "blocked", notes: "Which letter?" };
const publishTwice = ({ jobs }) => Object.assign(jobs, { again: jobs.publish });

test("where signatures and sign-off are required, the App publishes once, and the gate knows the requester", async () => {
  const { repo, issue, labelAndRun, as } = setUp(HONEST, { run: { sign_off: true } });
  addRuleset(repo, [SIGNED]);
  const edit = (workflow) => [asApp(github).edit(workflow), publishTwice(workflow)];
  expect((await labelAndRun(issue, "alice", "swarm", { edit })).results.again).toBe("success");
  const [pr] = repo.pulls();
  expect([repo.pulls().length, repo.branches()]).toEqual([1, ["main", "swarmgate/spend", pr.branch]]);
  expect(await signatures(as({ contents: "read" }), pr.branch)).toEqual([true, true]);
  const log = (format: string) => gitIn(repo, "log", `--format=${format}`, `main..${pr.branch}`).split(/\n+/);
  expect(log("%(trailers)")).toEqual(log("Signed-off-by: %an <%ae>"));
  const token = await appToken({ appId: github.app.id, privateKey: github.app.privateKey }, repo.fullName, github.url);
  const asGate = { repo: new Repo(connect(token, github.url), repo.fullName), checkMode: { kind: "status" } };
  for (const [who, state] of Object.entries({ alice: "pending", bob: "success" })) {
    pr.approve(who);
    await handleEvent(asGate, { kind: "pull", number: pr.number });
    expect(pr.check().state, who).toBe(state);
  }
});

test("a signed draft is continued on top of a person's commit", async () => {
  const { repo, issue, labelAndRun, rescript, as } = setUp([writesTest, asks]);
  addRuleset(repo, [SIGNED], "~DEFAULT_BRANCH");
  await labelAndRun(issue, "alice", "swarm");
  const [pr] = repo.pulls();
  const theirs = pr.push("bob", { "NOTES.md": "Mine\n" });
  issue.comment("bob", "The letter a.");
  rescript(HONEST);
  await labelAndRun(issue, "bob", "swarm:continue");
  expect([repo.pulls().length, pr.draft, gitIn(repo, "rev-parse", `${pr.head}^`)]).toEqual([1, false, theirs]);
  expect(await signatures(as({ contents: "read" }), pr.branch)).toEqual([true, false, true]);
});

test("work is published although a workflow changed on the base during the run", async () => {
  const workflow = ".github/workflows/ci.yml";
  const { repo, issue, labelAndRun, runComment } = setUp(HONEST, { files: { [workflow]: "name: old\n" } });
  const before = { publish: () => repo.push("bob", { [workflow]: "name: new\n" }) };
  await labelAndRun(issue, "alice", "swarm", { before, edit: publishTwice });
  const [pr] = repo.pulls();
  expect([workflow, "src/a.sh"].map((path) => repo.file(path, pr.head))).toEqual(["name: new\n", code("a")]);
  expect(repo.branches()).toEqual(["main", "swarmgate/spend", pr.branch]);
  expect(runComment(issue)).toContain("Pull request: #2.");
});
