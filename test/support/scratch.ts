import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { built } from "./build.ts";

/** A folder of one test's own, with a home folder beside it so that no real git config is read. */
export function scratch() {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "swarmgate-")));
  onTestFinished(() => rmSync(home, { recursive: true, force: true }));
  const root = join(home, "work");
  mkdirSync(root);
  writeFileSync(join(home, ".gitconfig"), "[user]\nname = Alice\nemail = alice@example.com\n");
  const env = { PATH: process.env.PATH, HOME: home, GIT_CONFIG_NOSYSTEM: "1", GIT_CEILING_DIRECTORIES: home };

  const git = (...args: string[]) =>
    execFileSync("git", args, { cwd: root, env, encoding: "utf8", stdio: "pipe" }).trim();
  const write = (files: Record<string, string | Buffer>) => {
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), content);
    }
  };
  const commit = (message: string, files: Record<string, string | Buffer> = {}) => {
    write(files);
    git("add", "--all");
    git("commit", "--allow-empty", "-m", message);
  };
  const swarmgate = (args: string[], { cwd = ".", input = "", path = env.PATH } = {}) =>
    spawnSync(process.execPath, [built("cli"), ...args], {
      cwd: join(root, cwd),
      env: { ...env, PATH: path },
      input,
      encoding: "utf8",
    });
  return { root, git, write, commit, swarmgate };
}

/** A scratch repository with one commit on main. */
export function scratchRepository() {
  const repository = scratch();
  repository.git("init", "--initial-branch=main");
  repository.commit("Start", { "README.md": "Hello\n" });
  return repository;
}
