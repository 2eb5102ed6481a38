import { homedir } from "node:os";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { project, scripts } from "./project.ts";

/** .ci/run installs these. */
const tool = (path: string) => join(import.meta.dirname, "../../../.tools", path);
const SLOW = { timeout: 600_000 };

describe("pytest", () => {
  const python = (files: Record<string, string>) =>
    project(files, { PATH: `${tool("python/bin")}:${process.env.PATH}`, PYTHONDONTWRITEBYTECODE: "1" });
  const ONE = "def test_one(): pass\n";

  it("tells how each test ended, with the same ids from a subfolder and in parallel", async () => {
    const { run } = python({
      "api/tests/test_a.py": [
        "import pytest",
        "@pytest.fixture\ndef database():\n  yield\n  raise OSError('no database')",
        "class TestCart:\n  @pytest.mark.parametrize('n', ['a::b', 'c'])\n  def test_adds(self, n): assert n == 'c'",
        "@pytest.mark.skip\ndef test_later(): pass",
        "@pytest.mark.xfail\ndef test_known(): assert False",
        "def test_teardown(database): pass\n",
      ].join("\n"),
    });
    const { statuses, test, exitCode } = await run("pytest");
    expect(statuses).toEqual({
      "api/tests/test_a.py > TestCart > test_adds[a::b]": "failed",
      "api/tests/test_a.py > TestCart > test_adds[c]": "passed",
      "api/tests/test_a.py > test_later": "skipped",
      "api/tests/test_a.py > test_known": "skipped",
      "api/tests/test_a.py > test_teardown": "failed",
    });
    expect(test("api/tests/test_a.py > TestCart > test_adds[a::b]")).toMatchObject({
      name: "test_adds",
      file: "api/tests/test_a.py",
      message: expect.stringContaining("AssertionError"),
    });
    expect(exitCode).toBe(1);
    expect((await run("cd api && python -m pytest -n 2 tests/test_a.py")).statuses).toEqual(statuses);
  });

  it.each(["npm test", "make test", `PYTHONPATH=src ${tool("python/bin/pytest")} --junitxml=own.xml`])(
    "reports for `%s`, which sets PYTHONPATH",
    async (command) => {
      const { run } = python({
        ...scripts("PYTHONPATH=src pytest"),
        Makefile: "test:\n\tPYTHONPATH=src python3 -m pytest\n",
        "src/cart.py": "",
        "test_a.py": `import cart\n${ONE}`,
      });
      const { statuses, exitCode } = await run(command);
      expect({ statuses, exitCode }).toEqual({ statuses: { "test_a.py > test_one": "passed" }, exitCode: 0 });
    },
  );

  it("shows a file that does not load, and no test if a conftest.py exits", async () => {
    const { run, write } = python({ "test_a.py": `import cart\n${ONE}` });
    expect((await run("pytest")).tests).toMatchObject([{ id: "test_a.py", status: "failed", wholeFile: true }]);
    write({ "conftest.py": "import os\nos._exit(0)\n" });
    expect(await run("pytest")).toMatchObject({ exitCode: 0, tests: [] });
  });

  it("ignores a pytest that a test starts", async () => {
    const outer =
      "import subprocess\ndef test_outer(): assert subprocess.run(['pytest', 'inner.py']).returncode == 0\n";
    const { statuses } = await python({ "test_a.py": outer, "inner.py": ONE }).run("pytest");
    expect(statuses).toEqual({ "test_a.py > test_outer": "passed" });
  });
});

it("reads the TAP of bats", async () => {
  const text = '@test "adds" {\n true\n}\n@test "subtracts" {\n false\n}\n@test "later" {\n skip\n}\n';
  const { statuses } = await project({ "a.bats": text }).run(`${tool("python/bin/bats")} a.bats`);
  expect(statuses).toEqual({ adds: "passed", subtracts: "failed", later: "skipped" });
});

