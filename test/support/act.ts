import { copyFileSync, cpSync, mkdirSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { built } from "./build.ts";
import { scratch } from "./scratch.ts";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
/** How the templates name this Action until it is published. */
const ACTION = `OWNER/swarmgate@${"0".repeat(40)}`;

/** With this Node first, and the programs that .ci/run installs. */
export const TOOLS_PATH = [dirname(process.execPath), join(ROOT, ".tools/bin"), process.env.PATH].join(delimiter);

/** The Action as a release tag holds it. */
function release(folder: string): string {
  for (const path of ["action.yml", "package.json", "scripts/action-entry.mjs", "agents", "recipes"]) {
    cpSync(join(ROOT, path), join(folder, path), { recursive: true });
  }
  mkdirSync(join(folder, "dist"));
  copyFileSync(built("action"), join(folder, "dist/action.js"));
  return folder;
}

/**
 * Runs a file of workflows/ under act, on this machine and against the stand-in. act knows nothing of `permissions`,
 * so `secrets.GITHUB_TOKEN` should be a token with the job's.
 */
export async function runWorkflow(github, repo, name: string, event, { secrets = {}, vars = {}, flags = [] } = {}) {
  const { root, git } = scratch();
  const home = dirname(root);
  git("clone", "--branch=main", repo.gitDir, ".");
  writeFileSync(join(home, "event.json"), JSON.stringify(event.payload));
  const pairs = (flag: string, values) => Object.entries(values).flatMap(([key, value]) => [flag, `${key}=${value}`]);
  const args = [
    event.name,
    ...["--workflows", join(ROOT, `workflows/${name}.yml`), "--eventpath", join(home, "event.json")],
    ...["--platform", "ubuntu-latest=-self-hosted", "--container-daemon-socket", "-"],
    // Left to itself, act fetches actions from github.com and opens its servers on an outside address.
    ...["--action-offline-mode", "--github-instance", new URL(github.url).host],
    ...["--local-repository", `${ACTION}=${release(join(home, "swarmgate"))}`],
    ...["--no-cache-server", "--cache-server-addr", "127.0.0.1", "--artifact-server-addr", "127.0.0.1"],
    ...pairs("--env", { GITHUB_API_URL: github.url, GITHUB_SERVER_URL: github.url, GITHUB_REPOSITORY: repo.fullName }),
    // Without a token of its own, act would ask `gh` for the developer's.
    ...pairs("--secret", { GITHUB_TOKEN: repo.actionsToken({}), ...secrets }),
    ...pairs("--var", vars),
    ...flags,
  ];
  const env = { PATH: TOOLS_PATH, HOME: home, ACT_DISABLE_VERSION_CHECK: "1" };
  const { exitCode, all, message } = await execa("act", args, {
    cwd: root,
    env,
    extendEnv: false,
    reject: false,
    all: true,
  });
  return { exitCode, log: all || message };
}
