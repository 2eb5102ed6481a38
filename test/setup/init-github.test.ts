import { dirname, join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { startFixture } from "../support/github/fixture.ts";
import { checkout, connected, GATE, USES } from "./site.ts";

const { github } = await startFixture();
const ruleOf = ({ rules }, type) => rules.find((rule) => rule.type === type).parameters;

test("a token creates the missing labels once, and no ruleset unasked", async () => {
  const site = connected(github);
  site.settings.labels.push("Swarm: Full");
  const names = ["pair", "team", "", "epic", "continue", "review", "fix"].map((it) => (it ? `swarm:${it}` : "swarm"));
  expect(await site.init("--uses", USES)).toMatchObject({ exitCode: 0, labels: names, ruleset: null, problems: [] });
  expect(site.settings).toMatchObject({ labels: expect.arrayContaining(names), rulesets: [] });
  expect(site.yaml(GATE).on.push.branches).toEqual(["main"]);
  github.requests.length = 0;
  await site.init();
  expect(github.requests.filter(({ write }) => write)).toEqual([]);
});

test("without agents there is no label that would start them", async () => {
  const { labels } = await connected(github).init("--no-agents", "--uses", USES);
  expect(labels).toEqual(["swarm:pair", "swarm:team", "swarm:full"]);
});

test.each([
  ["admin-bypass", [{ actor_type: "RepositoryRole", actor_id: 5, bypass_mode: "pull_request" }]],
  ["no-bypass", []],
])("--ruleset %s waits until the gate is merged, and is created once", async (bypass, actors) => {
  const site = connected(github);
  const early = await site.init("--uses", USES, "--ruleset", bypass);
  expect([early.exitCode, site.settings.rulesets]).toEqual([1, []]);
  expect(early.problems[0]).toContain("Merge these workflows into main first");

  site.merge();
  expect(await site.init("--ruleset", bypass)).toMatchObject({ exitCode: 0, ruleset: "created" });
  expect(await site.init("--ruleset", bypass)).toMatchObject({ exitCode: 0, ruleset: "unchanged" });
  expect(site.settings.rulesets).toMatchObject([{ enforcement: "active", bypass_actors: actors }]);
  const [ruleset] = site.settings.rulesets;
  expect(ruleOf(ruleset, "pull_request").required_approving_review_count).toBe(0);
  expect(ruleOf(ruleset, "required_status_checks").required_status_checks).toEqual([
    { context: "swarm/integrator", integration_id: 15368 },
  ]);
});

test("agents can be turned on after the gate, with the test command set and no second call for a ruleset", async () => {
  const site = connected(github);
  await site.init("--no-agents", "--uses", USES);
  site.merge();
  await site.init("--ruleset", "admin-bypass");
  expect((await site.init("--agents", "--force")).next.join()).not.toMatch(/verify\.test|--ruleset/);
  expect(site.yaml(".github/swarm.yml").run.verify.test).toBeTruthy();
  expect((await site.init("--check", "app")).next.join()).toContain("--ruleset");
});

test("an App's ruleset is never left unpinned", async () => {
  const site = connected(github);
  const flags = ["init", "--check", "server", "--no-agents", "--ruleset", "no-bypass"];
  expect((await site.json(flags)).problems[0]).toContain("APP_ID set");
  expect(site.settings.rulesets).toEqual([]);
  await site.json(flags, { APP_ID: "77" });
  expect(ruleOf(site.settings.rulesets[0], "required_status_checks").required_status_checks[0].integration_id).toBe(77);
});

test("a ruleset of our name that somebody switched off is named and kept", async () => {
  const site = connected(github);
  await site.init("--uses", USES);
  site.merge();
  site.settings.rulesets.push({ name: "Swarmgate", enforcement: "disabled" });
  expect((await site.init("--ruleset", "no-bypass")).problems[0]).toContain("One named Swarmgate exists");
  expect(site.settings.rulesets).toEqual([{ name: "Swarmgate", enforcement: "disabled" }]);
});

test("a token without the rights is told which it lacks, and the files are still written", async () => {
  const site = connected(github);
  const as = (token, ...flags) => site.json(["init", "--uses", USES, ...flags], { GITHUB_TOKEN: token });
  expect(await as("expired")).toMatchObject({ exitCode: 1, problems: [expect.stringContaining("does not accept")] });
  expect(site.has(GATE)).toBe(true);
  site.merge();
  expect((await as(site.repo.userToken("rita"), "--ruleset", "no-bypass")).problems).toEqual([
    expect.stringMatching(/^Labels are missing.*to write issues/),
    expect.stringMatching(/^No ruleset was created.*admin rights/),
  ]);
});

test("--ruleset without a token is refused before any write", async () => {
  const site = checkout();
  const { exitCode, stderr } = await site.swarmgate(["init", "--ruleset", "no-bypass"]);
  expect([exitCode, site.has(".github")]).toEqual([2, false]);
  expect(stderr).toContain("GITHUB_TOKEN");
});

test.each([
  "https://github.com/NAME",
  "https://x:secret@github.com/NAME.git/",
  "ssh://git@ssh.github.com:443/NAME.git",
])("origin may be %s", async (address) => {
  const site = connected(github);
  site.git("remote", "set-url", "origin", address.replace("NAME", site.repo.fullName));
  expect((await site.init("--check", "server", "--no-agents")).repository).toBe(site.repo.fullName);
});

test("the copied Action posts the plan and the check from a CommonJS project, with nothing installed", async () => {
  const site = connected(github, { files: { "package.json": '{ "type": "commonjs" }' } });
  await site.init();
  const pr = site.repo.openPull("bob", { "src/a.js": "1\n" });
  pr.approve("ada");
  const main = site.yaml(".github/swarm/action/action.yml").runs.main;
  const outputs = { GITHUB_OUTPUT: "output", GITHUB_STEP_SUMMARY: "summary" };
  site.write({ output: "", summary: "" });
  await execa(process.execPath, [join(".github/swarm/action", main)], {
    cwd: site.root,
    extendEnv: false,
    env: {
      ...{ HOME: dirname(site.root), GITHUB_API_URL: github.url, GITHUB_SERVER_URL: github.url, GITHUB_RUN_ID: "1" },
      ...{ GITHUB_REPOSITORY: site.repo.fullName, GITHUB_EVENT_NAME: "workflow_dispatch", "INPUT_PULL-REQUEST": "1" },
      INPUT_TOKEN: site.repo.actionsToken(site.yaml(GATE).jobs.judge.permissions),
      ...outputs,
    },
  });
  expect(site.repo.check(pr.head)?.state).toBe("success");
  expect(site.read("summary")).toContain("Swarm plan");
});
