import { copyFileSync, cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { built } from "./build.ts";
import { scratch } from "./scratch.ts";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
/** How the templates name this Action until it is published. */
const ACTION = `OWNER/swarmgate@${"0".repeat(40)}`;

/** A PATH that starts with the running Node and the programs that .ci/run installs. */
export const TOOLS_PATH = [dirname(process.execPath), join(ROOT, ".tools/bin"), process.env.PATH].join(delimiter);

/** Fills `folder` with the built Action, and returns it. */
function copyAction(folder: string): string {
  for (const path of ["action.yml", "package.json", "scripts", "agents", "recipes"]) {
    cpSync(join(ROOT, path), join(folder, path), { recursive: true });
  }
  mkdirSync(join(folder, "dist"));
  copyFileSync(built("action"), join(folder, "dist/action.js"));
  return folder;
}

/** Flags that replace each of GitHub's own actions in a workflow with its stand-in. */
function standardActions(workflow: string, folder: string): string[] {
  const used = new Map(
    readFileSync(workflow, "utf8")
      .match(/actions\/[\w-]+@\w+/g)
      ?.map((uses) => [uses, uses.split(/[/@]/)[1]]),
  );
  return [...used].flatMap(([uses, name]) => {
    const inputs = name === "checkout" ? { token: { default: "${{ github.token }}" } } : {};
    const module = JSON.stringify(new URL("standard-actions.mjs", import.meta.url));
    mkdirSync(join(folder, name), { recursive: true });
    writeFileSync(
      join(folder, name, "action.yml"),
      JSON.stringify({ name, inputs, runs: { using: "node20", main: "main.mjs" } }),
    );
    writeFileSync(join(folder, name, "main.mjs"), `await (await import(${module})).main("${name}");`);
    return ["--local-repository", `${uses}=${join(folder, name)}`];
  });
}

/**
 * Runs a workflow under act, against the stand-in. It takes the repository's workflow of that name, or else the
 * template in workflows/. act ignores `permissions`, so pass a `secrets.GITHUB_TOKEN` that has just the job's.
 */
export async function runWorkflow(github, repo, name: string, event, { secrets = {}, vars = {}, flags = [] } = {}) {
  const { root, git } = scratch();
  const home = dirname(root);
  git("clone", "--branch=main", repo.gitDir, ".");
  writeFileSync(join(home, "event.json"), JSON.stringify(event.payload));
  const pairs = (flag: string, values) => Object.entries(values).flatMap(([key, value]) => [flag, `${key}=${value}`]);
  const own = join(root, `.github/workflows/${name}.yml`);
  const workflow = join(home, `${name}.yml`);
  // act 0.2.87 has no environments, and its schema predates their key `deployment`. actionlint checks that key.
  const text = readFileSync(existsSync(own) ? own : join(ROOT, `workflows/${name}.yml`), "utf8");
  writeFileSync(workflow, text.replace(/^ +deployment: false.*\n|,"deployment":false/gm, ""));
  const args = [
    event.name,
    ...["--workflows", workflow, "--eventpath", join(home, "event.json")],
    ...["--platform", "ubuntu-latest=-self-hosted", "--container-daemon-socket", "-"],
    // By default, act fetches actions from github.com and opens its servers on an outside address.
    ...["--action-offline-mode", "--github-instance", new URL(github.url).host],
    ...["--local-repository", `${ACTION}=${copyAction(join(home, "swarmgate"))}`],
    ...["--no-skip-checkout", ...standardActions(workflow, join(home, "actions"))],
    ...pairs("--env", {
      GITHUB_RUN_ID: repo.actions.startRun(`${name}.yml`, { event: event.name }),
      GITHUB_WORKFLOW_REF: `${repo.fullName}/.github/workflows/${name}.yml@refs/heads/main`,
    }),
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
