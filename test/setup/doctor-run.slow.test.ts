import { readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { suiteOf } from "../run/node-suite.ts";
import { code } from "../run/project.ts";
import { checkout } from "./checkout.ts";

const FILES = { "src/a.js": code("a"), "test/a.test.js": suiteOf({ a: "a" }) };
const VERIFY = { test: "node --test test/*.test.js", test_files: "node --test {files}" };

/** A project whose config is not committed, as after `init`. */
function project({ files = {}, verify = {}, run = {}, base = FILES as object } = {}) {
  const made = checkout({ ...base, ...files });
  const config = { run: { sandbox: "off", verify: { ...VERIFY, ...verify }, ...run } };
  made.write({ ".github/swarm.yml": JSON.stringify(config) });
  const doctor = async (env = {}) => {
    const result = await made.json(["doctor", "--run"], env);
    return { ...result, of: (id) => result.findings.find((finding) => finding.id === id) };
  };
  return { ...made, doctor };
}

describe("doctor --run", () => {
  it("tries every command, with no token, remote or agent", async () => {
    const { doctor, swarmgate } = project({
      run: { setup: "echo 1 > installed" },
      verify: { build: "cp installed built", typecheck: "test -f built", lint: "true" },
    });
    const result = await doctor();
    expect(result).toMatchObject({ ok: true, exitCode: 0, repository: null });
    expect(result.findings.map(({ id }) => id).join()).toBe("sandbox,setup,build,typecheck,test,test_files,lint");
    expect(result.of("test_files")).toMatchObject({
      command: "node --test test/a.test.js",
      exit_code: 0,
      seconds: expect.any(Number),
      tests: { passed: 1, failed: 0, skipped: 0 },
    });
    const { stdout, stderr } = await swarmgate(["doctor", "--run"], {}, "src");
    expect(stdout).toMatch(/^ok +test: `node --test test\/\*\.test\.js` works \([\d.]+ s; tests: 1 passed\)\.$/m);
    expect(stderr).toContain("start  Running test/a.test.js alone");
  });

  it("sees new, changed and deleted files, but no ignored one, and writes nothing to the checkout", async () => {
    const sees =
      'test -f "new é.txt" && grep -q two kept.txt && test ! -e gone.txt && test ! -e .env && test -f staged';
    const { doctor, write, root, git } = project({
      files: { ".gitignore": ".env\n", "kept.txt": "one", "gone.txt": "" },
      verify: { lint: `${sees} && touch made.txt` },
    });
    write({ "new é.txt": "", "kept.txt": "two", ".env": "", staged: "", "nested/file": "" });
    git("add", "staged");
    git("init", "nested");
    rmSync(join(root, "gone.txt"));
    const everything = () =>
      readdirSync(root, { recursive: true })
        .map((path) => join(root, path))
        .map((path) => [path, statSync(path).isFile() && readFileSync(path, "latin1")]);
    const before = everything();
    const result = await doctor();
    expect(result.of("lint").status).toBe("ok");
    expect(result.of("sandbox").warnings[0]).toContain("gone.txt");
    expect(everything()).toEqual(before);
  });

  it("says that a linter fails on an uncommitted file", async () => {
    const { doctor } = project({ verify: { lint: "! grep -rl sandbox .github" } });
    const result = await doctor();
    expect(result).toMatchObject({ ok: false, exitCode: 1 });
    expect(result.of("lint")).toMatchObject({
      status: "wrong",
      output: ".github/swarm.yml",
      fix: expect.stringContaining("uncommitted files: .github/swarm.yml"),
    });
  });

  it("shows the error above a long table of coverage", async () => {
    const test = 'echo Broken; yes " a.js |   100 |   87.5 |   0 |   100 | 8-11" | head -50; false';
    expect((await project({ verify: { test } }).doctor()).of("test").output).toBe("Broken");
  });

  it("stops after a failed setup, and names the variable that it was not given", async () => {
    const setup = 'node -e "if (!process.env.SHOP_URL) throw `SHOP_URL is not set`"'.replaceAll("`", "'");
    const result = await project({ run: { setup } }).doctor({ SHOP_URL: "x" });
    expect(result.findings.map(({ id, status }) => `${id} ${status}`)).toEqual([
      "sandbox ok",
      "setup wrong",
      "verify unknown",
    ]);
    expect(result.of("setup").fix).toMatch(/`SHOP_URL` is set here.*`run\.env`/);
    expect((await project({ run: { setup, env: ["SHOP_URL"] } }).doctor({ SHOP_URL: "x" })).ok).toBe(true);
  });

  it("names a missing program, and the one command that changes a tracked file", async () => {
    const result = await project({ verify: { build: "echo >> src/a.js", lint: "no-such-linter ." } }).doctor();
    expect(result.of("lint").fix).toMatch(/`no-such-linter`.*`run\.verify\.lint`/);
    expect(result.of("build")).toMatchObject({ status: "ok", warnings: [expect.stringContaining("src/a.js")] });
    expect(result.of("test").warnings).toEqual([]);
  });

  it("only warns of a test that fails already, and takes another file as the sample", async () => {
    const files = { "test/0.test.js": `${suiteOf({ a: "b" })}test("fine", () => {});\n` };
    const result = await project({ files }).doctor();
    expect(result.ok).toBe(true);
    expect(result.of("test").warnings).toEqual([expect.stringContaining("test/0.test.js > a works")]);
    expect(result.of("test_files").command).toBe("node --test test/a.test.js");
  });

  it.each([
    ["cannot load test/b.test.js", { files: { "test/b.test.js": 'require("not-installed");\n' } }],
    ["runs no test", { files: { "test/a.test.js": 'require("node:test").test.skip("a", () => {});\n' } }],
    ["passes no test", { files: { "src/a.js": code("b") } }],
    ["failed with exit code 3", { verify: { test: `${VERIFY.test} && exit 3` } }],
    [
      "has tests that lack something",
      { files: { "test/b.test.js": 'require("node:test")("b", () => { throw Error("DB_URL is not set"); });\n' } },
    ],
  ])("finds a suite wrong that %s", async (problem, options) => {
    const result = await project(options).doctor();
    expect(result.of("test")).toMatchObject({ status: "wrong", message: expect.stringContaining(problem) });
  });

  it.each([
    ["cannot load test/a.test.js", { "test/a.test.js": `if (!global.shop) throw 1;\n${FILES["test/a.test.js"]}` }, {}],
    ["fails the test `test/a.test.js > a works`", { "src/a.js": "module.exports = () => global.shop;\n" }, {}],
    ["runs no test of test/a.test.js", {}, { test_files: "echo {files}" }],
    ["does not say where the files go", {}, { test_files: "node --test" }],
  ])("finds `test_files` wrong if it %s", async (problem, files, verify) => {
    const result = await project({
      files: { "globals.js": 'global.shop = "a";\n', ...files },
      verify: { test: "node --require ./globals.js --test test/*.test.js", ...verify },
    }).doctor();
    expect(result.of("test").status).toBe("ok");
    expect(result.of("test_files")).toMatchObject({ status: "wrong", message: expect.stringContaining(problem) });
  });

  it("tries one file of each project", async () => {
    const within = (folder) =>
      Object.entries({ ...FILES, "package.json": "{}" }).map(([path, text]) => [`${folder}/${path}`, text]);
    const { findings } = await project({
      base: Object.fromEntries([...within("backend"), ...within("frontend")]),
      verify: {
        test: `(cd backend && ${VERIFY.test}) && (cd frontend && ${VERIFY.test})`,
        test_files: "file={files}; cd backend && node --test $(echo $file | sed s,^backend/,,)",
      },
    }).doctor();
    expect(findings.filter(({ id }) => id === "test_files")).toMatchObject([
      { status: "ok", command: expect.stringContaining("backend/test/a.test.js") },
      { status: "wrong", message: expect.stringContaining("frontend/test/a.test.js") },
    ]);
  });

  it("goes by exit codes where there is no report, and passes over a file that the suite does not run", async () => {
    const base = { "test/a.js": "console.assert(true);\nthrow 1;\n", "test/b.js": "console.assert(true);\n" };
    const verify = { test: "node test/b.js", test_files: "node {files}" };
    const result = await project({ base, verify }).doctor();
    expect(result.of("test")).toMatchObject({ tests: null, message: expect.stringContaining("only the exit code") });
    expect(result.of("test_files")).toMatchObject({ status: "ok", command: "node test/b.js" });
  });

  it("reports a broken config, no test command, and a sandbox that cannot start", async () => {
    expect((await project({ run: { setpu: "x" } }).doctor()).of("config").status).toBe("wrong");
    expect((await project({ run: { verify: {} } }).doctor()).of("test").status).toBe("wrong");
    const { findings, exitCode } = await project({ run: { network: { allow: [] } } }).doctor();
    expect(exitCode).toBe(1);
    expect(findings).toMatchObject([{ id: "sandbox", status: "wrong", fix: expect.stringContaining("run.network") }]);
  });

  it("asks for a first commit", async () => {
    const { git, swarmgate } = project();
    git("checkout", "--orphan", "new");
    expect(await swarmgate(["doctor", "--run"])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining("no commit"),
    });
  });
});
