// Runs the commands of docs/rollout.md as they are written, through a shell, against the stand-in.
import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { addRuleset } from "../label-flow/strict-rules.ts";
import { connected } from "../setup/checkout.ts";
import { runAction } from "../support/action-process.ts";
import { built } from "../support/build.ts";
import { startFixture } from "../support/github/fixture.ts";
import { scratch } from "../support/scratch.ts";

const { github } = await startFixture();
const page = readFileSync(new URL("../../docs/rollout.md", import.meta.url), "utf8");
const [audit, auditProposal, comment, requireCheck, pilot, removeFiles, removeRecords, ...others] = [
  ...page.matchAll(/```sh\n(.*?)```/gs),
].map(([, commands]) => commands);

function setUp() {
  const project = connected(github);
  const { repo, root } = project;
  built("action");
  const programs = `swarmgate() { "${process.execPath}" "${built("cli")}" "$@"; }; gh() { echo "$GITHUB_TOKEN"; }`;
  const env = {
    PATH: process.env.PATH,
    HOME: dirname(root),
    GITHUB_API_URL: github.url,
    GITHUB_TOKEN: repo.userToken("ada"),
  };
  const shell = (commands: string) => {
    const script = commands
      .replace("acme/shop", repo.fullName)
      .replace("2026-07-01", "2020-01-01")
      .replace("123456", String(github.app.id));
    return execa("sh", ["-ec", `${programs}\n${script}`], {
      cwd: root,
      env,
      extendEnv: false,
      reject: false,
      all: true,
    });
  };
  const succeeds = async (commands: string) => {
    const { exitCode, all } = await shell(commands);
    expect(exitCode, all).toBe(0);
    return all;
  };
  return { ...project, shell, succeeds };
}

test("one repository goes from an audit to a required check, and back to nothing", async () => {
  const { repo, settings, shell, succeeds, write, merge, git } = setUp();
  const merged = repo.openPull("bob", { "a.txt": "a\n" });
  merged.approve("ada");
  merged.merge("bob");
  expect(await succeeds(audit)).toContain("1 approved, 0 bypassed");
  write({ "proposed.yml": "gate: { approvals: 2 }\n" });
  expect((await shell(auditProposal)).stdout).toContain("0 approved, 1 bypassed");

  const open = repo.openPull("bob", { "b.txt": "b\n" });
  await succeeds(comment);
  merge();
  await runAction(github, repo, { name: "workflow_dispatch", payload: {} });
  expect([open.check().state, open.comments().length, settings.rulesets]).toEqual(["pending", 1, []]);
  expect(await succeeds(requireCheck)).toContain("nothing is wrong");
  await succeeds("swarmgate init --agents --force");
  git("add", ".github");
  git("commit", "--message", "Add Swarmgate");

  settings.rulesets.length = 0;
  expect((await shell("swarmgate doctor")).stdout).toContain("No active rule requires swarm/integrator");
  expect((await shell(removeFiles)).stderr).toBe("");
  expect(git("ls-files", ".github")).toBe("");
  repo.push("ada", null, { branch: "swarmgate/spend" });
  const remote = scratch();
  remote.git("clone", "--bare", repo.gitDir, ".");
  git("remote", "set-url", "origin", remote.root);
  await succeeds(removeRecords);
  expect(remote.git("branch", "--list", "swarmgate/*")).toBe("");
}, 300_000);

test("a pilot of an organisation passes doctor with no file of its own", async () => {
  const { repo, succeeds, write } = setUp();
  const required_status_checks = [{ context: "swarm/integrator", integration_id: github.app.id }];
  const check = { required_status_checks, strict_required_status_checks_policy: false };
  addRuleset(
    repo,
    [{ type: "pull_request" }, { type: "required_status_checks", parameters: check }],
    "~DEFAULT_BRANCH",
  );
  write({ "app.pem": github.app.privateKey });
  expect(await succeeds(pilot)).toContain("nothing is wrong");
});

test("the guide has no other commands", () => {
  expect(others).toEqual([]);
});
