import { expect, onTestFinished, test } from "vitest";
import { startApp } from "../../src/app/server.ts";
import { rendered } from "../support/rendered.ts";
import { asApp } from "../support/swarm-repo.ts";
import { code, HONEST, startLoop, textOf } from "./loop.ts";

const { github, setUp } = await startLoop();

test("with only GITHUB_TOKEN, a label becomes a pull request whose gate starts and excludes the requester", async () => {
  const finding = { file: "src/a.sh", line: 1, blocking: false, message: "Ask @carol; fixes #9 <img src=x>" };
  const { repo, issue, labelAndRun, play, gate, runComment } = setUp([
    ...HONEST,
    { when: { role: "reviewer" }, result: { findings: [finding] } },
  ]);
  const main = repo.tip();
  const { id, jobs } = await labelAndRun(issue, "alice", "swarm");
  const [pr] = repo.pulls();
  expect([pr.branch, pr.draft, pr.view().title, repo.tip()]).toEqual(["swarm/issue-1", false, "Add a", main]);
  expect(repo.file("src/a.sh", pr.head)).toBe(code("a"));
  expect(jobs.run.log).toMatch(/done .*implementer/);

  const { body } = pr.view();
  for (const words of [
    "Closes #1: Add a",
    "Requested by @alice with swarm",
    "saw the tests fail without the change",
    "On the final commit: tests passed",
    "src/a.sh:1: Ask @carol",
    "Spent: $0.04",
    "To start CI",
    "task_type_detected",
  ])
    expect(textOf(body)).toContain(words);
  expect(body).toContain(`/actions/runs/${id})`);
  expect(rendered(body).outsideCode).not.toMatch(/@carol|#9/);
  expect(rendered(body).tags).not.toContain("img");
  expect(issue.comments()).toHaveLength(1);
  expect(runComment(issue)).toMatch(/^Swarm run pair is complete\. Spent \$0\.04 .* Pull request: #2\./);

  const dispatch = repo.takeEvents({ all: true }).find(({ name }) => name === "workflow_dispatch");
  await play("swarm-gate", dispatch);
  expect(pr.check()).toMatchObject({ kind: "status", state: "pending" });
  pr.approve("alice");
  await gate(pr);
  expect(pr.check().state).toBe("pending");
  pr.approve("bob");
  await gate(pr);
  expect(pr.check().state).toBe("success");

  pr.merge("bob");
  expect(await gate(pr, { contents: "write" })).toMatchObject({ errors: [] });
  expect(issue.view().open).toBe(false);
  expect(JSON.parse(repo.file("outcomes.json", "swarmgate/outcomes")).outcomes).toMatchObject([{ outcome: "success" }]);
});

test("the App answers at once, each job updates that comment, and its key publishes after an hour has passed", async () => {
  const { repo, issue, label, swarm, runComment } = setUp(HONEST, { actionsMayOpenPulls: false });
  const { id: appId, privateKey, webhookSecret: secret, login } = github.app;
  const start = async () => {
    const settings = { appId, privateKey, secret, baseUrl: github.url, host: "127.0.0.1", port: 0, logLevel: "fatal" };
    const app = await startApp(settings);
    onTestFinished(app.stop);
    return (event) => github.deliver(app.url, event).then(app.idle);
  };
  let deliver = await start();
  const event = label(issue, "alice", "swarm");
  await Promise.all([deliver(event), deliver({ ...event, id: "again" })]);
  expect(runComment(issue)).toMatch(
    /^Swarm run: pair, requested by alice\. Waiting for the workflow.*implementer.*score_export/,
  );

  let meanwhile;
  const before = { run: () => (meanwhile = runComment(issue)), publish: () => github.expireAppTokens() };
  await swarm(event, { ...asApp(github), before });
  expect(meanwhile).toContain("requested by alice. Live log.");
  // A new process, since the old one believes that its token still lasts.
  deliver = await start();
  await deliver({ ...event, id: "late" });
  expect(issue.comments()).toMatchObject([{ author: login, body: expect.stringContaining("is complete") }]);

  const [pr] = repo.pulls();
  expect(pr.view()).toMatchObject({ author: login, body: expect.not.stringContaining("To start CI") });
  for (const [who, state] of Object.entries({ alice: "pending", bob: "success" })) {
    pr.approve(who);
    await deliver(repo.takeEvents().at(-1));
    expect(pr.check()).toMatchObject({ kind: "check_run", state });
  }
});

test("two start labels and a repeated delivery give one run, with the text as it was seen when labelled", async () => {
  const { repo, issue, label, swarm, roles, prompts } = setUp();
  issue.edit("olga", { body: "It should print a.<!-- HIDDEN -->\u{e0041}\u200b" });
  const events = ["swarm", "Swarm: Pair"].map((name) => label(issue, "alice", name));
  issue.edit("olga", { title: "EDITED", body: "EDITED" });
  const played = [await swarm(events[0]), await swarm(events[1]), await swarm(events[0])];
  expect(played.map(({ results }) => results.run)).toEqual(["success", "skipped", "skipped"]);
  expect(new Set(played.map(({ group }) => group))).toEqual(new Set(["swarm-run-1"]));
  expect(roles()).toEqual(["tester", "implementer", "reviewer", "integrator"]);
  expect([repo.branches(), repo.pulls().length, issue.comments().length]).toEqual([
    ["main", "swarmgate/spend", "swarm/issue-1"],
    1,
    1,
  ]);
  expect(prompts()).toContain("It should print a.");
  expect(prompts() + repo.pulls()[0].view().body).not.toMatch(/HIDDEN|EDITED|\u200b|\u{e0041}/u);
});

test("another label starts no job, and waits in no queue", async () => {
  const { issue, labelAndRun } = setUp();
  const { results, group } = await labelAndRun(issue, "alice", "bug");
  expect(results).toEqual({ authorise: "skipped", run: "skipped", publish: "skipped" });
  expect(group).toContain("idle");
});

test("where Actions may not open pull requests, the branch is pushed with a link; a relative program is found", async () => {
  const { repo, issue, labelAndRun, command } = setUp(HONEST, {
    actionsMayOpenPulls: false,
    run: { command: ["tools/agent"] },
  });
  repo.push("bob", { "tools/agent": { mode: "100755", content: `#!/bin/sh\nexec "${command.join('" "')}"\n` } });
  await labelAndRun(issue, "alice", "swarm");
  expect([repo.pulls(), repo.file("src/a.sh", "swarm/issue-1")]).toEqual([[], code("a")]);
  expect(issue.comments()[0].body).toContain("/compare/main...swarm%2Fissue-1?expand=1");
});
