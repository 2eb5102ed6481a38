// What a run finds out about the project's commands before it calls an agent.
import { expect, it } from "vitest";
import { ADDS_A, implementer, nodeSuite, suiteOf, tester } from "./node-suite.ts";
import { code, HONEST_PAIR, project, testOf, VERIFY } from "./project.ts";

const NEEDS_FLAG = 'if (!process.env.SHOP) throw new Error("Cannot load");\n';

it("runs the whole suite in place of a `test_files` that drops a variable, and says so", async () => {
  const made = nodeSuite(
    [
      tester("behaviour", { "test/a.test.js": NEEDS_FLAG + suiteOf({ a: "a" }) }),
      implementer({ "src/a.js": code("a") }),
    ],
    {
      files: { "test/old.test.js": NEEDS_FLAG + suiteOf({ old: "old" }) },
      verify: { test: "SHOP=1 node --test test/*.test.js" },
    },
  );
  const run = await made.start();
  expect(run.status).toBe("completed");
  expect(run.verification.report.failToPass).toEqual(["test/a.test.js > a works"]);
  expect(run.summary).toContain("`run.verify.test_files` cannot load test/old.test.js");
  for (const { prompt } of made.calls()) expect(prompt).not.toContain("node --test test/a.test.js");
});

it("does the same for a suite that reports only its exit code", async () => {
  const run = await project(HONEST_PAIR, {
    run: { verify: { ...VERIFY, test_files: "no-such-runner {files}" } },
  }).start();
  expect(run.status).toBe("completed");
  expect(run.remarks.join()).toContain("A program is missing: `no-such-runner`");
});

it("keeps a `test_files` that works, and runs the whole suite no more often", async () => {
  const made = nodeSuite(ADDS_A);
  const run = await made.start();
  expect(run).toMatchObject({ status: "completed", remarks: [] });
  expect(made.suiteRuns()).toBe(2);
});

it("uses `test_files` again once it is corrected", async () => {
  const made = nodeSuite([{ when: { wave: "T" }, status: "blocked", notes: "Which a?" }], {
    verify: { test_files: "false {files}" },
  });
  const stopped = await made.start();
  expect(stopped).toMatchObject({ status: "blocked", brokenTestFiles: "false {files}" });
  made.rescript(ADDS_A);
  made.configure({ verify: { test: "node --test test/*.test.js", test_files: "node --test {files}" } });
  const run = await stopped.resume(["That one."]);
  expect(Object.values(run.redRuns)).toMatchObject([{ files: ["test/a.test.js"] }]);
});

it("does not blame `test_files` for a test that may fail by itself", async () => {
  const run = await project(HONEST_PAIR, { files: { "test/old.test.js": testOf("old", "other") } }).start();
  expect(run.status).toBe("completed");
  expect(run.brokenTestFiles).toBeUndefined();
});

it.each([
  ["the setup", { setup: "no-such-installer" }, /cannot be set up.*`no-such-installer`/],
  ["a variable of the setup", { setup: "set -u; echo $SHOP_URL" }, /`SHOP_URL` is not set/],
  ["a verify command", { verify: { ...VERIFY, lint: "no-such-linter" } }, /`no-such-linter`.*`run\.verify\.lint`/],
  [
    "`test_files`, where a failing suite cannot stand in",
    { verify: { test: "false", test_files: "no-such-runner {files}" } },
    /`no-such-runner`.*`run\.verify\.test_files`/,
  ],
])("calls no agent if it cannot start %s", async (_, run, message) => {
  const made = project(HONEST_PAIR, { run });
  await expect(made.start()).rejects.toThrow(message);
  expect(made.calls()).toEqual([]);
});
