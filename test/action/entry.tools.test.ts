import { chmodSync, cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { runAction } from "../support/action-process.ts";
import { startFixture } from "../support/github/fixture.ts";
import { scratch } from "../support/scratch.ts";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const SOURCE = [
  "LICENSE",
  "package.json",
  "package-lock.json",
  ".npmrc",
  "tsconfig.json",
  "scripts",
  "src",
  "agents",
  "recipes",
];
const { main } = parse(readFileSync(join(ROOT, "action.yml"), "utf8")).runs;
const { github, setUp } = await startFixture();

/** The project as a runner downloads it from a branch: no dist/ and no node_modules/. */
function sourceRef() {
  const folder = scratch();
  for (const path of SOURCE) cpSync(join(ROOT, path), join(folder.root, path), { recursive: true });
  return { ...folder, entry: join(folder.root, main) };
}

test("from a source ref the entry installs, builds and judges", { timeout: 280_000 }, async () => {
  const { root, write, entry } = sourceRef();
  // Tests stay off the network, so packages come from the cache that `npm ci` filled. `npm install` is not enough.
  const { stdout } = await execa("npm", ["config", "get", "cache", "registry"], { cwd: ROOT });
  write({ ".npmrc": `${stdout}\noffline=true\nupdate-notifier=false\n` });
  const { repo } = setUp();
  const pr = repo.openPull("alice", { "a.txt": "a\n" });
  const { exitCode, log } = await runAction(github, repo, { name: "schedule", payload: {} }, {}, entry);
  expect(log, "npm's cache lacks a package; run `npm ci` first").not.toContain("ENOTCACHED");
  expect(exitCode, log).toBe(0);
  expect([pr.check().state, pr.comments().length]).toEqual(["pending", 1]);
  expect(existsSync(join(root, "node_modules/vitest"))).toBe(false);
});

test("without npm it says what to do", async () => {
  const { root, entry } = sourceRef();
  const result = await execa(process.execPath, [entry], { env: { PATH: root }, extendEnv: false, reject: false });
  expect(result).toMatchObject({ exitCode: 1, stderr: "", stdout: expect.stringMatching(/^::error::.*release tag/) });
});

test("the install sees neither the step's inputs nor the runner's tokens", async () => {
  const { root, write, entry } = sourceRef();
  write({ npm: "#!/bin/sh\nset\nexit 1\n" });
  chmodSync(join(root, "npm"), 0o755);
  const env = { PATH: root, HTTPS_PROXY: "kept", INPUT_TOKEN: "hidden", ACTIONS_RUNTIME_TOKEN: "hidden" };
  const { stdout } = await execa(process.execPath, [entry], { env, extendEnv: false, reject: false });
  expect(stdout).toContain("kept");
  expect(stdout).not.toContain("hidden");
});
