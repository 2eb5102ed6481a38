import { Octokit } from "@octokit/rest";
import { describe, expect, test, vi } from "vitest";
import { answerLabel } from "../../src/label-flow/answer-label.ts";
import { requestArtifactName, savedRunArtifactName } from "../../src/label-flow/rules/run-request.ts";
import { startLoop } from "./loop.ts";

const { github, setUp } = await startLoop();

describe("a label starts nothing, is removed, and gets a one-line comment", () => {
  test.each([
    ["from a triage user", "tom", "swarm", {}, "tom is not one"],
    ["from an issue template", "olga", "swarm:full", {}, "olga is not one"],
    ["from a bot", "helper[bot]", "swarm", {}, "helper[bot] is a bot"],
    ["from a machine user", "bob", "swarm", { config: { gate: { machine_users: ["bob"] } } }, "bob is not one"],
    ["that names no recipe", "alice", "swarm:huge", {}, "there is no recipe huge"],
    ["with no run to continue", "alice", "swarm:continue", {}, "no run was started here"],
    ["with a broken config", "alice", "swarm", { config: { coment: "off" } }, "the config is broken"],
  ])("%s", async (_name, who, label, options, reason) => {
    const { issue, authorise, runComment } = setUp([], options);
    issue.label(who, label);
    expect([await authorise(issue), await authorise(issue)]).toEqual([undefined, undefined]);
    expect(runComment(issue)).toContain(`${label} started nothing: `);
    expect(runComment(issue)).toContain(reason);
    expect([issue.comments().length, issue.view().labels]).toEqual([1, []]);
  });

  test("if the issue was edited since, and no event shows what it said", async () => {
    const { issue, authorise, runComment } = setUp();
    issue.label("alice", "swarm");
    issue.edit("olga", { title: "Something else" });
    expect(await authorise(issue)).toBeUndefined();
    expect(runComment(issue)).toContain("the issue was edited");
  });
});

test("a refused label leaves the later jobs unstarted", async () => {
  const { issue, labelAndRun } = setUp();
  expect((await labelAndRun(issue, "tom", "swarm")).results).toEqual({
    authorise: "success",
    run: "skipped",
    publish: "skipped",
  });
});

test("a triage user's label does not raise the recipe of a writer's run", async () => {
  const { issue, authorise } = setUp();
  issue.label("tom", "swarm:full");
  issue.label("alice", "swarm");
  expect(await authorise(issue)).toMatchObject({ requester: "alice", request: { labels: ["swarm"] } });
});

test("a run that has started asks for no persona, and says how to choose one", async () => {
  const { repo, authorise, runComment } = setUp();
  const issue = repo.openIssue("olga", { title: "It is broken", body: "I do not know why." });
  issue.label("alice", "swarm");
  await authorise(issue);
  expect(runComment(issue)).toMatch(/No persona leads this run: confidence is LOW.*persona:[\w-]+.*set it again/);
  expect(runComment(issue)).not.toContain("Which persona");
});

test("the App says so if the repository has no run workflow", async () => {
  const { issue, as, runComment } = setUp([], { files: { ".github/workflows/swarm-run.yml": null } });
  issue.label("alice", "swarm");
  await answerLabel(as({ issues: "write", contents: "read" }), issue.number);
  expect(runComment(issue)).toContain("swarmgate init writes it");
});

describe("swarm:continue", () => {
  async function stopped(file = "swarm-run.yml", run = {}) {
    const fixture = setUp();
    fixture.issue.label("alice", "swarm:team");
    const { actions } = fixture.repo;
    const first = await fixture.authorise(fixture.issue);
    actions.upload(actions.startRun("swarm-run.yml"), requestArtifactName(first.runKey), {});
    actions.upload(actions.startRun(file, run), savedRunArtifactName(first), {});
    const setContinue = (who = "bob") => {
      fixture.issue.label(who, "swarm:continue");
      return fixture.authorise(fixture.issue);
    };
    return { ...fixture, setContinue };
  }

  test("resumes the default branch's saved run, still in the first requester's name, and is removed", async () => {
    const { issue, setContinue } = await stopped();
    expect(await setContinue()).toMatchObject({ kind: "continue", resumes: true, requester: "alice" });
    expect(issue.view().labels).toEqual(["swarm:team"]);
  });

  test.each([
    ["another workflow", "ci.yml", {}],
    ["a branch's copy of the workflow", "swarm-run.yml", { event: "push", branch: "evil" }],
    ["a dispatch, which names its own branch", "swarm-run.yml", { event: "workflow_dispatch" }],
    ["a fork whose branch is called main", "swarm-run.yml", { event: "pull_request", fork: "olga" }],
  ])("ignores an artifact of the same name from %s", async (_name, file, run) => {
    expect(await (await stopped(file, run)).setContinue()).toMatchObject({ resumes: false });
  });

  test("takes writers' comments from the stop to the label, and no others", async () => {
    const { issue, authorise } = await stopped();
    issue.comment("carol", "Use b.<!-- HIDDEN -->");
    issue.comment("olga", "An outsider");
    issue.label("bob", "swarm:continue");
    issue.comment("carol", "Too late");
    expect((await authorise(issue)).request.notes).toEqual(["carol:\nUse b."]);
  });

  test("takes a correction again if the job that had it saved nothing", async () => {
    const { issue, setContinue } = await stopped();
    issue.comment("carol", "Use b.");
    await setContinue();
    expect((await setContinue()).request.notes).toEqual(["carol:\nUse b."]);
  });

  test("does not approve a plan because its correction was edited after the label", async () => {
    const { issue, authorise, setContinue, runComment } = await stopped();
    const id = issue.comment("carol", "Use b.");
    issue.label("bob", "swarm:continue");
    issue.editComment("carol", id, "Use c.");
    expect(await authorise(issue)).toBeUndefined();
    expect(runComment(issue)).toContain("a comment was edited");
    issue.comment("carol", "Use d.");
    expect((await setContinue()).request.notes).toEqual(["carol:\nUse d."]);
  });

  test("does not approve a plan that was not yet there to read", async () => {
    const { repo, issue, authorise, runComment } = await stopped();
    issue.label("bob", "swarm:continue");
    repo.actions.upload(repo.actions.startRun("swarm-run.yml"), repo.actions.artifacts().at(-1).name, {});
    expect(await authorise(issue)).toBeUndefined();
    expect(runComment(issue)).toContain("set while the run was at work");
  });
});

