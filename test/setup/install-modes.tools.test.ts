import { execa } from "execa";
import { expect, test } from "vitest";
import { TOOLS_PATH } from "../support/act.ts";
import { checkout, USES } from "./checkout.ts";

const EVERY_TOOLCHAIN = ".nvmrc pnpm-lock.yaml .yarnrc.yml bun.lock .python-version poetry.lock go.mod rust-toolchain";
const INSTALL_MODES = ["token", "app", "server"]
  .flatMap((check) => ["--agents", "--no-agents"].map((agents) => `--check ${check} ${agents}`))
  // That mode writes no workflow unasked.
  .map((mode) => (mode === "--check server --no-agents" ? `${mode} --verify` : mode))
  .flatMap((mode) => [mode, `${mode} --uses ${USES}`]);

async function lint(flags, files) {
  const project = checkout(Object.fromEntries(files.split(" ").map((path) => [path, ""])));
  project.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/main");
  await project.init(...flags.split(" "));
  const options = { cwd: project.root, env: { PATH: TOOLS_PATH }, extendEnv: false, reject: false, all: true };
  return Promise.all([
    execa("actionlint", [], options),
    execa("zizmor", ["--offline", "--strict-collection", "."], options),
  ]);
}

test.each([...INSTALL_MODES.map((mode) => [mode, EVERY_TOOLCHAIN]), ["--agents", "uv.lock"]])(
  "actionlint and zizmor pass init %s",
  async (flags, files) => {
    for (const { exitCode, all, message } of await lint(flags, files)) expect(exitCode, all || message).toBe(0);
  },
);

test("zizmor refuses a ref that can move, as init warns", async () => {
  const [, zizmor] = await lint("--uses acme/swarmgate@v1", "go.mod");
  expect(zizmor).toMatchObject({ failed: true, all: expect.stringContaining("unpinned-uses") });
});