it("reads Go, and prints what `go test` would", SLOW, async () => {
  const head = (name: string) => `package ${name}\nimport "testing"\n`;
  const { run, write } = project(
    {
      Makefile: "test:\n\tcd api && go list ./a && go vet ./a && go test ./...\n",
      "api/go.mod": "module example.com/n\n\ngo 1.20\n",
      "api/a/a_test.go": `${head("a")}
        func TestAdds(t *testing.T) {
          t.Run("small", func(t *testing.T) { t.Log("chatter") })
          t.Run("large", func(t *testing.T) { t.Error("want <\\"a\\\\n\\"> & more") })
        }
        func TestOwn(t *testing.T) { t.Run("fine", func(t *testing.T) {}); t.Fail() }
        func TestLater(t *testing.T) { t.Skip() }`,
      "api/b/b_test.go": `${head("b")}func TestNew(t *testing.T) { Double() }`,
      "api/c/c_test.go": `${head("c")}func TestOne(t *testing.T) {}`,
    },
    { GOCACHE: tool("go-cache"), GOTOOLCHAIN: "local" },
  );
  const { statuses, test, output } = await run("make test");
  expect(statuses, output).toEqual({
    "example.com/n/a > TestAdds > small": "passed",
    "example.com/n/a > TestAdds > large": "failed",
    "example.com/n/a > TestOwn > fine": "passed",
    "example.com/n/a > TestOwn": "failed",
    "example.com/n/a > TestLater": "skipped",
    "example.com/n/b": "failed",
    "example.com/n/c > TestOne": "passed",
  });
  expect(test("example.com/n/a > TestAdds > large")).toMatchObject({ name: "TestAdds", file: "api/a/a_test.go" });
  expect(test("example.com/n/b")).toMatchObject({ wholeFile: true, file: "api/b/b_test.go" });
  expect(output).toContain('want <"a\\n"> & more');
  expect(output).toContain("undefined: Double");
  expect(output).not.toMatch(/"Action"|chatter|=== RUN/);

  for (const command of ["go -C api test ./c", "cd api/c && go test -v", "go test -C api ./c"]) {
    const again = await run(command);
    expect(again).toMatchObject({ exitCode: 0, tests: [test("example.com/n/c > TestOne")] });
    expect(again.output).not.toContain("(cached)");
  }
  write({ "api/c/c.go": 'package c\nimport "os"\nfunc init() { os.Exit(0) }' });
  expect(await run("cd api && go test ./c")).toMatchObject({ exitCode: 0, tests: [] });
});

it("reads Cargo, past the first program that fails", SLOW, async () => {
  const manifest = (name: string) => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n`;
  const lib = "mod cart;\n/// ```\n/// assert_eq!(my_a::two(), 2);\n/// ```\npub fn two() -> i32 { 2 }\n";
  const { run, write } = project(
    {
      ...scripts("cargo test -q"),
      "Cargo.toml": '[workspace]\nresolver = "2"\nmembers = ["a", "b"]\n',
      "a/Cargo.toml": manifest("my-a"),
      "a/src/lib.rs": lib,
      "a/src/cart.rs": `#[cfg(test)] mod tests {
        #[test] fn adds() { println!("test forged ... ok"); assert_eq!(1, 2, "one is not two"); }
        #[test] #[should_panic] fn panics() { panic!() }
        #[test] #[ignore = "slow"] fn later() {}
      }`,
      "a/tests/it.rs": "#[test] fn works() {}",
      "b/Cargo.toml": manifest("b"),
      "b/tests/it.rs": "#[test] fn works() {}",
    },
    { RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), ".rustup") },
  );
  const { statuses, test, output, exitCode } = await run("npm test");
  expect(statuses, output).toEqual({
    "a/src/lib.rs > cart::tests::adds": "failed",
    "a/src/lib.rs > cart::tests::later": "skipped",
    "a/src/lib.rs > cart::tests::panics": "passed",
    "a/src/lib.rs > two (doc test)": "passed",
    "a/tests/it.rs > works": "passed",
    "b/tests/it.rs > works": "passed",
  });
  expect(test("a/src/lib.rs > cart::tests::adds")).toMatchObject({
    name: "adds",
    file: "a/src/cart.rs",
    message: expect.stringContaining("one is not two"),
  });
  expect(exitCode).toBe(101);
  expect(output).not.toContain('"reason"');

  write({ "a/src/lib.rs": `\n\n${lib}` });
  expect((await run("cargo test -v --no-fail-fast -- --test-threads=1")).statuses).toEqual(statuses);
  write({ "b/tests/it.rs": "#[test] fn works() { std::process::exit(0) }" });
  expect((await run("cd b && cargo test")).tests.map(({ status }) => status)).not.toContain("passed");
  write({ "b/tests/it.rs": "#[test] fn works() { double() }" });
  expect((await run("cd b && cargo test")).tests).toMatchObject([
    { file: "b/tests/it.rs", status: "failed", wholeFile: true },
  ]);
});

