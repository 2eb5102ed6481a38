import { dirname, join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { startFixture } from "../support/github/fixture.ts";
import { checkout, connected, GATE, USES } from "./checkout.ts";

const { github } = await startFixture();
const ruleOf = ({ rules }, type) => rules.find((rule) => rule.type === type).parameters;

test("a token creates the missing labels once, and no ruleset unasked", async () => {
  const project = connected(github);
  project.settings.labels.push("Swarm: Full");
  const names = ["pair", "team", "", "epic", "continue", "review", "fix", "verify"].map((it) =>
    it ? `swarm:${it}` : "swarm",
  );
  expect(await project.init("--uses", USES)).toMatchObject({ exitCode: 0, labels: names, ruleset: null, problems: [] });
  expect(project.settings).toMatchObject({ labels: expect.arrayContaining(names), rulesets: [] });
  expect(project.yaml(GATE).on.push.branches).toEqual(["main"]);
  github.requests.length = 0;
  await project.init();
  expect(github.requests.filter(({ write }) => write)).toEqual([]);
});

test("without agents there is no label that would start them", async () => {
  const { labels } = await connected(github).init("--no-agents", "--uses", USES);
  expect(labels).toEqual(["swarm:pair", "swarm:team", "swarm:full", "swarm:verify"]);
});

test.each([
  ["admin-bypass", [{ actor_type: "RepositoryRole", actor_id: 5, bypass_mode: "pull_request" }]],
  ["no-bypass", []],
])("--ruleset %s waits until the gate is merged, and is created once", async (bypass, actors) => {
  const project = connected(github);
  const early = await project.init("--uses", USES, "--ruleset", bypass);
  expect([early.exitCode, project.settings.rulesets]).toEqual([1, []]);
  expect(early.problems[0]).toContain("Merge these workflows into main first");

  project.merge();
  expect(await project.init("--ruleset", bypass)).toMatchObject({ exitCode: 0, ruleset: "created" });
  expect(await project.init("--ruleset", bypass)).toMatchObject({ exitCode: 0, ruleset: "unchanged" });
  expect(project.settings.rulesets).toMatchObject([{ enforcement: "active", bypass_actors: actors }]);
  const [ruleset] = project.settings.rulesets;
  expect(ruleOf(ruleset, "pull_request").required_approving_review_count).toBe(0);
  expect(ruleOf(ruleset, "required_status_checks").required_status_checks).toEqual([
    { context: "swarm/integrator", integration_id: 15368 },
  ]);
});

test("agents can be turned on after the gate, with the test command set and no second call for a ruleset", async () => {
  const project = connected(github);
  await project.init("--no-agents", "--uses", USES);
  project.merge();
  await project.init("--ruleset", "admin-bypass");
  expect((await project.init("--agents", "--force")).next.join()).not.toMatch(/verify\.test|--ruleset/);
  expect(project.yaml(".github/swarm.yml").run.verify.test).toBeTruthy();
  expect((await project.init("--check", "app")).next.join()).toContain("--ruleset");
});

test("an App's ruleset is never left unpinned", async () => {
  const project = connected(github);
  const flags = ["init", "--check", "server", "--no-agents", "--ruleset", "no-bypass"];
  expect((await project.json(flags)).problems[0]).toContain("APP_ID set");
  expect(project.settings.rulesets).toEqual([]);
  await project.json(flags, { APP_ID: "77" });
  expect(ruleOf(project.settings.rulesets[0], "required_status_checks").required_status_checks[0].integration_id).toBe(
    77,
  );
});

test("a ruleset of our name that somebody switched off is named and kept", async () => {
  const project = connected(github);
  await project.init("--uses", USES);
  project.merge();
  project.settings.rulesets.push({ name: "Swarmgate", enforcement: "disabled" });
  expect((await project.init("--ruleset", "no-bypass")).problems[0]).toContain("One named Swarmgate exists");
  expect(project.settings.rulesets).toEqual([{ name: "Swarmgate", enforcement: "disabled" }]);
});

test("a token without the rights is told which it lacks, and the files are still written", async () => {
  const project = connected(github);
  const as = (token, ...flags) => project.json(["init", "--uses", USES, ...flags], { GITHUB_TOKEN: token });
  expect(await as("expired")).toMatchObject({ exitCode: 1, problems: [expect.stringContaining("does not accept")] });
  expect(project.has(GATE)).toBe(true);
  project.merge();
  expect((await as(project.repo.userToken("rita"), "--ruleset", "no-bypass")).problems).toEqual([
    expect.stringMatching(/^Labels are missing.*to write issues/),
    expect.stringMatching(/^No ruleset was created.*admin rights/),
  ]);
});

test("--ruleset without a token is refused before any write", async () => {
  const project = checkout();
  const { exitCode, stderr } = await project.swarmgate(["init", "--ruleset", "no-bypass"]);
  expect([exitCode, project.has(".github")]).toEqual([2, false]);
  expect(stderr).toContain("GITHUB_TOKEN");
});

test.each([
  "https://github.com/NAME",
  "https://x:secret@github.com/NAME.git/",
  "ssh://git@ssh.github.com:443/NAME.git",
])("origin may be %s", async (address) => {
  const project = connected(github);
  project.git("remote", "set-url", "origin", address.replace("NAME", project.repo.fullName));
  expect((await project.init("--check", "server", "--no-agents")).repository).toBe(project.repo.fullName);
});

test("the copied Action posts the plan and the check from a CommonJS project, with nothing installed", async () => {
  const project = connected(github, { files: { "package.json": '{ "type": "commonjs" }' } });
  await project.init();
  const pr = project.repo.openPull("bob", { "src/a.js": "1\n" });
  pr.approve("ada");
  const main = project.yaml(".github/swarm/action/action.yml").runs.main;
  const outputs = { GITHUB_OUTPUT: "output", GITHUB_STEP_SUMMARY: "summary" };
  project.write({ output: "", summary: "" });
  await execa(process.execPath, [join(".github/swarm/action", main)], {
    cwd: project.root,
    extendEnv: false,
    env: {
      ...{ HOME: dirname(project.root), GITHUB_API_URL: github.url, GITHUB_SERVER_URL: github.url, GITHUB_RUN_ID: "1" },
      ...{
        GITHUB_REPOSITORY: project.repo.fullName,
        GITHUB_EVENT_NAME: "workflow_dispatch",
        "INPUT_PULL-REQUEST": "1",
      },
      INPUT_TOKEN: project.repo.actionsToken(project.yaml(GATE).jobs.judge.permissions),
      ...outputs,
    },
  });
  expect(project.repo.check(pr.head)?.state).toBe("success");
  expect(project.read("summary")).toContain("Swarm plan");
});