describe("on a pull request", () => {
  function opened(options = {}, pullOptions = {}) {
    const fixture = setUp([], options);
    const pr = fixture.repo.openPull("carol", { "src/a.sh": "echo b\n" }, { title: "Add a", ...pullOptions });
    const ask = async (label = "swarm:fix", who = "alice") => {
      pr.label(who, label);
      return (await fixture.authorise(pr))?.request;
    };
    return { ...fixture, pr, ask };
  }
  const inline = (body) => ({ comments: [{ path: "src/a.sh", line: 1, body }] });

  test("a fix gets writers' open feedback and failed checks, and nothing else", async () => {
    const { repo, pr, authorise } = opened();
    pr.requestChanges("bob", { body: "WANTED-1", ...inline("WANTED-2") });
    pr.resolveThreads(pr.reviewComment("bob", inline("Resolved")));
    pr.requestChanges("rita", { body: "A reader", ...inline("A reader") });
    const edited = pr.reviewComment("alice", { body: "Fine" });
    pr.comment("bob", "WANTED-3");
    const { repos } = new Octokit({ baseUrl: github.url, auth: repo.actionsToken({ statuses: "write" }) });
    for (const [context, state] of Object.entries({
      "WANTED-4": "failure",
      lint: "success",
      "swarm/integrator": "failure",
    }))
      await repos.createCommitStatus({ owner: repo.owner, repo: repo.name, sha: pr.head, context, state });
    pr.label("alice", "swarm:fix");
    pr.editReview("alice", edited, "Edited");
    pr.comment("bob", "Too late");
    expect((await authorise(pr)).request.body.split("\n\n").slice(1)).toEqual([
      "bob:\nWANTED-1",
      "bob on src/a.sh:1:\nWANTED-2",
      "bob:\nWANTED-3",
      'The check "WANTED-4" failed.',
    ]);
  });

  test("a comment stays open after a fix that was refused or committed nothing, and not after one that led to a commit", async () => {
    const { pr, ask, runComment } = opened();
    pr.comment("bob", "Print a.");
    expect(await ask("swarm:fix", "tom")).toBeUndefined();
    expect((await ask()).body).toContain("Print a.");
    expect((await ask()).body).toContain("Print a.");
    pr.push("carol", { "src/a.sh": "echo a\n" });
    expect(await ask()).toBeUndefined();
    expect(runComment(pr)).toContain("there is no open feedback");
  });

  test.each([
    ["the reply to the label's removal is lost", "DELETE", "after"],
    ["its comment cannot be written", "POST", "before"],
  ] as const)("a label starts its run even if %s", async (_name, verb, when) => {
    const { pr, authorise } = opened();
    pr.label("alice", "swarm:review");
    const badGateway = vi.fn(() => ({ status: 502, body: { message: "Bad Gateway" } }));
    github.intercept(({ method, path }) => method === verb && path.includes("/issues/"), badGateway, { when });
    expect(await authorise(pr)).toMatchObject({ kind: "review" });
    expect([badGateway.mock.calls.length, pr.view().labels]).toEqual([1, []]);
  });

  test("of two workflow runs that both see a label, only one acts on it", async () => {
    const { pr, authorise } = opened();
    pr.label("alice", "swarm:review");
    let other;
    github.intercept(
      ({ method }) => method === "DELETE",
      async () => {
        other = await authorise(pr);
      },
    );
    expect([await authorise(pr), other?.kind]).toEqual([undefined, "review"]);
  });

  test("text that its author changes after the label reaches no agent", async () => {
    const { pr, authorise } = opened({}, { fork: true });
    pr.label("alice", "swarm:review");
    pr.edit("carol", { title: "EDITED", body: "EDITED" });
    expect((await authorise(pr)).request).toMatchObject({ title: "Pull request 2", body: "" });
  });

  test.each([
    ["swarm:fix", {}, "cannot push to a fork"],
    ["swarm:review", { runner: "codex" }, "Codex reads through a shell"],
    ["swarm:review", { command: ["node", "tools/agent.mjs"] }, "starts among the fork's files"],
    ["swarm:review", { command: ["npx", "agent"] }, "starts among the fork's files"],
    ["swarm:review", { command: ["make", "-s"] }, "starts among the fork's files"],
    ["swarm:review", { command: ["node", "--import=./x.mjs", "/opt/agent.mjs"] }, "starts among the fork's files"],
  ])("from a fork, %s is refused with %j", async (label, run, reason) => {
    const { pr, ask, runComment } = opened({ run }, { fork: true });
    pr.comment("bob", "Print a.");
    expect(await ask(label)).toBeUndefined();
    expect(runComment(pr)).toContain(reason);
  });
});