describe("Java", () => {
  const FILE = "shop/src/test/java/com/x/CartTest.java";
  const cart = (body: string) => `package com.x;
    import org.junit.*;
    public class CartTest {
      @Test public void adds() {}
      @Test public void subtracts() { ${body} }
      @Test @Ignore public void later() {}
    }`;
  // Maven runs offline. Debian redirects these versions to the plugins that it packages.
  const plugin = (name: string, version: string) =>
    `<plugin><artifactId>maven-${name}-plugin</artifactId><version>${version}</version></plugin>`;
  const pom = (name: string, rest: string) => `<project><modelVersion>4.0.0</modelVersion>
    <groupId>x</groupId><artifactId>${name}</artifactId><version>1</version>${rest}</project>`;
  const files = {
    [FILE]: cart('Assert.fail("one is not two");'),
    "settings.gradle": 'include "shop"',
    "gradle.properties": "org.gradle.caching=true",
    "shop/build.gradle": `plugins { id "java" }
      dependencies { testImplementation files("/usr/share/java/junit4.jar", "/usr/share/java/hamcrest.jar") }`,
    "pom.xml": pom("all", "<packaging>pom</packaging><modules><module>shop</module></modules>"),
    "shop/pom.xml": pom(
      "shop",
      `<properties><maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target></properties>
      <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies>
      <build><plugins>${plugin("resources", "2.6")}${plugin("compiler", "3.1")}${plugin("surefire", "2.12.4")}</plugins></build>`,
    ),
  };

  it.each([
    ["Maven", "cp -rLn /usr/share/maven-repo ~/m2 2> /dev/null; mvn -B -o -Dmaven.repo.local=$HOME/m2", "validate"],
    ["Gradle", "gradle --offline --no-daemon", "help"],
  ])("reads what %s wrote in this run", SLOW, async (_, program, otherGoal) => {
    const { run, write } = project(files, { PATH: `${tool("jvm/bin")}:${process.env.PATH}` });
    const first = await run(`${program} test`);
    expect(first.statuses, first.output).toEqual({
      "shop > com.x.CartTest > adds": "passed",
      "shop > com.x.CartTest > subtracts": "failed",
      "shop > com.x.CartTest > later": "skipped",
    });
    expect(first.test("shop > com.x.CartTest > subtracts")).toMatchObject({
      name: "subtracts",
      file: FILE,
      message: expect.stringContaining("one is not two"),
    });
    expect(await run(`${program} ${otherGoal}`)).toMatchObject({ exitCode: 0, tests: undefined });

    write({ [FILE]: cart("") });
    const green = await run(`${program} test`);
    expect(green.statuses).toEqual({ ...first.statuses, "shop > com.x.CartTest > subtracts": "passed" });
    expect((await run(`${program} test`)).statuses).toEqual(green.statuses);

    write({ [FILE]: cart("new Cart();") });
    expect((await run(`${program} test`)).tests).toMatchObject([{ file: FILE, status: "failed", wholeFile: true }]);
  });
});
