import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { runWorkflow } from "../support/act.ts";
import { built } from "../support/build.ts";
import { relayed } from "../support/github/relayed.ts";
import { scratchRepository } from "../support/scratch.ts";
import { scriptedAgent } from "../support/swarm-repo.ts";
import { code, HONEST, plans, startLoop, testOf, VERIFY } from "./loop.ts";

const { github } = await startLoop();

/** A repository as `swarmgate init` leaves it, with the Action copied in. */
function initialised() {
  const { root, git, commit, swarmgate } = scratchRepository();
  const { command } = scriptedAgent(dirname(root), [plans("Write a"), ...HONEST]);
  // With the sandbox on, the workflow would install it on this machine.
  const run = { runner: "command", command, sandbox: "off", verify: VERIFY };
  commit("Add", {
    ".github/swarm.yml": JSON.stringify({ run }),
    "src/old.sh": code("old"),
    "test/old.test.sh": testOf("old"),
  });
  built("action");
  const { status, stderr } = swarmgate(["init"]);
  expect(status, stderr).toBe(0);
  commit("Set up Swarmgate");
  const files = git("ls-files")
    .split("\n")
    .map((path) => [path, readFileSync(join(root, path))]);
  const collaborators = { alice: "write", bob: "write" };
  return github.createRepo({ files: Object.fromEntries(files), collaborators, actionsMayOpenPulls: true });
}

test("the workflows that init writes go from a label, through an approved plan, to a pull request and its gate", async () => {
  const repo = initialised();
  async function run(name: string, event) {
    // act has one token for all jobs, so it gets the widest of each right. The other tests hold each job to its own.
    const jobs = Object.values(parse(repo.file(`.github/workflows/${name}.yml`)).jobs);
    const rights = jobs
      .flatMap(({ permissions }) => Object.entries(permissions))
      .sort(([, a], [, b]) => a.localeCompare(b));
    const secrets = { GITHUB_TOKEN: repo.actionsToken(Object.fromEntries(rights)) };
    const { exitCode, log } = await runWorkflow(github, repo, name, event, { secrets });
    expect(exitCode, log).toBe(0);
  }
  const events = () => repo.takeEvents({ all: true });

  const issue = repo.openIssue("alice", { title: "Add a" });
  issue.label("alice", "swarm:team");
  await run("swarm-run", events().at(-1));
  expect(issue.comments()[0].body).toContain("awaits approval of its plan");
  issue.label("alice", "swarm:continue");
  await run("swarm-run", events().at(-1));
  const [pr] = repo.pulls();
  expect(repo.file("src/a.sh", pr.head)).toBe(code("a"));

  pr.approve("alice");
  await run(
    "swarm-gate",
    events().find(({ name }) => name === "workflow_dispatch"),
  );
  expect(pr.check().state).toBe("pending");
  pr.approve("bob");
  await run("swarm-gate", relayed(events().at(-1)));
  expect(pr.check().state).toBe("success");

  pr.merge("bob");
  await run("swarm-gate", relayed(events().find(({ name }) => name === "pull_request")));
  expect(repo.file("outcomes.json", "swarmgate/outcomes")).toContain('"success"');
}, 280_000);
