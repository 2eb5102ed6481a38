// b8061d1/ holds what that release's `init` wrote. Repositories keep those files when they upgrade the Action.
import { readdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { startFixture } from "../support/github/fixture.ts";
import { settingsOf } from "../support/github/model/settings.ts";
import { scratch } from "../support/scratch.ts";
import { scriptedAgent, swarmRepo } from "../support/swarm-repo.ts";
import { checkout, PROJECT, runConfig, SCRIPT } from "./site.ts";

const { github } = await startFixture();
const fixture = (path: string) => new URL(`b8061d1/${path}`, import.meta.url);
const read = (path: string) => readFileSync(fixture(path), "utf8");
const vars = { SWARMGATE_APP_ID: String(github.app.id) };
const secrets = { SWARMGATE_PRIVATE_KEY: github.app.privateKey };

describe.each(["token", "app"])("the workflows of b8061d1's `init --check %s`", (check) => {
  const workflows = Object.fromEntries(
    readdirSync(fixture(`workflows/${check}`)).map((name) => [
      `.github/workflows/${name}`,
      read(`workflows/${check}/${name}`),
    ]),
  );

  test("take today's Action from a label, through a saved run, to a pull request and its gate", async () => {
    const run = runConfig(scriptedAgent(dirname(scratch().root), SCRIPT).command);
    const { repo, play, label } = swarmRepo(github, { run }, { ...PROJECT, ...workflows });
    async function playUnchanged(name: string, event) {
      const file = parse(repo.file(`.github/workflows/${name}.yml`));
      const { results, log } = await play(name, event, { file, vars, secrets });
      expect(new Set(Object.values(results)), log).toEqual(new Set(["success"]));
    }

    const issue = repo.openIssue("carol", { title: "Add a" });
    await playUnchanged("swarm-run", label(issue, "alice", "swarm:team"));
    expect(repo.pulls()).toEqual([]);
    await playUnchanged("swarm-run", label(issue, "alice", "swarm:continue"));
    const [pull] = repo.pulls();
    expect([pull.branch, pull.draft, repo.file("src/a.sh", pull.head)]).toEqual(["swarm/issue-1", false, "echo a\n"]);

    // GITHUB_TOKEN's own pull request triggers no workflow, so the publish job dispatches the gate's.
    const trigger = check === "token" ? "workflow_dispatch" : "pull_request";
    const wakes = repo.takeEvents({ all: true }).find(({ name }) => name === trigger);
    await playUnchanged("swarm-gate", wakes);
    expect(pull.check()).toMatchObject({ kind: check === "token" ? "status" : "check_run", state: "pending" });
    // Alice set the label, so only Bob's approval counts.
    for (const [reviewer, state] of Object.entries({ alice: "pending", bob: "success" })) {
      pull.approve(reviewer);
      await playUnchanged("swarm-gate", repo.takeEvents().at(-1));
      expect(pull.check().state).toBe(state);
    }
  }, 240_000);

  test("give doctor nothing to report", async () => {
    const repo = github.createRepo({ collaborators: { ada: "admin" }, actionsMayOpenPulls: check === "token" });
    const { environments } = settingsOf(repo);
    environments["swarm-agents"] = { secrets: ["ANTHROPIC_API_KEY"] };
    if (check === "app") {
      const branches = [{ name: "main", type: "branch" }];
      environments.swarmgate = { branches, secrets: Object.keys(secrets), variables: vars };
    }
    const variables = {
      GITHUB_API_URL: github.url,
      GITHUB_TOKEN: repo.userToken("ada"),
      PRIVATE_KEY: github.app.privateKey,
    };
    const { root, git, write, json } = await checkout(dirname(scratch().root), { variables });
    await git("remote", "add", "origin", `git@github.com:${repo.fullName}.git`);
    // The one edit that init asked its user for.
    const config = read("swarm.yml").replace("# test: make test", "test: make test");
    write({ ...workflows, ".github/swarm.yml": config });

    // Today's init supplies the Action's copy, the labels and the ruleset. The workflows are merged as they were.
    await json("init");
    const copy = (await git("ls-files", "--others", ".github/swarm/action")).split("\n");
    const action = Object.fromEntries(copy.map((path) => [path, readFileSync(`${root}/${path}`)]));
    repo.push("ada", { ...action, ...workflows, ".github/swarm.yml": config });
    await json("init", "--ruleset", "admin-bypass");

    const { findings, ...summary } = await json("doctor");
    expect(findings.filter(({ status }) => status !== "ok")).toEqual([]);
    expect(summary).toMatchObject({ ok: true, check, agents: true });

    expect(await json("init", "--force")).toMatchObject({ check, agents: true, problems: [] });
    const upgraded = (name: string) => parse(readFileSync(`${root}/.github/workflows/${name}.yml`, "utf8")).jobs;
    const environment = check === "app" ? { name: "swarmgate", deployment: false } : undefined;
    expect(upgraded("swarm-gate").judge.environment).toEqual(environment);
    expect(upgraded("swarm-run").publish.environment).toEqual(environment);
    expect(upgraded("swarm-run").run.environment).toEqual({ name: "swarm-agents", deployment: false });
  });
});
