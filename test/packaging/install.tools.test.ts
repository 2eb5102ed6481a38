import {
  cpSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { parse } from "yaml";
import { HONEST_PAIR, project } from "../run/project.ts";
import { runAction } from "../support/action-process.ts";
import { startFixture } from "../support/github/fixture.ts";
import { scratch, scratchRepository } from "../support/scratch.ts";
import { startRegistry } from "./registry.ts";

vi.setConfig({ testTimeout: 280_000, hookTimeout: 280_000 });

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const { github, setUp } = await startFixture();
const cache = (await execa("npm", ["config", "get", "cache"], { cwd: ROOT })).stdout;
const registry = await startRegistry(join(ROOT, "package-lock.json"), cache);
const home = mkdtempSync(join(tmpdir(), "swarmgate-package-"));
const [source, origin] = [join(home, "source"), join(home, "origin.git")];
const env = {
  PATH: process.env.PATH,
  HOME: home,
  npm_config_registry: registry.url,
  npm_config_audit: "false",
  npm_config_update_notifier: "false",
};
const run = async (cwd, program, ...args) => (await execa(program, args, { cwd, env, extendEnv: false })).stdout;
let packed;

// Packing builds, and so does releasing, so both work on a copy of the working tree.
beforeAll(async () => {
  const files = await run(ROOT, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard");
  for (const path of files.split("\0").filter((path) => path !== "" && existsSync(join(ROOT, path)))) {
    cpSync(join(ROOT, path), join(source, path));
  }
  writeFileSync(join(home, ".gitconfig"), "[user]\nname = Alice\nemail = alice@example.com\n");
  await run(source, "git", "init", "--initial-branch=main");
  await run(source, "git", "add", "--all");
  await run(source, "git", "commit", "-m", "Start");
  await run(home, "git", "clone", "--bare", source, origin);
  await run(source, "git", "remote", "add", "origin", origin);
  symlinkSync(join(ROOT, "node_modules"), join(home, "node_modules"));
  [packed] = JSON.parse(await run(source, "npm", "pack", "--json", "--pack-destination", home));
  await run(source, "node", "scripts/release.mjs");
  rmSync(join(home, "node_modules"));
});
afterAll(() => {
  registry.close();
  rmSync(home, { recursive: true, force: true });
});

const tarball = () => join(home, packed.filename);
const tag = () => `git+file://${origin}#v${packed.version}`;

async function install(spec, where) {
  const folder = scratch();
  folder.write({ "package.json": '{ "type": "module" }' });
  const isGlobal = where === "globally";
  await run(folder.root, "npm", "install", ...(isGlobal ? ["--global", "--prefix", folder.root] : []), spec);
  return { ...folder, bin: join(folder.root, isGlobal ? "bin" : "node_modules/.bin", "swarmgate") };
}

async function expectToJudge(actionFolder) {
  const { repo } = setUp();
  const pr = repo.openPull("alice", { "a.txt": "a\n" });
  const entry = join(actionFolder, parse(readFileSync(join(actionFolder, "action.yml"), "utf8")).runs.main);
  const { exitCode, log } = await runAction(github, repo, { name: "schedule", payload: {} }, {}, entry);
  expect(exitCode, log).toBe(0);
  expect([pr.check().state, pr.comments().length]).toEqual(["pending", 1]);
}

test("the tarball holds the build and the data that it reads, and nothing else", () => {
  const kinds = packed.files.map(({ path }) =>
    path.replace(/^(agents|recipes|workflows)\/.+\.(md|ya?ml)$/, "$1/").replace(/^dist\/cli-.+\.js$/, "dist/cli-*.js"),
  );
  expect([...new Set(kinds)].sort()).toEqual([
    "LICENSE",
    "README.md",
    "action.yml",
    "agents/",
    "app.yml",
    "dist/action.js",
    "dist/cli-*.js",
    "dist/cli.js",
    "dist/index.d.ts",
    "dist/index.js",
    "package.json",
    "recipes/",
    "swarm.schema.json",
    "workflows/",
  ]);
});

test.each([
  ["locally", "the tarball", tarball],
  ["globally", "the tarball", tarball],
  ["locally", "a git branch", () => `git+file://${origin}#main`],
  ["locally", "a release tag", tag],
  ["globally", "a release tag", tag],
])("installed %s from %s, it plans, runs, verifies, and sets up an Action that judges", async (where, _from, spec) => {
  const { bin, root: prefix } = await install(spec(), where);
  expect(readdirSync(prefix, { recursive: true }).filter((path) => path.endsWith("node_modules/esbuild"))).toEqual([]);
  const { root, commit } = scratchRepository();
  commit("Add sessions", { "db/migrate/0042_sessions.sql": "CREATE TABLE sessions (id int);\n" });
  expect(JSON.parse(await run(root, bin, "plan", "--json")).recipe).toBe("full");
  await run(root, bin, "init");
  expect(JSON.parse(await run(root, bin, "validate", "--json"))).toMatchObject({ config: ".github/swarm.yml" });
  await expectToJudge(join(root, ".github/swarm/action"));

  const work = project(HONEST_PAIR).root;
  const { status, branch } = JSON.parse(await run(work, bin, "run", "--title", "Add a", "--json"));
  expect(status).toBe("completed");
  const verified = JSON.parse(await run(work, bin, "verify", "--base", "main", "--head", branch, "--json"));
  expect(verified.verdict).toBe("proven");
});

test("a release tag runs as an Action with nothing installed", async () => {
  const { root } = scratch();
  await run(root, "git", "clone", "--branch", `v${packed.version}`, origin, ".");
  await expectToJudge(root);
  expect(existsSync(join(root, "node_modules"))).toBe(false);
});

test("the Dockerfile's commands give a working CLI, with the licence and without build tools", async () => {
  const [stage, image] = [scratch().root, scratch().root];
  const read = (path) => readFileSync(join(ROOT, path), "utf8");
  for (const [, path] of read(".dockerignore").matchAll(/^!(.+)$/gm)) {
    cpSync(join(ROOT, path), join(stage, path), { recursive: true });
  }
  await run(stage, "sh", "-c", /^RUN (.+)$/m.exec(read("Dockerfile"))[1]);
  const installed = (name) => existsSync(join(image, "node_modules", name));
  for (const [path] of read("Dockerfile").matchAll(/(?<=^COPY --from=build .*\/app\/)\S+/gm)) {
    renameSync(join(stage, path), join(image, path));
  }
  expect(["probot", "esbuild", "vitest"].filter(installed)).toEqual(["probot"]);
  expect(readFileSync(join(image, "LICENSE"), "utf8")).toBe(read("LICENSE"));
  // The server has loaded all its packages by the time it asks for its settings.
  await expect(run(image, "node", "dist/cli.js", "serve")).rejects.toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("is not set"),
  });
});

