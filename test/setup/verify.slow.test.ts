import { afterAll, expect, test } from "vitest";
import { GitHubStandIn } from "../support/github/stand-in.ts";
import { checkout, connected, NODE, SIGNAL, statuses, USES, VERIFY } from "./checkout.ts";

const CONFIG = ".github/swarm.yml";
const github = await GitHubStandIn.start();
afterAll(() => github.close());

test("--no-agents sets up swarm:verify with the toolchain and no key, and --force keeps the project's settings", async () => {
  const project = checkout({ ...NODE, ".nvmrc": "22\n" });
  const { next } = await project.init("--no-agents");
  expect(next.join()).toContain("swarm:verify");
  expect(next.join()).not.toMatch(/API_KEY|secret/);
  expect(project.read(VERIFY)).toMatch(
    /actions\/setup-node@[^-]+node-version-file: .nvmrc\n +package-manager-cache: false/,
  );
  expect(project.read(VERIFY)).not.toMatch(/secrets\.|OWNER/);

  project.edit(VERIFY, /^ {2}run:\n/m, "$&    cache-mode: none\n");
  project.edit(VERIFY, "          minutes: 10", "          minutes: 20");
  project.edit(VERIFY, "      - name: Install the sandbox\n", "      - run: make db\n$&");
  const before = project.yaml(VERIFY).jobs.run;
  project.edit(VERIFY, "timeout-minutes: 10", "timeout-minutes: 1");
  expect(statuses(await project.init("--force"))[VERIFY]).toBe("replaced");
  expect(project.yaml(VERIFY).jobs.run).toEqual(before);
});

test("a server without agents gets the workflow when asked, and keeps it", async () => {
  const project = checkout();
  const server = ["--check", "server", "--no-agents"];
  await project.init(...server, "--verify", "--uses", USES);
  expect(statuses(await project.init(...server))).toEqual({
    [CONFIG]: "unchanged",
    [SIGNAL]: "unchanged",
    [VERIFY]: "unchanged",
  });
});

test("an upgrade does not add the workflow, and doctor says when verify_pulls lacks it", async () => {
  const project = connected(github);
  await project.init("--no-agents", "--no-verify", "--uses", USES);
  await project.init("--force");
  expect(project.has(VERIFY)).toBe(false);
  project.edit(CONFIG, "# verify_pulls", "verify_pulls");
  const doctor = async () => {
    project.merge();
    return (await project.swarmgate(["doctor"])).stdout.replace(/\s+/g, " ");
  };
  expect(await doctor()).toContain(`\`verify_pulls\` is on, but ${VERIFY} is not on main`);
  expect((await project.init("--verify")).labels).toEqual(["swarm:verify"]);
  expect(await doctor()).toContain("signal, gate, sweep, verify are on main");
});
