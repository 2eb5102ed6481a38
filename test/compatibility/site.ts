import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";

export const THIS_PACKAGE = fileURLToPath(new URL("../..", import.meta.url));

// A project in shell, whose tests are real and cost next to nothing, and an agent's script that adds `a` to it.
const testOf = (name: string) => `[ "$(sh src/${name}.sh)" = ${name} ] || { echo "FAIL: expected ${name}"; exit 1; }\n`;
export const PROJECT = { "src/old.sh": "echo old\n", "test/old.test.sh": testOf("old") };
const TASKS = [
  { id: "t", title: "Test a", kind: "test", files: ["test/a.test.sh"] },
  { id: "a", title: "Add a", kind: "logic", files: ["src/a.sh"], depends_on: ["t"] },
];
export const SCRIPT = [
  { when: { role: "planner" }, result: { tasks: TASKS } },
  { when: { wave: "T" }, write: { "test/a.test.sh": testOf("a") } },
  { when: { wave: "I" }, write: { "src/a.sh": "echo a\n" } },
];
export const runConfig = (command: string[]) => ({
  runner: "command",
  command,
  sandbox: "off",
  verify: { test: 'for file in test/*.test.sh; do sh "$file" || exit 1; done' },
});

/** A checkout of PROJECT in the empty folder `home`, and a package's built CLI to run there. */
export async function checkout(home: string, { packageRoot = THIS_PACKAGE, variables = {} } = {}) {
  const root = join(home, "work");
  writeFileSync(join(home, ".gitconfig"), "[user]\nname = Alice\nemail = alice@example.com\n");
  const env = { PATH: process.env.PATH, HOME: home, GIT_CONFIG_NOSYSTEM: "1", ...variables };
  const options = { cwd: root, env, extendEnv: false };
  // With fixed dates, the first commit has the same id every time, so a saved run can name it.
  const dates = { GIT_AUTHOR_DATE: "2026-12-01T00:00:00Z", GIT_COMMITTER_DATE: "2026-12-01T00:00:00Z" };
  const git = async (...args: string[]) => (await execa("git", args, { ...options, env: { ...env, ...dates } })).stdout;
  const write = (files: Record<string, string>) => {
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), text);
    }
  };
  const commit = async (message: string, files: Record<string, string>) => {
    write(files);
    await git("add", ...Object.keys(files));
    await git("commit", "-m", message);
  };
  const swarmgate = (args: string[], more = {}) =>
    execa(process.execPath, [join(packageRoot, "dist/cli.js"), ...args], {
      ...options,
      env: { ...env, ...more },
      reject: false,
    });
  const json = async (...args: string[]) => {
    const { stdout, stderr } = await swarmgate([...args, "--json"]);
    if (stdout === "") throw new Error(`swarmgate ${args.join(" ")}: ${stderr}`);
    return JSON.parse(stdout);
  };
  mkdirSync(root, { recursive: true });
  await git("init", "--initial-branch=main");
  await commit("Start", PROJECT);
  return { root, git, write, commit, swarmgate, json };
}
