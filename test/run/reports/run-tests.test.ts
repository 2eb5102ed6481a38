import { describe, expect, it } from "vitest";
import { withoutReport } from "../../../src/run/reports/run-tests.ts";
import { nodeTestCases } from "./node-test-cases.ts";
import { project } from "./project.ts";

const XML = '<testsuite><testcase classname="Cart" name="adds" file="cart.php"/></testsuite>';

describe("node:test", () => nodeTestCases());

describe("a command that reports nothing", () => {
  it("keeps its output and its exit code", async () => {
    const { tests, exitCode, output } = await project({}).run("echo ok 1; echo 'it is $5' >&2; exit 7");
    expect({ tests, exitCode, output }).toEqual({ tests: undefined, exitCode: 7, output: "ok 1\nit is $5\n" });
  });

  it("may print any amount, unless it prints TAP", async () => {
    const flood = "yes | head -n 5100000";
    expect(await project({}).run(flood)).toMatchObject({ exitCode: 0, tests: undefined });
    expect((await project({}).run(`echo 1..1; echo ok 1; ${flood}`)).tests).toMatchObject([{ id: "(test report)" }]);
  });

  it("keeps a script's defaults, and runs under Node's permission model", async () => {
    const { run } = project({ Makefile: "PYTHONPATH ?= src\ntest:\n\t@echo $(PYTHONPATH)\n" });
    expect((await run("make test; echo ${NODE_OPTIONS:-none}")).output).toBe("src\nnone\n");
    const flag = process.allowedNodeEnvironmentFlags.has("--permission") ? "permission" : "experimental-permission";
    expect((await run(`node --${flag} -e 0`)).exitCode).toBe(0);
  });

  it("finds no program that is not installed", async () => {
    const { run, shell } = project({});
    const command = "for one in go cargo pytest uv poetry; do command -v $one > /dev/null; echo $?; done";
    expect((await run(command)).output).toBe((await shell(command)).output);
  });
});

describe("TAP", () => {
  it("is read in full from output that is too long to keep", async () => {
    const { tests } = await project({}).run("echo 1..20000; seq 20000 | sed 's/.*/ok & a test with the number &/'");
    expect(tests.filter(({ status }) => status === "passed")).toHaveLength(20_000);
  });

  it("is read beside another runner's report", async () => {
    const { run } = project({ "a.test.js": 'require("node:test")("one", () => {});' });
    const { statuses } = await run("node --test --test-reporter=tap && printf '1..1\\nnot ok 1 two\\n'");
    expect(statuses).toEqual({ "a.test.js > one": "passed", two: "failed" });
  });
});

describe("{report}", () => {
  it.each(["cp r.xml {report}", 'cp r.xml "{report}"', "cp r.xml '{report}'", "mkdir {report}; cp r.xml {report}/"])(
    "is read after `%s`",
    async (command) => {
      const { tests } = await project({ "r.xml": XML, "cart.php": "<?php" }).run(command);
      expect(tests).toEqual([{ id: "cart.php > Cart > adds", name: "adds", file: "cart.php", status: "passed" }]);
    },
  );

  it("may stay unwritten", async () => expect((await project({}).run("true {report}")).tests).toBeUndefined());

  it("is a plain path for agents", () =>
    expect(withoutReport("a --out={report} '{report}'")).toBe("a --out=/tmp/test-report.xml '/tmp/test-report.xml'"));

  it.each([
    ["ln -s $PWD/r.xml {report}", "not a regular file"],
    ["mkfifo {report}", "not a regular file"],
    ["head -c 70 r.xml > {report}", "malformed"],
    ["{ echo '<testsuite>'; yes '<testcase name=\"a\"/>' | head -n 300000; } > {report}", "too many tests"],
    ["echo '<testsuite><system-out>' > {report}; truncate -s 540M {report}", "larger than 256 MB"],
  ])("fails closed after `%s`", async (command, reason) => {
    const { exitCode, output, tests } = await project({ "r.xml": XML }).run(command);
    expect(exitCode).toBe(0);
    expect(output).toContain(reason);
    expect(tests).toMatchObject([{ id: "(test report)", status: "failed", wholeFile: true }]);
  });
});
