import { spawnSync } from "node:child_process";
import { chmodSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { scratchRepository } from "../support/scratch.ts";

const SCRIPT = fileURLToPath(new URL("../../scripts/release.mjs", import.meta.url));
const BUILD = 'import { cpSync } from "node:fs";\ncpSync("source.js", "dist/action.js");\n';

/** A small project with a bare `origin`. The real project's release is installed in install.tools.test.ts. */
function project() {
  const { root, git, commit, write } = scratchRepository();
  const bare = join(dirname(root), "origin.git");
  git("init", "--bare", "--initial-branch=main", bare);
  git("remote", "add", "origin", bare);
  write({ ".gitignore": "dist/\n", "scripts/build.mjs": BUILD, "action.yml": "runs:\n  main: from-source.mjs\n" });
  const origin = (...args) => git("--git-dir", bare, ...args);
  const merge = (version, files = {}) => {
    const manifest = JSON.stringify({ name: "a", version, scripts: { prepare: "build" } });
    commit(`Make ${version}`, { "package.json": manifest, "source.js": `code of ${version}`, ...files });
    git("push", "origin", "main");
  };
  const release = (...args) =>
    spawnSync(process.execPath, [SCRIPT, ...args], {
      cwd: root,
      env: { PATH: process.env.PATH, HOME: dirname(root), GIT_CONFIG_NOSYSTEM: "1" },
      encoding: "utf8",
    });
  const releaseAll = (...versions) => {
    for (const version of versions) {
      merge(version);
      expect(release()).toMatchObject({ status: 0, stderr: "" });
    }
  };
  const bundleAt = (ref) => origin("show", `${ref}:dist/action.js`);
  return { bare, git, commit, write, origin, merge, release, releaseAll, bundleAt };
}

test("the version's tag and the major tag carry a fresh bundle, and main and the checkout stay as they were", () => {
  const { git, write, origin, merge, release, bundleAt } = project();
  merge("1.0.0");
  write({ "dist/leftover.js": "" });
  const main = origin("rev-parse", "main");
  const { stdout } = release();

  expect(stdout).toBe(`Released ${origin("rev-parse", "v1.0.0")} as v1.0.0 and v1.\n`);
  expect([bundleAt("v1.0.0"), bundleAt("v1")]).toEqual(["code of 1.0.0", "code of 1.0.0"]);
  expect(origin("diff", "--name-only", "main", "v1")).toBe("action.yml\ndist/action.js\npackage.json");
  expect(origin("show", "v1:action.yml")).toBe("runs:\n  main: dist/action.js");
  expect(JSON.parse(origin("show", "v1:package.json"))).toEqual({ name: "a", version: "1.0.0" });
  expect([origin("rev-parse", "main"), origin("rev-parse", "v1^"), git("rev-parse", "HEAD")]).toEqual([
    main,
    main,
    main,
  ]);
  expect(git("status", "--porcelain")).toBe("");
});

test("the major tag follows its own newest version, and a pinned commit outlives the move", () => {
  const { origin, releaseAll, bundleAt } = project();
  releaseAll("1.9.0");
  const pinned = origin("rev-parse", "v1");
  releaseAll("1.10.0", "2.0.0");
  origin("gc", "--prune=now");
  expect([pinned, "v1.9.0", "v1", "v2"].map(bundleAt)).toEqual(
    ["1.9.0", "1.9.0", "1.10.0", "2.0.0"].map((version) => `code of ${version}`),
  );
});

test.each(["1.9.1", "1.11.0-rc.1"])("%s gets its tag, and leaves v1 at 1.10.0", (version) => {
  const { releaseAll, bundleAt } = project();
  releaseAll("1.9.0", "1.10.0", version);
  expect([bundleAt(`v${version}`), bundleAt("v1")]).toEqual([`code of ${version}`, "code of 1.10.0"]);
});

test("releasing a commit again changes nothing, and another commit may not take its version", () => {
  const { origin, merge, release, releaseAll } = project();
  releaseAll("1.0.0");
  const tags = origin("show-ref", "--tags");
  expect(release()).toMatchObject({ status: 0, stdout: expect.stringContaining("Nothing changed") });
  merge("1.0.0", { "source.js": "other code" });
  expect(release()).toMatchObject({ status: 1, stderr: expect.stringContaining("Raise the version") });
  expect(origin("show-ref", "--tags")).toBe(tags);
});

test.each([
  ["an uncommitted file", ({ write }) => write({ "new.js": "" }), "uncommitted work"],
  ["an unmerged commit", ({ commit }) => commit("Unreviewed"), "not on origin's default branch"],
  ["a version of two parts", ({ merge }) => merge("1.0"), "Write it as 1.2.3"],
  ["a build that fails", ({ merge }) => merge("1.0.0", { "scripts/build.mjs": 'throw "no good"' }), "no good"],
])("%s releases nothing", (_name, breakIt, message) => {
  const it = project();
  it.merge("1.0.0");
  breakIt(it);
  expect(it.release()).toMatchObject({ status: 1, stderr: expect.stringContaining(message) });
  expect(it.origin("tag")).toBe("");
});

test("an argument such as --dry-run is refused rather than ignored", () => {
  const { origin, merge, release } = project();
  merge("1.0.0");
  expect([release("--dry-run").status, origin("tag")]).toEqual([1, ""]);
});

test("if origin refuses the major tag, the version's tag is not made either", () => {
  const { bare, origin, merge, release } = project();
  merge("1.0.0");
  writeFileSync(join(bare, "hooks/update"), '#!/bin/sh\ntest "$1" != refs/tags/v1\n');
  chmodSync(join(bare, "hooks/update"), 0o755);
  expect([release().status, origin("tag")]).toEqual([1, ""]);
});

test("a major tag that somebody sets during the build is not overwritten", () => {
  const { origin, merge, release } = project();
  const push = 'import { execSync } from "node:child_process";\nexecSync("git push origin HEAD:refs/tags/v1");\n';
  merge("1.0.0", { "scripts/build.mjs": BUILD + push });
  expect([release().status, origin("tag"), origin("rev-parse", "v1")]).toEqual([1, "v1", origin("rev-parse", "main")]);
});