test("a TypeScript program compiles and runs against the package, which exports just what is documented", async () => {
  const { root, write } = await install(tarball(), "locally");
  const { repo } = setUp();
  repo.openPull("alice", { "a.txt": "a\n" }).approve("bob");
  const pull = { repository: repo.fullName, number: 1, token: repo.userToken("bob"), apiUrl: github.url };
  const diff = "--- a/db/migrate/1.sql\n+++ b/db/migrate/1.sql\n@@ -1 +1 @@\n-old\n+DROP TABLE users;\n";
  const compilerOptions = { strict: true, module: "nodenext", target: "es2022", types: [], skipLibCheck: false };
  write({
    "tsconfig.json": JSON.stringify({ compilerOptions }),
    "main.ts": `
      import * as swarmgate from "swarmgate";
      const change: swarmgate.PlanInput = ${JSON.stringify({ diff, title: "Drop users" })};
      const pull: swarmgate.GateInput = ${JSON.stringify(pull)};
      console.log(JSON.stringify([Object.keys(swarmgate), await swarmgate.plan(change), await swarmgate.gate(pull)]));
      // @ts-expect-error The types are real, not \`any\`.
      const wrong: swarmgate.Plan["recipe"] = "solo";`,
  });
  const compile = () => run(root, join(ROOT, "node_modules/.bin/tsc"));
  await compile();
  const [names, plan, verdict] = JSON.parse(await run(root, "node", "main.js"));
  expect([names, plan.recipe, verdict.state]).toEqual([["gate", "plan"], "full", "success"]);

  // As literals, the results fail to compile if they hold a key that the declarations lack.
  write({
    "results.ts": `
      import type { Plan, Verdict } from "swarmgate";
      export const results: [Plan, Verdict] = ${JSON.stringify([plan, verdict])};`,
  });
  await compile();

  const declarations = readFileSync(join(root, "node_modules/swarmgate/dist/index.d.ts"), "utf8");
  const declared = [...declarations.matchAll(/^(?:export|import|declare|interface|type)\b.*?(\w+)(?: \{|\(|;| =)/gm)];
  expect(declared.map(([, name]) => name)).toEqual(["PlanInput", "Plan", "GateInput", "Verdict", "plan", "gate"]);
  await expect(run(root, "node", "-e", 'import("swarmgate/dist/cli.js")')).rejects.toThrow("PATH_NOT_EXPORTED");
});
