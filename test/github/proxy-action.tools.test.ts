import { join } from "node:path";
import { startAction, workflow } from "../support/action-process.ts";
import { startFixture } from "../support/github/fixture.ts";
import { relayed } from "../support/github/relayed.ts";
import { proxyContract } from "./proxy-contract.ts";

/** The version that action.yml asks for. Node 20 lacks the function that the Action calls. */
const node = join(import.meta.dirname, "../../.tools/node24/bin/node");
const { github, setUp } = await startFixture();

proxyContract(github, async (variables) => {
  const { repo } = setUp();
  const pr = repo.openPull("alice", { "a.txt": "a\n" });
  const token = repo.actionsToken(workflow("swarm-gate").jobs.judge.permissions);
  const step = {
    GITHUB_API_URL: github.url,
    GITHUB_SERVER_URL: github.url,
    GITHUB_REPOSITORY: repo.fullName,
    GITHUB_RUN_ID: "1",
  };
  const { exitCode } = await startAction(
    relayed(repo.takeEvents().at(-1)),
    { token },
    { ...step, ...variables },
    { node },
  );
  return exitCode === 0 && pr.check()?.state === "pending";
});
