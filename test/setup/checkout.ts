import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { parse } from "yaml";
import { built } from "../support/build.ts";
import { settingsOf } from "../support/github/model/settings.ts";
import { scratch } from "../support/scratch.ts";

export const USES = `acme/swarmgate@${"ab12".repeat(10)}`;
export const NODE = { "package.json": '{ "scripts": { "test": "vitest" } }', "package-lock.json": "{}" };
export const RUN = ".github/workflows/swarm-run.yml";
export const GATE = ".github/workflows/swarm-gate.yml";
export const ANSWER = ".github/workflows/swarm-answer.yml";
export const VERIFY = ".github/workflows/swarm-verify.yml";
export const SWEEP = ".github/workflows/swarm-sweep.yml";
export const SIGNAL = ".github/workflows/swarm-signal.yml";

/** A checkout with these files committed, and the built CLI to run in it. */
export function checkout(files = NODE, variables = {}) {
  const folder = scratch();
  folder.git("init", "--initial-branch=main");
  folder.commit("Start", files);
  const home = dirname(folder.root);
  const swarmgate = (args, env = {}, cwd = ".") =>
    execa(process.execPath, [built("cli"), ...args], {
      cwd: join(folder.root, cwd),
      env: { PATH: process.env.PATH, HOME: home, GIT_CEILING_DIRECTORIES: home, ...variables, ...env },
      extendEnv: false,
      reject: false,
    });
  const json = async (args, env = {}) => {
    const { stdout, stderr, exitCode } = await swarmgate([...args, "--json"], env);
    if (stdout === "") throw new Error(stderr);
    return { ...JSON.parse(stdout), exitCode };
  };
  const init = (...flags) => {
    built("action");
    return json(["init", ...flags]);
  };
  const read = (path) => readFileSync(join(folder.root, path), "utf8");
  const has = (path) => existsSync(join(folder.root, path));
  const edit = (path, from, to) => {
    if (read(path) === read(path).replace(from, to)) throw new Error(`${path} has no ${from}`);
    folder.write({ [path]: read(path).replace(from, to) });
  };
  return { ...folder, swarmgate, json, init, read, has, edit, yaml: (path) => parse(read(path)) };
}

/** The same, with an origin on the stand-in and an admin's token. */
export function connected(github, { files = NODE, ...options } = {}) {
  const repo = github.createRepo({ collaborators: { ada: "admin", bob: "write", rita: "read" }, ...options });
  const project = checkout(files, { GITHUB_API_URL: github.url, GITHUB_TOKEN: repo.userToken("ada") });
  project.git("remote", "add", "origin", `git@github.com:${repo.fullName}.git`);
  /** Puts the checkout's .github on the default branch. */
  const merge = () => {
    const paths = project.git("ls-files", "--others", "--cached", "--exclude-standard", ".github").split("\n");
    const merged = Object.fromEntries(paths.map((path) => [path, project.read(path)]));
    repo.push("ada", merged);
    return merged;
  };
  return { ...project, repo, settings: settingsOf(repo), merge };
}

export const statuses = ({ files }) => Object.fromEntries(files.map(({ path, status }) => [path, status]));
